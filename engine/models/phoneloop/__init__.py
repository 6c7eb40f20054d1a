"""The variational Bayesian phone loop of Ondel et al. (2016)."""
