"""The base of every group of settings.

A setting is defined once, as a parameter with its bounds, label and help text. Widgets,
command-line options and a run's saved settings are all made from that definition, so a module that
defines settings imports nothing slow.
"""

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
    if isinstance(parameter, param.Number) and parameter.bounds:
        kind = "a whole number" if isinstance(parameter, param.Integer) else "a number"
        low, high = parameter.bounds
        return f"{kind} from {low:g} to {high:g}"
    if isinstance(parameter, param.Selector):
        return "one of " + ", ".join(map(str, parameter.objects))
    return "text" if isinstance(parameter, param.String) else "true or false"
