"""The papers' experiments: queues of runs, and the tables and figures that they fill."""
