"""The command line's arguments and options, those made from settings included."""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import param
import typer

from engine.cluster.shards import set_scheduler
from engine.corpus.corpus import Source, SpeakerRule
from engine.errors import InputError
from engine.settings import Settings
from engine.workers import set_threads

Corpus = Annotated[
    str, typer.Argument(metavar="CORPUS", help="A folder of audio or of .npy features, or `demo`.")
]
Corpora = Annotated[
    list[str],
    typer.Argument(
        metavar="CORPUS",
        help="A folder of audio or of .npy features, or `demo`. Several are used together.",
    ),
]
OtherCorpora = Annotated[
    list[str] | None,
    typer.Argument(metavar="CORPUS", help="Apply the run to these, not to its own corpus."),
]
Run = Annotated[Path, typer.Argument(metavar="RUN", help="A folder that train or import made.")]
Output = Annotated[Path, typer.Option("--output", "-o", help="A new or empty folder.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]

Command = Callable[..., None]
SourceAt = Callable[[str | list[str] | None], Source]


def _keyword(
    name: str, kind: Any, default: Any = None, *flags: str, **option: Any
) -> inspect.Parameter:
    annotation = Annotated[kind, typer.Option(*flags, **option)]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def _adding(
    name: str, options: list[inspect.Parameter], gather: Callable[..., Any]
) -> Callable[[Command], Command]:
    """Give a command more options, and pass it `gather` of their values as the argument `name`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> None:
            gathered = gather(**{option.name: arguments.pop(option.name) for option in options})
            command(**arguments, **{name: gathered})

        own = [p for p in inspect.signature(command).parameters.values() if p.name != name]
        signature = inspect.Signature([*own, *options])
        wrapper.__annotations__ = {p.name: p.annotation for p in signature.parameters.values()}
        wrapper.__signature__ = signature  # type: ignore[attr-defined]
        return wrapper

    return decorate


def with_settings(
    *groups: type[Settings], models: Mapping[str, type[Settings]] | None = None
) -> Callable[[Command], Command]:
    """Give a command an option for each setting. Its `chosen` argument gets those that were set.

    Of `models`, one is used at a time. The help says what an option is to each that has it.
    """
    owners: dict[str, dict[str, param.Parameter]] = {}
    for owner, group in [*(models or {}).items(), *(("", group) for group in groups)]:
        for name in group().to_dict():
            owners.setdefault(name, {})[owner] = group.param[name]
    options = [_option(name, own, len(models or ())) for name, own in owners.items()]
    return _adding("chosen", options, _chosen)


def _chosen(**given: Any) -> dict[str, Any]:
    return {name: value for name, value in given.items() if value is not None}


def _option(name: str, settings: Mapping[str, param.Parameter], models: int) -> inspect.Parameter:
    meanings: dict[str, list[str]] = {}
    for owner, setting in settings.items():
        default = "" if setting.default in (None, "") else f" [default: {setting.default}]"
        meanings.setdefault(f"{setting.doc}{default}", []).append(owner)
    lines = [
        line if owners == [""] or len(owners) == models else f"({', '.join(owners)}) {line}"
        for line, owners in meanings.items()
    ]
    kinds = set(map(_kind, settings.values()))
    if kinds == {int, float}:
        return _keyword(name, float | None, help=" ".join(lines), callback=_whole_if_it_is)
    kind: Any = kinds.pop() if len(kinds) == 1 else str  # the model checks its own choices
    return _keyword(name, kind | None, help=" ".join(lines))


def _kind(setting: param.Parameter) -> Any:
    if isinstance(setting, param.Selector):
        return Literal[tuple(setting.objects)]
    kinds = {param.Boolean: bool, param.Integer: int, param.Number: float, param.String: str}
    return next(kind for base, kind in kinds.items() if isinstance(setting, base))


def _whole_if_it_is(value: float | None) -> float | None:
    return int(value) if value is not None and value.is_integer() else value


def _reading(
    threads: int | None,
    scheduler: str | None,
    leave_out: list[str] | None,
    tier: list[str] | None,
    **fields: Any,
) -> SourceAt:
    set_threads(threads)
    for each in tier or ():
        if "=" not in each:
            raise InputError(f"--tier takes NAME=KIND, such as segments=phone, not {each!r}")
    tiers = tuple((each.rpartition("=")[0], each.rpartition("=")[2]) for each in tier or ())
    set_scheduler(scheduler)

    def source_at(paths: str | list[str] | None) -> Source:
        named = [paths] if isinstance(paths, str) else paths or [""]
        source = Source.joined(*map(Source, named))
        return replace(source, leave_out=tuple(leave_out or ()), tiers=tiers, **fields)

    return source_at


with_reading = _adding(
    "source_at",
    [
        _keyword(
            "alignment", str | None, metavar="PATH", help="A file or folder of annotations to use."
        ),
        _keyword(
            "features", str | None, metavar="DIR", help=".npy files to use in place of MFCCs."
        ),
        _keyword(
            "frame_rate", float | None, metavar="HZ", help="Of .npy features; 100 by default."
        ),
        _keyword("speakers", SpeakerRule, "auto", help="What tells the speakers apart."),
        _keyword(
            "leave_out",
            list[str] | None,
            metavar="WHAT",
            help="speaker:NAME, channel:N or file:PATH, which may hold *. May be repeated.",
        ),
        _keyword(
            "tier",
            list[str] | None,
            metavar="NAME=KIND",
            help="Class a tier as phone, word, sentence or other. May be repeated.",
        ),
        _keyword("threads", int | None, help="By default, one for each core."),
        _keyword(
            "scheduler",
            str | None,
            metavar="ADDRESS",
            help="Extract features, train and score ABX on this Dask cluster.",
        ),
    ],
    _reading,
)
"""Adds the options for reading a corpus. The argument `source_at` applies them to a path."""
