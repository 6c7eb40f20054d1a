"""The lowest ABX error from audio alone: units, and two learned views of the frames."""
