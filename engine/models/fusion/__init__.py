"""The posteriorgrams of several runs, side by side (Chen et al. 2015, Table 1)."""
