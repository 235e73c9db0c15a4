"""A module a stage. Each has a `STAGE` record, and `settings.STAGES` lists them in order."""
