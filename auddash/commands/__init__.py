"""The commands. Each imports the engine when it runs, so that `--help` is quick."""
