"""Maps from frames to better frames, learned without labels, for any model to use."""
