"""The panel of the Runs page that repeats the papers' experiments."""
