"""The commands that need only a corpus."""

from typing import Any

from auddash import console
from auddash import options as opt
from engine.features.settings import FrontEndSettings
from engine.runs.folders import check_vacant


@opt.with_reading
def info(
    corpus: opt.Corpus,
    as_json: opt.Json = False,
    *,
    source_at: opt.SourceAt,
) -> None:
    """Summarise a corpus."""
    from engine.corpus.summary import summary_rows
    from engine.runs.speech import Speech, speaker_rows

    with console.progress_bar() as progress:
        summary = Speech.load(source_at(corpus), FrontEndSettings(), progress=progress).summary
    skipped = [("Skipped", f"{each['file']}: {each['cause']}") for each in summary["skipped"]]
    console.show(summary, summary_rows(summary) + skipped, speaker_rows(summary), as_json=as_json)


@opt.with_reading
@opt.with_settings(FrontEndSettings)
def features(
    corpus: opt.Corpus,
    output: opt.Output,
    as_json: opt.Json = False,
    *,
    source_at: opt.SourceAt,
    chosen: dict[str, Any],
) -> None:
    """Write the front end's frames, one UTTERANCE.npy for each utterance."""
    from engine.export.files import staged, write_frames
    from engine.runs.speech import Speech

    check_vacant(output)
    with console.progress_bar() as progress:
        speech = Speech.load(
            source_at(corpus), FrontEndSettings().changed(**chosen), progress=progress
        )
        with staged(output) as folder:
            write_frames(speech, speech.features.frames.__getitem__, folder, progress=progress)
    frames, dimensions = speech.features.frames.shape
    counts = {
        "utterances": len(speech.corpus.utterances),
        "frames": frames,
        "dimensions": dimensions,
    }
    rows = [(name.capitalize(), f"{count:,}") for name, count in counts.items()]
    console.show(counts | {"notes": speech.notes}, rows, as_json=as_json)
