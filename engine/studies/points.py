"""What a study computes, as plain values that can be sent to another process."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

Row = dict[str, Any]
"""The result of a point, ready for JSON. That of a failed point is only its `error`."""


@dataclass(frozen=True)
class Fit:
    """A model to train. Equal fits are trained once, whichever points and studies need them."""

    kind: str
    seed: int
    settings: tuple[tuple[str, float], ...] = ()
    on: tuple[int, ...] = ()
    """The places of the other corpora that it is trained on; none for the study's own."""
    prior: Fit | None = None
    bottleneck: Fit | None = None

    @property
    def key(self) -> str:
        """The name of its folder, which holds none of the user's text."""
        return f"{self._stem}-seed{self.seed}"

    @property
    def _stem(self) -> str:
        words = [self.kind, *(f"{name}{value:g}" for name, value in self.settings)]
        words += [f"other{place + 1}" for place in self.on]
        words += ["after", self.prior._stem] if self.prior else []
        words += ["through", self.bottleneck._stem] if self.bottleneck else []
        return "-".join(words)

    def needs(self) -> Iterator[Fit]:
        """Yield the fits that it builds on, and then itself."""
        yield from filter(None, (self.prior, self.bottleneck))
        yield self


@dataclass(frozen=True)
class Point:
    """One score of the study's corpus: of a model, of a fusion of several, or of its frames."""

    fits: tuple[Fit, ...] = ()
    test: Literal["abx", "units"] = "abx"
    is_raw: bool = False
    """Whether the frames are raw MFCCs, and not the front end's."""

    @property
    def seed(self) -> int | None:
        """That of its models."""
        return self.fits[0].seed if self.fits else None

    @property
    def key(self) -> str:
        """The name of its file."""
        if len(self.fits) > 1:
            places = (f"other{fit.on[0] + 1}" if fit.on else fit.kind for fit in self.fits)
            return f"{self.test}-fusion-{'-'.join(places)}-seed{self.seed}"
        frames = "raw-frames" if self.is_raw else "frames"
        return f"{self.test}-{self.fits[0].key if self.fits else frames}"
