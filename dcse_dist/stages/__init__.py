"""The six stages: what each asks of the workers, and what it writes to the run folder."""
