"""The ways that people save a file, and the ways that one is damaged."""

import json
import shutil
import unicodedata
from contextlib import contextmanager

from hypothesis import settings
from hypothesis import strategies as st

from engine.errors import InputError

MANY = settings(max_examples=3 * settings.default.max_examples)
PIECES = [
    *'\n\t ,;|"#-.:()[]{}<>/\\\0\x85\u2028',
    *("", "0", "-1", "1e999", "1e-320", "nan", "-nan", "inf", "9" * 30, "9" * 5000, "[" * 5000),
    *("start", "ms", "ts1", "٣", "²", "..", "x" * 300),
]
VALUES = [None, True, -1, 0, 0.5, 10**400, float("inf"), float("nan"), "", "x", "\ud800", "a\nb"]
VALUES += [[], [1], [["x", 1]], {}, {"x": 1}]


@st.composite
def saved(draw, lines):
    """The bytes of some lines, in any encoding and line ending, with blank ones among them."""
    blank = st.sampled_from(["", "", "\n", " \t\n"])
    text = "".join(f"{draw(blank)}{line}\n" for line in lines)
    text = text.removesuffix(draw(st.sampled_from(["", "\n"])))
    text = unicodedata.normalize(draw(st.sampled_from(["NFC", "NFD"])), text)
    text = text.replace("\n", draw(st.sampled_from(["\n", "\r\n", "\r"])))
    return text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))


@st.composite
def typed(draw, rows, *, titled=True):
    """The bytes of rows of text and numbers, as a script, R or a spreadsheet saves them."""
    gap = draw(st.sampled_from([" ", "   ", "\t", ",", ", ", ";", "|"]))
    mark = "." if "," in gap else draw(st.sampled_from(".,"))
    quotes_all = draw(st.booleans())

    def cell(value):
        if not isinstance(value, str):
            return f"{value:.3f}".replace(".", mark)
        is_quoted = quotes_all or (gap.strip() or gap[0]) in value
        return '"' + value.replace('"', '""') + '"' if is_quoted else value

    titles = [[], ["# made on Monday"], [";; by a script"], *[["Session 3"]] * titled]
    end = draw(st.sampled_from(["", gap]))
    lines = [gap.join(map(cell, row)) + end for row in rows]
    return draw(saved([*draw(st.sampled_from(titles)), *lines]))


@st.composite
def damaged(draw, whole):
    """Bytes with a few stretches cut out, overwritten or repeated."""
    random = draw(st.randoms(use_true_random=True))  # which spreads the places evenly
    for _ in range(random.choice([1, 1, 2, 3])):
        start = random.randint(0, len(whole))
        end = start + random.choice([0, 1, 1, 2, 5, 40, len(whole)])
        pieces = random.choice(PIECES).encode(), 2 * whole[start:end], random.randbytes(1)
        whole = whole[:start] + random.choices(pieces, [4, 1, 2])[0] + whole[end:]
    return whole


@st.composite
def damaged_json(draw, whole):
    """The bytes of a JSON file, damaged as any are, or with one value gone or of another kind."""
    random = draw(st.randoms(use_true_random=True))
    if random.random() < 0.3:
        return draw(damaged(whole))
    top = [json.loads(whole)]
    parent, key = random.choice(list(_places(top)))
    parent[key] = random.choice(VALUES)
    if parent is not top and random.random() < 0.2:
        del parent[key]
    return json.dumps(top[0]).encode()


def _places(parent):
    for key, value in parent.items() if isinstance(parent, dict) else enumerate(parent):
        yield parent, key
        if isinstance(value, dict | list):
            yield from _places(value)


def emptied(factory, name):
    """A folder for one example. pytest's numbered folders get slower as they add up."""
    folder = factory.getbasetemp() / f"example {name}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


@contextmanager
def read_or_refused(place):
    """Let nothing through but an `InputError`, which must be one line that names a place."""
    try:
        yield
    except InputError as error:
        assert str(place) in str(error) and len(str(error).splitlines()) == 1
