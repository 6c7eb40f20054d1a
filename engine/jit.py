"""The one way in which the engine compiles a function."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, cast

import numba
from numba.extending import is_jitted

# Sums may be reordered and fused, so that loops vectorise. Infinities and NaNs keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` with numba: cached on disk, and free of the interpreter's lock."""
    compiled = numba.njit(nogil=True, cache=True, fastmath=_FAST_MATH, error_model="numpy")(
        function
    )
    # numba watches only the kernel's own file, and would keep stale copies of the kernels that
    # it calls in other files after an upgrade in place.
    module = cast(ModuleType, inspect.getmodule(function))
    cast(Any, compiled)._cache._cache_file._source_stamp = _source_digest(module)
    return cast(Function, compiled)


@cache
def _source_digest(module: ModuleType) -> str:
    """Digest a module's source and that of the engine's modules and kernels that it imports."""
    values = vars(module).values()
    imported = {inspect.getmodule(value.py_func) for value in values if is_jitted(value)}
    imported |= {value for value in values if inspect.ismodule(value)}
    digests = sorted(
        _source_digest(other)
        for other in imported
        if other and other is not module and other.__name__.startswith("engine.")
    )
    source = Path(inspect.getfile(module)).read_bytes()
    return hashlib.sha256(source + "".join(digests).encode()).hexdigest()
