"""A phone recogniser with a bottleneck, trained on aligned corpora."""
