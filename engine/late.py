"""Slow libraries are imported when first needed, and so from any thread."""

import threading

LATE_IMPORT = threading.RLock()
"""Hold it for such an import. Two threads that enter one package by different modules deadlock."""
