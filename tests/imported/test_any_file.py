"""Units read back the same however they are saved, and damage is told in one line."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.models.imported.importing import import_units
from tests.formats.habits import damaged, emptied, read_or_refused, saved
from tests.imported.writers import ctm, jsonl, km, npy, posteriors

FEWER = settings(max_examples=settings.default.max_examples // 2)
LENGTHS = {"ann 3": 14, "bé_3": 11}
UNITS = st.fixed_dictionaries(
    {name: st.lists(st.integers(0, 10), min_size=n, max_size=n) for name, n in LENGTHS.items()}
)


@pytest.mark.parametrize("write", [jsonl, km, ctm, npy, posteriors])
@FEWER
@given(units=UNITS, data=st.data())
def test_units_read_back(source, tmp_path_factory, write, units, data):
    folder, spell = emptied(tmp_path_factory, "units"), data.draw(st.sampled_from([str, str.upper]))
    path = write(folder, {spell(name): own for name, own in units.items()}, 10)
    for file in sorted(folder.iterdir()):
        if file.suffix == ".npy":
            kind = data.draw(st.sampled_from(["f2", ">f4", "f8", *["u1", "i8"] * (write is npy)]))
            array = np.load(file).astype(kind)
            is_batch = (array.ndim == 2 or array.dtype.kind != "f") and data.draw(st.booleans())
            np.save(file, array[None] if is_batch else array)
        else:
            file.write_bytes(data.draw(saved(file.read_text(encoding="utf-8").splitlines())))
    frames = import_units(path, source, frame_rate=10).features.frames
    found = frames.argmax(axis=1) if write is posteriors else frames[:, 0] - 1
    assert found.tolist() == [*units["ann 3"], *units["bé_3"]]


@pytest.mark.filterwarnings("ignore")  # NumPy's, on odd headers
@pytest.mark.parametrize("write", [jsonl, km, ctm, npy, posteriors])
@given(data=st.data())
def test_damaged_units(source, tmp_path_factory, write, data):
    folder = emptied(tmp_path_factory, "units")
    path = write(folder, {name: np.arange(n) // 4 for name, n in LENGTHS.items()}, 10)
    file = folder / data.draw(st.sampled_from(sorted(each.name for each in folder.iterdir())))
    file.write_bytes(data.draw(damaged(file.read_bytes())))
    with read_or_refused(folder):
        frames = import_units(path, source, frame_rate=10).features.frames
        assert (frames >= 0).all() and np.isfinite(frames).all()
