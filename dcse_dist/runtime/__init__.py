"""The run folder, table schemas, the Dask connection and progress."""
