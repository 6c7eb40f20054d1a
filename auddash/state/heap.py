"""When garbage is collected, and giving memory back to the system, which glibc must be asked."""

import atexit
import ctypes
import gc
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_M_ARENA_MAX = -8
_YOUNG_OBJECTS = 10_000  # between collections; a visitor's page has some 30,000


def restart_on_malloc() -> None:
    """Run this command again from its start, with glibc's allocator in place of Python's.

    Python's returns a megabyte only if no object in it lives on, and a running chain leaves some.
    """
    arguments = sys.argv[1:]
    is_whole_process = sys.orig_argv[-len(arguments) :] == arguments
    if _has_glibc() and is_whole_process and "PYTHONMALLOC" not in os.environ:
        line = [sys.executable, *sys.orig_argv[1:]]
        os.execve(sys.executable, line, os.environ | {"PYTHONMALLOC": "malloc"})


def share_one() -> None:
    """Have threads that start from now on use the main heap, which alone can be trimmed whole."""
    _ask_glibc("mallopt", _M_ARENA_MAX, 1)


@contextmanager
def for_good() -> Iterator[None]:
    """Spend no collection, now or later, on what is made within, such as by imports."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def collect_seldom() -> None:
    """Collect less often, and not at exit, where numba's objects would take half a second."""
    gc.set_threshold(_YOUNG_OBJECTS)
    atexit.register(_skip_last_collection)


def _skip_last_collection() -> None:
    if "torch" not in sys.modules:  # whose Triton would print a page of leaked objects
        gc.freeze()


def settle() -> None:
    """Keep collections, which stop every page, few and clear of all that is alive now."""
    give_back()
    gc.freeze()
    collect_seldom()


def give_back() -> None:
    """Free what nothing refers to, and return it."""
    gc.collect()
    trim()


def trim() -> None:
    """Return what has been freed."""
    _ask_glibc("malloc_trim", 0)


def _ask_glibc(name: str, *arguments: int) -> None:
    if _has_glibc():
        getattr(ctypes.CDLL(None), name)(*arguments)


def _has_glibc() -> bool:
    return sys.platform == "linux" and platform.libc_ver()[0] == "glibc"
