"""The `neural` extra: saying that it is missing, and keeping torch to the engine's threads."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from engine.errors import InputError, installing
from engine.late import LATE_IMPORT

_PACKAGES = ("torch", "transformers")


def require_extra(what: str) -> None:
    """Raise `InputError` unless the extra is installed."""
    if not all(map(find_spec, _PACKAGES)):
        raise InputError(f"{what} needs more packages. {installing('neural')}")


@contextmanager
def torch_on_one_thread() -> Iterator[None]:
    """Stop torch from sharing out its sums, whose bits would then depend on the thread count."""
    with LATE_IMPORT:
        import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def has_fast_bfloat16() -> bool:
    """Return whether the processor multiplies bfloat16 itself. Others are slowed down by it."""
    with LATE_IMPORT:
        import torch

    abilities = torch.cpu.get_capabilities()
    return bool(abilities.get("avx512_bf16") or abilities.get("amx_bf16"))
