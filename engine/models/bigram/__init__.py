"""The phone loop with a bigram hierarchical Pitman-Yor model over its units."""
