"""What is typed into a field, or sent as a control's value."""

import pytest

from auddash.views import typed
from auddash.views.pieces.buttons import Toggles
from engine.errors import InputError


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        (' "C:\\My tapes" ', "C:\\My tapes"),
        ("'/Users/a/My tapes'", "/Users/a/My tapes"),
        ("tapes/K'iche'", "tapes/K'iche'"),
        (None, ""),
    ],
)
def test_a_path_loses_only_a_pair_of_quotes(given, meant):
    assert typed.path(given) == meant


def test_a_number_may_have_a_decimal_comma():
    assert [typed.number("rate", each) for each in ("12,5", " ", None)] == [12.5, None, None]
    with pytest.raises(InputError, match="rate must be a number, not 'x'"):
        typed.number("rate", "x")


def test_toggles_take_only_their_own_options():
    toggles, others = Toggles(["within", "across"]), Toggles(["a", "b"])
    toggles.value, others.value = "across", "b"
    with pytest.raises(ValueError, match="does not match"):
        toggles.value = "across all"
    assert toggles.value == "across"
