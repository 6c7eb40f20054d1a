"""The base of every group of settings.

A setting is defined once, as a parameter with its bounds, label and help text. Widgets,
command-line options and a run's saved settings are all made from that definition, so a module that
defines settings imports nothing slow.
"""

from collections.abc import Mapping
from typing import Any, Self

import param

from engine.errors import InputError


class Settings(param.Parameterized):
    """A group of settings. Treat one as a value: `changed` gives another."""

    @classmethod
    def label(cls, name: str) -> str:
        """Return what a setting is called on the page."""
        return str(cls.param[name].label)

    @classmethod
    def help(cls, name: str) -> str:
        """Return the line that says what a setting does."""
        return str(cls.param[name].doc)

    @classmethod
    def divide(cls, chosen: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the values, of some by name, that belong to this group; and the others."""
        own = {name: chosen[name] for name in cls().to_dict() if name in chosen}
        return own, {name: value for name, value in chosen.items() if name not in own}

    def to_dict(self) -> dict[str, Any]:
        """Return each setting's value by name, ready for JSON."""
        return {name: value for name, value in self.param.values().items() if name != "name"}

    def changed(self, **values: Any) -> Self:
        """Return a copy with other values, or raise `InputError` at the first that is unfit."""
        copy = type(self)(**self.to_dict())
        for name, value in values.items():
            if name not in copy.to_dict():
                known = ", ".join(copy.to_dict())
                raise InputError(f"{name} is not one of these settings: {known}")
            try:
                setattr(copy, name, value)
            except ValueError as error:
                raise InputError(
                    f"{name} must be {_range(self.param[name])}, not {value!r}"
                ) from error
        return copy


def _range(parameter: param.Parameter) -> str:
    if isinstance(parameter, param.Number):
        kind = "a whole number" if isinstance(parameter, param.Integer) else "a number"
        ends = zip(("from", "to"), parameter.bounds or (), strict=False)
        return kind + "".join(f" {word} {end:g}" for word, end in ends if end is not None)
    if isinstance(parameter, param.Selector):
        return "one of " + ", ".join(map(str, parameter.objects))
    return "text" if isinstance(parameter, param.String) else "true or false"
