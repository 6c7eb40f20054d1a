"""The paper's front end (Chen et al. 2015): MFCCs, VTLN, speech detection and normalisation."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np

from engine import workers
from engine.arrays import Floats, Ints, State
from engine.cluster import shards
from engine.corpus import cache
from engine.corpus.corpus import FRAME_RATE, Corpus, Utterance
from engine.corpus.npy import read_frames
from engine.corpus.probe import probe_all, probe_features
from engine.corpus.recall import frames_key
from engine.errors import InputError
from engine.evaluation.labels import bounds_of
from engine.features import mfcc, vtln
from engine.features.bandwidth import common_bandwidth
from engine.features.blocks import Block, analyse, audio_files, frames_in
from engine.features.features import Features
from engine.features.mixture import Mixture
from engine.features.normalise import normalise_speakers
from engine.features.settings import FrontEndSettings
from engine.features.speech import detect_speech
from engine.progress import Progress, quiet

BLOCK_FRAMES = 3000

_JOBS, _JOB_FRAMES = 64, 50_000


@dataclass(frozen=True, eq=False)
class FrontEnd:
    """The fitted stage that turns a corpus into frames. All its work is cached on disk."""

    settings: FrontEndSettings
    top: float = mfcc.NYQUIST
    """The frequency, in Hz, at which the mel bands end."""
    reference: Mixture | None = None
    """The voice towards which speakers are warped, if they are."""
    ready_made: bool = False
    """Whether it was fitted on `.npy` features, for which MFCCs are no substitute."""

    @classmethod
    def fit(
        cls, corpus: Corpus, settings: FrontEndSettings, *, progress: Progress = quiet
    ) -> FrontEnd:
        """Learn the corpus's bandwidth and VTLN's reference, or fit a neural front end."""
        if settings.encoder or settings.bottleneck:
            if _is_ready_made(corpus):
                raise InputError(
                    f"{corpus.source.features or corpus.source.path}: an encoder or a bottleneck "
                    "computes features from audio, and cannot use .npy files"
                )
            return _neural_kind(settings).fit(corpus, settings, progress=progress)
        if settings.encoder_layer is not None:
            raise InputError("encoder_layer is a layer of an encoder, and none is named")
        if _is_ready_made(corpus):
            return cls(settings, ready_made=True)

        def make(_: cache.Allocate) -> State:
            top = common_bandwidth(corpus)
            reference = vtln.learn_reference(corpus, top, progress) if settings.vtln else None
            return cls(settings, top, reference).state()

        key = ["fit", settings.vtln, frames_key(corpus.utterances)]
        return cls.restore(settings, cache.cached(key, make))

    @classmethod
    def restore(cls, settings: FrontEndSettings, state: State) -> FrontEnd:
        """Rebuild the front end that gave `state`."""
        if settings.encoder or settings.bottleneck:
            return _neural_kind(settings).restore(settings, state)
        reference = None
        if "means" in state:
            reference = Mixture(*(np.array(state[name], np.float32) for name in Mixture._fields))
        return cls(settings, state["top"].item(), reference, state["ready_made"].item())

    def state(self) -> State:
        """Return all that was learned."""
        learned = self.reference._asdict() if self.reference else {}
        return {"top": np.array(self.top), "ready_made": np.array(self.ready_made), **learned}

    @property
    def label(self) -> str:
        """What its frames are called."""
        if self.settings.encoder:
            return "Encoder features"
        return "Bottleneck features" if self.settings.bottleneck else "MFCC"

    def warps(self, corpus: Corpus, *, progress: Progress = quiet) -> dict[str, float]:
        """Return each speaker's VTLN warp: under 1 for a short vocal tract, and 1 for no warp."""
        reference, speakers = self.reference, corpus.speakers
        if reference is None or not self.settings.vtln or _is_ready_made(corpus):
            return dict.fromkeys(speakers, 1.0)

        def make(_: cache.Allocate) -> State:
            warps = vtln.find_warps(corpus, reference, self.top, progress)
            return {"warps": np.array([warps[speaker] for speaker in speakers])}

        stored = cache.cached(["warps", self._learned(), frames_key(corpus.utterances)], make)
        return dict(zip(speakers, stored["warps"].tolist(), strict=True))

    def restrict(self, corpus: Corpus) -> Corpus:
        """Return the part of a corpus that it has frames for: here, all of it."""
        return corpus

    def apply(self, corpus: Corpus, *, progress: Progress = quiet) -> Features:
        """Return the frames of any corpus. Ready-made features are loaded as they are."""
        frame_rate = corpus.source.frame_rate or FRAME_RATE
        if _is_ready_made(corpus):
            stored = cache.cached(
                ["load", frames_key(corpus.utterances)], lambda new: _load(corpus, new, progress)
            )
        elif self.ready_made:
            raise InputError(
                f"{corpus.source.path}: the run was trained on ready-made features; "
                "give this corpus's with --features"
            )
        else:
            stored = cache.cached(
                ["apply", self.settings.to_dict(), self._learned(), frames_key(corpus.utterances)],
                lambda new: self._compute(corpus, new, progress),
            )
        offsets, speech = stored["offsets"].copy(), stored["speech"].copy()
        return Features(
            stored["frames"], offsets, speech, frame_rate, speakers=speaker_numbers(corpus)
        )

    def _learned(self) -> object:
        return {name: array.tolist() for name, array in self.state().items()}

    def _compute(self, corpus: Corpus, allocate: cache.Allocate, progress: Progress) -> State:
        warps = self.warps(corpus, progress=progress)
        offsets = bounds_of(np.array([frames_in(each) for each in corpus.utterances]))
        frames = allocate(int(offsets[-1]), mfcc.DIMENSIONS)
        rows = frames.view(np.ndarray)
        speech = np.ones(len(frames), bool)

        jobs = [
            (offset, Block(utterance, span))
            for utterance, offset in zip(corpus.utterances, offsets.tolist(), strict=False)
            for span in workers.spans(frames_in(utterance), BLOCK_FRAMES)
        ]
        levels: list[Floats] = []
        continued = {a.id for a, b in pairwise(corpus.utterances) if _continues(a, b)}
        results = _analysed([block for _, block in jobs], warps, self.top, progress)
        for (offset, (utterance, span)), (values, part) in zip(jobs, results, strict=True):
            rows[offset:][span] = values
            levels.append(part)
            if span.stop == frames_in(utterance) and utterance.id not in continued:
                if self.settings.speech_detection:
                    found, stop = detect_speech(np.hstack(levels)), offset + span.stop
                    speech[stop - len(found) : stop] = found
                levels.clear()
        if not speech.any():  # steady sounds, such as held vowels, are then the subject
            speech[:] = True
        if self.settings.normalise:
            normalise_speakers(rows, offsets, speech, speaker_numbers(corpus))
        return {"frames": frames, "offsets": offsets, "speech": speech}


