"""Vectors, kernels, and the incomplete-Cholesky map."""
