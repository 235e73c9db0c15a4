"""The workers' step, the coordinator's loop, and the search at test time."""
