"""What the lessons compute: a module for each, over the engine's own models and scores."""
