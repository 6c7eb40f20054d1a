"""The command line."""

import io
import sys

import typer

import auddash
from auddash import console
from auddash.commands import corpus, exchange, fusion, network, scores, serve, study, train
from auddash.state import heap
from engine.errors import InputError, describe

app = typer.Typer(
    help="Find, hear and score the phone-like units of untranscribed speech. "
    "With no command, open the dashboard.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(serve.serve)
app.command()(corpus.info)
app.command()(corpus.features)
app.command()(train.train)
app.command()(network.network)
app.command()(fusion.fuse)
app.command("import")(exchange.import_)
app.command()(exchange.export)
app.command()(scores.nmi)
app.command()(scores.abx)
app.command()(study.study)


def main() -> None:
    """Run a command. A user's mistake gives one line and exit status 2."""
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        print(f"auddash {auddash.__version__}")
        return
    commands = typer.main.get_group(app).commands
    if not arguments or arguments[0] not in (*commands, "-h", "--help"):
        if arguments[1:2] and not any(each.startswith("-") for each in arguments[:2]):
            console.say(f"{arguments[0]} is not one of the commands: {', '.join(commands)}")
            sys.exit(2)
        arguments = ["serve", *arguments]
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows may lack α, or a file's name
        sys.stdout.reconfigure(errors="backslashreplace")
    heap.collect_seldom()
    try:
        status = app(arguments, prog_name="auddash", standalone_mode=False)
    except typer.TyperException as error:
        console.say(error.format_message())
        status = 2
    except (InputError, OSError, MemoryError) as error:
        console.say(describe(error))
        status = 2
    sys.exit(status)
