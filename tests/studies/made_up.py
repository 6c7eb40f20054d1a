"""Corpora for studies."""

import shutil

import numpy as np

from engine.corpus.files import demo_folder

MEANS = 2.0 * np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]])


def made_up(folder, *, seed=0, speakers=2, utterances=8, phones=20, aligned=True):
    """Write ready-made features of four phones, each a Gaussian held for eight frames."""
    folder.mkdir()
    rng, lines, owners = np.random.default_rng(seed), [], []
    for number in range(utterances):
        name, said = f"u{number}", np.cumsum(rng.integers(1, 4, phones)) % 4
        frames = MEANS[said].repeat(8, axis=0) + rng.standard_normal((8 * phones, 3))
        np.save(folder / f"{name}.npy", frames.astype(np.float32))
        lines += [f"{name} 1 {0.08 * i:.2f} 0.08 {'aeio'[p]}\n" for i, p in enumerate(said)]
        owners.append(f"{name} s{number % speakers}\n")
    (folder / "utt2spk").write_text("".join(owners), encoding="utf-8")
    if aligned:
        (folder / "phones.ctm").write_text("".join(lines), encoding="utf-8")
    return folder


def part_of_demo(folder, pattern):
    """Copy some of the demo's utterances, with their phones and speakers."""
    folder.mkdir()
    files = sorted(demo_folder().glob(f"audio/{pattern}.ogg"))
    for file in files:
        shutil.copy(file, folder)
    starts = tuple(f"{file.stem} " for file in files)
    for table in ("phones.ctm", "utt2spk"):
        lines = (demo_folder() / table).read_text(encoding="utf-8").splitlines(keepends=True)
        kept = [line for line in lines if line.startswith(starts)]
        (folder / table).write_text("".join(kept), encoding="utf-8")
    return folder
