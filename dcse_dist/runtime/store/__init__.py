"""What lasts between invocations: the run folder, its schemas and migrations, and the user's cache."""
