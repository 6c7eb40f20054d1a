"""ABX items: the stretches of speech that are compared, from an alignment or an item file."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from pathlib import Path

import numpy as np

from engine.arrays import Doubles, Ints
from engine.corpus.corpus import SILENCE, Corpus, Utterance
from engine.corpus.names import Names
from engine.corpus.parts import Parts
from engine.corpus.reach import check_reach
from engine.corpus.rows import read_rows, to_number
from engine.errors import InputError, mistake
from engine.evaluation.labels import NOT_SPEECH, encode
from engine.evaluation.options import ItemKind, check_choice
from engine.evaluation.wording import counted

_LONGEST_GAP = 0.005  # seconds between phones that still count as neighbours
_HEADER_START = "#file"
_MOST_TITLE_ROWS = 30
_LAYOUTS = (
    ("file", "onset", "offset", "phone", "prev-phone", "next-phone", "speaker"),
    ("file", "onset", "offset", "phone", "context", "speaker"),
)

_Row = tuple[int, float, float, str, str, str]  # utterance, onset, offset, phone, context, speaker


@dataclass(frozen=True)
class Items:
    """A table with a row for each item. Its integers index the tuples of the same name."""

    source: str
    """What to call the items' origin in a message."""
    utterance: Ints
    onset: Doubles
    offset: Doubles
    phone: Ints
    context: Ints
    speaker: Ints
    utterances: tuple[Utterance, ...]
    phones: tuple[str, ...]
    contexts: tuple[str, ...]
    """Each written `previous _ next`."""
    speakers: tuple[str, ...]
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.utterance)


def items_from_alignment(
    corpus: Corpus, *, kind: ItemKind = "triphone", most: float = math.inf
) -> Items:
    """Make an item of each phone that lies between two others, none of them silence or noise.

    A triphone item spans all three phones, and a phone item the middle one. Utterances are drawn in
    a fixed random order, until all are in or they have given more than `most` items.
    """
    check_choice("the kind of item", kind, ItemKind)
    aligned = [i for i, each in enumerate(corpus.utterances) if each.id in corpus.phones]
    if not aligned:
        raise InputError(f"{corpus.name}: ABX needs a phone alignment or an item file")
    waiting, reach = np.random.default_rng(0).permutation(aligned).tolist(), int(kind == "triphone")
    rows: list[_Row] = []
    while waiting and len(rows) <= most:
        utterance = corpus.utterances[index := waiting.pop()]
        tier = corpus.phones[utterance.id]
        labels, starts, ends = tier.labels, tier.starts.tolist(), tier.ends.tolist()
        rows += [
            (
                index,
                starts[i - reach],
                ends[i + reach],
                labels[i],
                f"{labels[i - 1]} _ {labels[i + 1]}",
                utterance.speaker,
            )
            for i in range(1, len(labels) - 1)
            if NOT_SPEECH.isdisjoint(labels[i - 1 : i + 2])
            and max(starts[i] - ends[i - 1], starts[i + 1] - ends[i]) <= _LONGEST_GAP
        ]
    rows.sort(key=itemgetter(0))
    notes = [
        f"{counted(len(rows), f'{kind} item')} came from the alignment, which covers "
        f"{len(aligned):,} of {counted(len(corpus.utterances), 'utterance')}. Phones next to a "
        f"gap, an edge, {SILENCE} or noise make no item."
    ]
    if waiting:
        notes.append(
            f"They are those of a fixed random sample of {len(aligned) - len(waiting):,} of these "
            "utterances. Raise --most-items to score more."
        )
    return _table(f"the alignment of {corpus.name}", rows, corpus, notes)


