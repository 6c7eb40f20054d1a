"""The formats that a run can be exported in. Importing this is cheap."""

FORMATS = {
    "npy": "Posteriorgrams: a NumPy file for each utterance, as fastabx reads them.",
    "abx": "The frames that ABX compares, as NumPy files. For most models, the posteriorgrams.",
    "zerospeech": "Posteriorgrams as ZeroSpeech 2015 and 2017 text.",
    "ctm": "Every segment and its unit, in one CTM file.",
    "jsonl": "The unit of every frame, as DiscoPhon's JSON Lines.",
    "textgrid": "A Praat TextGrid for each recording, with the units next to your own tiers.",
    "eaf": "An ELAN file for each recording, with the units next to your own tiers.",
    "wav": "A WAV file of examples for each unit.",
    "svg": "The run's plots, as SVG.",
    "html": "A report in one file, with settings, curves, scores and units to play.",
}
"""A line of help for each name."""
