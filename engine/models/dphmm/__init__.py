"""The Gibbs-sampled Dirichlet-process HMM of Lee and Glass (2012)."""
