"""Word vectors, whitening, kernels and their incomplete-Cholesky maps."""
