"""The ABX test's settings."""

from typing import Any, get_args

import param

from engine.evaluation.options import AbxConvention, Context, Distance, ItemKind
from engine.settings import Settings


class AbxSettings(Settings):
    """The defaults are fastabx's, on triphones."""

    item_kind: Any = param.Selector(
        objects=list(get_args(ItemKind)),
        label="Items",
        doc="What an item from the alignment spans: a phone and its neighbours, or it alone.",
    )
    most_items = param.Integer(
        100_000,
        bounds=(100, 10**9),
        label="Most items",
        doc="An alignment with more is scored on a fixed sample of its utterances, since time "
        "grows with the square of the items. An item file is always scored whole.",
    )
    context: Any = param.Selector(
        objects=list(get_args(Context)),
        label="Context",
        doc="Whether A, B and X must have the same neighbouring phones.",
    )
    distance: Any = param.Selector(
        objects=["auto", *get_args(Distance)],
        label="Distance",
        doc="Between two frames. auto is kl for a run's posteriorgrams and angular for features; "
        "identity compares a run's most likely units.",
    )
    convention: Any = param.Selector(
        objects=list(get_args(AbxConvention)),
        label="Convention",
        doc="fastabx, or zs2015 for the protocol of Chen et al.",
    )
