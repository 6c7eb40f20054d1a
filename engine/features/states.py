"""Keeping one stage's arrays inside another's."""

from engine.arrays import State


def nested(prefix: object, state: State) -> State:
    """Return the arrays under names that start with `prefix`."""
    return {f"{prefix}.{name}": array for name, array in state.items()}


def part(prefix: object, state: State) -> State:
    """Return the arrays that `nested` put under `prefix`."""
    start = f"{prefix}."
    return {name.removeprefix(start): a for name, a in state.items() if name.startswith(start)}
