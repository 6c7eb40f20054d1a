"""What the Listen page shows and plays: all of it is read from an index of one snapshot."""
