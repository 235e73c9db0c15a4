"""What every stage runs on: the executor, the store, compiled code and progress."""
