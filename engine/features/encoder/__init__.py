"""A middle layer of a pretrained speech model, as frames."""
