"""What the phone loop, the bigram loop and the DP-HMM share: units that are small HMMs."""