def read_items(path: str | Path, corpus: Corpus) -> Items:
    """Read a ZeroSpeech item file, of the 2015 layout or the later one. It names the speakers."""
    path, names = Path(path), _names(corpus)
    index_of: dict[str | None, int] = {names.ids[i]: i for i in range(len(corpus.utterances))}
    parts = Parts(corpus.utterances)
    lines = read_rows(path, names)
    header, columns = _header(path, lines)
    pick = itemgetter(*columns)
    rows: list[_Row] = []
    strays: dict[str, int] = {}
    lost = straddling = 0
    for number, fields in lines:
        if fields == header:
            continue
        if len(fields) != len(header):
            cause = f"{counted(len(fields), 'field')}, but the header has {len(header)}"
            raise mistake(path, number, cause)
        file, onset, offset, phone, *context, speaker = pick(fields)
        times = _times(path, number, onset, offset)
        if len(context) == 1 and context[0].count("-") == 1:
            context = context[0].split("-")
        if (index := index_of.get(names.find(file))) is not None:
            rows.append((index, *times, phone, " _ ".join(context), speaker))
        elif (recording := names.find(file) or "") in parts:
            if (place := parts.locate(recording, *times, speaker)) is not None:
                rows.append((*place, phone, " _ ".join(context), speaker))
            else:
                straddling += 1
        else:
            strays.setdefault(file, number)
            lost += 1
    if not rows:
        raise InputError(names.unmatched(path, strays) if strays else f"{path}: holds no items")
    notes = [
        f"{counted(len(rows), 'item')} came from {path.name}, in "
        f"{len({row[0] for row in rows}):,} of {counted(len(corpus.utterances), 'utterance')}."
    ]
    if strays:
        notes.append(f"Left out {counted(lost, 'item')}: {names.unmatched(path, strays)}.")
    if straddling:
        notes.append(
            f"Left out {counted(straddling, 'item')} that no one utterance holds: across a cut in "
            "a recording, or in a stretch that was left out."
        )
    if repeats := len(rows) - len(set(rows)):
        notes.append(f"Warning: {path.name} repeats {counted(repeats, 'item')}. All were scored.")
    last = (
        {row[0]: row[2] for row in sorted(rows, key=itemgetter(2))} if not corpus.has_audio else {}
    )
    ends = [(corpus.utterances[index], end) for index, end in last.items()]
    notes += check_reach(str(path), ends, corpus.source.frame_rate)
    return _table(path.name, rows, corpus, notes)


def _names(corpus: Corpus) -> Names:
    """The ids of utterances, of their recordings, and `#file`, which is then no comment."""
    suffixes = {
        id_: (each.audio or each.features or Path("any.npy")).suffix
        for field in ("id", "recording")
        for each in corpus.utterances
        if (id_ := getattr(each, field))
    }
    files = [Path(id_ + suffix) for id_, suffix in suffixes.items()]
    return Names([*files, Path(_HEADER_START)], Path(), [*suffixes, _HEADER_START])


def _header(path: Path, lines: Iterator[tuple[int, list[str]]]) -> tuple[list[str], list[int]]:
    """Take lines up to the header, and return it with the columns of the first layout it holds."""
    first = None
    for number, header in islice(lines, _MOST_TITLE_ROWS):
        first = first or (number, header)
        names = [re.sub("[ _]", "-", name.lstrip("#").lower()) for name in header]
        names = [name.replace("talker", "speaker") for name in names]
        for layout in _LAYOUTS:
            if all(names.count(name) == 1 for name in layout):
                return header, [names.index(name) for name in layout]
    number, header = first or (1, [])
    raise mistake(
        path,
        number,
        "expected the header '#file onset offset #phone prev-phone next-phone speaker' or "
        f"'#file onset offset #phone context talker', not {' '.join(header)[:80]!r}",
    )


def _times(path: Path, number: int, onset: str, offset: str) -> tuple[float, float]:
    times = to_number(onset), to_number(offset)
    if not 0 <= times[0] <= times[1] < math.inf:
        cause = f"onset and offset must be seconds in order, such as 0.25 0.4, not {onset} {offset}"
        raise mistake(path, number, cause)
    return times


def _table(source: str, rows: Sequence[_Row], corpus: Corpus, notes: list[str]) -> Items:
    utterance, onset, offset, *labels = ([row[i] for row in rows] for i in range(6))
    (phone, phones), (context, contexts), (speaker, speakers) = map(encode, labels)
    return Items(
        source=source,
        utterance=np.array(utterance, np.int64),
        onset=np.array(onset, np.float64),
        offset=np.array(offset, np.float64),
        phone=phone,
        context=context,
        speaker=speaker,
        utterances=corpus.utterances,
        phones=phones,
        contexts=contexts,
        speakers=speakers,
        notes=tuple(notes),
    )
