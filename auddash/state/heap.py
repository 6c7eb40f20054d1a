"""Giving visitors' memory back to the system. Only glibc needs to be asked."""

import ctypes
import gc
import sys
from contextlib import suppress

_M_ARENA_MAX = -8


def share_one() -> None:
    """Have threads that start from now on use the main heap, which alone can be trimmed whole."""
    _ask_glibc("mallopt", _M_ARENA_MAX, 1)


def give_back() -> None:
    """Free what nothing refers to, and return it."""
    gc.collect()
    _ask_glibc("malloc_trim", 0)


def _ask_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux":
        with suppress(AttributeError):
            getattr(ctypes.CDLL(None), name)(*arguments)
