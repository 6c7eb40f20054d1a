"""The classes that Python users hold."""
