"""Metropolis-Hastings over subtrees. Arrays in, arrays out: no Dask and no files."""
