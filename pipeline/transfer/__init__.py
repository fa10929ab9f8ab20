"""Dense features, pre-training and manifold regularisation (Gupta et al. 2018). Needs the `transfer` extra."""
