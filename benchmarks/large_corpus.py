"""Make a large corpus from perturbed copies of a small one: speed, noise and new speaker ids.

    python benchmarks/large_corpus.py CORPUS FOLDER [--copies 10]

CORPUS holds `audio/`, `utt2spk` and CTM files, as Mboshi does. Ten copies of Mboshi last 45 hours,
and take 5.2 GB as 16-bit WAV.
"""

import argparse
from pathlib import Path

import numpy as np
import soundfile
import soxr

RATE = 16_000
SPEEDS = 0.88, 1.09
SIGNAL_TO_NOISE = 20, 40  # dB


def write_audio(corpus: Path, folder: Path, speeds: list[float]) -> None:
    rng = np.random.default_rng(0)
    noise = rng.standard_normal(600 * RATE, np.float32)
    for copy in range(len(speeds)):
        (folder / "audio" / f"c{copy}").mkdir(parents=True)
    for file in sorted((corpus / "audio").iterdir()):
        samples, rate = soundfile.read(file, dtype="float32")
        for copy, speed in enumerate(speeds):
            played = soxr.resample(samples, rate * speed, RATE, "LQ")
            level = float(samples.std() * 10 ** (-rng.uniform(*SIGNAL_TO_NOISE) / 20))
            played += level * noise[rng.integers(len(noise) - len(played)) :][: len(played)]
            whole = (played.clip(-1, 1) * 32767).astype(np.int16)
            soundfile.write(folder / "audio" / f"c{copy}" / f"c{copy}-{file.stem}.wav", whole, RATE)


def write_tables(corpus: Path, folder: Path, speeds: list[float]) -> None:
    for table in [corpus / "utt2spk", *corpus.glob("*.ctm")]:
        rows = [line.split() for line in table.read_text(encoding="utf-8").splitlines()]
        with (folder / table.name).open("w", encoding="utf-8") as out:
            for copy, speed in enumerate(speeds):
                for name, *fields in rows:
                    if table.suffix == ".ctm":
                        start, length = float(fields[1]), float(fields[2])
                        start, end = round(start / speed, 3), round((start + length) / speed, 3)
                        fields[1:3] = f"{start:.3f}", f"{end - start:.3f}"
                    else:
                        fields = [f"c{copy}-{fields[0]}"]
                    print(f"c{copy}-{name}", *fields, file=out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--copies", type=int, default=10)
    arguments = parser.parse_args()
    speeds = np.linspace(*SPEEDS, arguments.copies).tolist()
    write_audio(arguments.corpus, arguments.folder, speeds)
    write_tables(arguments.corpus, arguments.folder, speeds)


if __name__ == "__main__":
    main()
