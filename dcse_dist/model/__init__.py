"""The estimator: items, their features, the sampler and the objectives."""
