"""The classroom's defaults. The command line's help shows them, so this imports nothing."""

MOST_VISITORS = 40
LINGER_SECONDS = 60.0
"""For which a visitor's chain outlives its last tab."""
