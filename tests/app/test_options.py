"""Options that are made from settings."""

import param
import pytest
import typer

from auddash import options
from engine.errors import InputError
from engine.settings import Settings


class One(Settings):
    size = param.Integer(3, doc="How many.")
    seed = param.Integer(0, doc="Which draw.")


class Other(Settings):
    size = param.Number(0.5, doc="How much.")
    seed = param.Integer(0, doc="Which draw.")
    encoder = param.String("", doc="A name.")


@pytest.fixture
def command():
    app, calls = typer.Typer(rich_markup_mode=None, add_completion=False), []

    @app.command()
    @options.with_settings(models={"one": One, "other": Other})
    def take(*, chosen):
        calls.append(chosen)

    def call(*arguments):
        app(list(arguments), standalone_mode=False)
        return calls

    return call


def test_help_says_what_an_option_is_to_each_model(command, capsys):
    command("--help")
    text = " ".join(capsys.readouterr().out.split())
    assert "(one) How many. [default: 3] (other) How much. [default: 0.5]" in text
    assert "(other) A name. --" in text
    assert "Which draw. [default: 0]" in text and ") Which" not in text


def test_a_setting_without_bounds_says_what_it_takes():
    with pytest.raises(InputError, match=r"size must be a whole number, not 0\.5"):
        One().changed(size=0.5)


def test_each_model_gets_values_of_its_own_type(command):
    assert One().changed(**command("--size", "4")[-1]).size == 4
    assert command("--size", "0.25", "--encoder", "a/b")[-1] == {"size": 0.25, "encoder": "a/b"}