def _neural_kind(settings: FrontEndSettings) -> type[FrontEnd]:
    from engine.features import neural  # which builds on this module

    if settings.encoder and settings.bottleneck:
        raise InputError("the frames come from an encoder or from a bottleneck; name only one")
    return neural.EncoderFrontEnd if settings.encoder else neural.BottleneckFrontEnd


def _analysed(
    blocks: list[Block], warps: dict[str, float], top: float, progress: Progress
) -> Iterator[tuple[Floats, Floats]]:
    """Yield each block's frames and levels. A job is as many blocks as make it worth sending."""
    ends = np.cumsum([block.frames.stop - block.frames.start for block in blocks])
    starts = np.flatnonzero(np.diff(ends // min(_JOB_FRAMES, ends[-1] // _JOBS + 1), prepend=-1))
    jobs = [blocks[start:stop] for start, stop in pairwise([*starts, len(blocks)])]
    results = shards.imap_files(
        _analyse_all,
        jobs,
        warps,
        top,
        files=lambda job: audio_files(block.utterance for block in job),
        progress=progress,
        task="Computing MFCCs",
    )
    return chain.from_iterable(results)


def _analyse_all(
    blocks: list[Block], warps: dict[str, float], top: float
) -> list[tuple[Floats, Floats]]:
    found = (analyse(block, (warps[block.utterance.speaker],), top) for block in blocks)
    return [(values[0].T.copy(), levels.copy()) for values, levels in found]


def _continues(first: Utterance, second: Utterance) -> bool:
    """Whether only a cut parts them, so that speech is detected in both together."""
    same = (first.audio, first.mix, first.speaker) == (second.audio, second.mix, second.speaker)
    return same and abs(first.start + first.seconds - second.start) < 1 / FRAME_RATE


def _is_ready_made(corpus: Corpus) -> bool:
    return all(utterance.features for utterance in corpus.utterances)


def speaker_numbers(corpus: Corpus) -> Ints:
    """Return a number from 0 for each utterance's speaker."""
    return np.unique([each.speaker for each in corpus.utterances], return_inverse=True)[1]


def _load(corpus: Corpus, allocate: cache.Allocate, progress: Progress) -> State:
    files = [utterance.features for utterance in corpus.utterances if utterance.features]
    probes = probe_all(probe_features, files, progress)
    for file, probe in zip(files, probes, strict=True):
        if probe.fault or probe.width != probes[0].width:
            raise InputError(f"{file}: moved or changed since the corpus was opened; open it again")
    offsets = bounds_of(np.array([probe.length for probe in probes]))
    frames = allocate(int(offsets[-1]), probes[0].width)
    for done, (file, (start, stop)) in enumerate(zip(files, pairwise(offsets), strict=True), 1):
        frames[start:stop] = read_frames(file)
        progress("Loading features", done / len(files))
    return {"frames": frames, "offsets": offsets, "speech": np.ones(len(frames), bool)}
