"""The two tables of Sari's slides: what a phone loop gains from other languages."""

from dataclasses import replace

from engine.export.look import ACCENT, MUTED, SECOND, WARM
from engine.studies.bench import Corpora
from engine.studies.plan import (
    Line,
    Plan,
    Rows,
    figures_at,
    name_of_frames,
    names_of_others,
    table_of,
)
from engine.studies.points import Fit, Point
from engine.studies.results import Chart, Column, Series, Table, spread

_USES = {"direct": ("Direct use", WARM), "prior": ("Posterior to prior", ACCENT)}
_MODELS = {"phoneloop": "unigram", "bigram": "bigram"}
_UNITS = Column("Units", "units")


class TransferPlan(Plan):
    """Without labels, a model or a prior is borrowed. With them, a network's bottleneck."""

    def draw_up(self, corpora: Corpora) -> None:
        self._is_aligned = corpora.speech.reference is not None
        if not self._is_aligned:
            self.notes.append("NMI needs a phone alignment, so there are only unit counts.")
        self._frames, own = name_of_frames(corpora), corpora.speech.corpus.name
        loop, names = Fit("phoneloop", 0), names_of_others(corpora)
        self._own = self._add(f"{self._frames}, unigram", loop, own, "own")
        self._borrowed: dict[str, dict[str, Line]] = {}
        sources: dict[tuple[int, ...], str] = {(place,): name for place, name in enumerate(names)}
        if len(names) > 1:
            sources[tuple(range(len(names)))] = f"All {len(names)} together"
        if names and (minutes := corpora.options.settings.minutes):
            self.notes.append(f"Borrowed loops were trained on at most about {minutes:g} minutes.")
        for on, name in sources.items():
            source = replace(loop, on=on)
            self._borrowed[name] = {
                use: self._add(f"{_USES[use][0]}, from {name}", fit, name, use)
                for use, fit in (("direct", source), ("prior", replace(loop, prior=source)))
            }

        self._supervised, aligned = [self._own], []
        if corpora.others and corpora.speech.front_end.ready_made:
            self.notes.append("A bottleneck needs audio, so those lines are left out.")
        else:
            aligned = self.recognisable(corpora)
        for kind, model in _MODELS.items() if aligned else ():
            fit = Fit(kind, 0, bottleneck=Fit("network", 0, on=tuple(aligned)))
            taught = " + ".join(names[place] for place in aligned)
            self._supervised.append(self._add(f"Bottleneck, {model}", fit, taught, "bottleneck"))
        if not aligned:  # the bigram can still be tried
            bigram = self._add(f"{self._frames}, bigram", Fit("bigram", 0), own, "own")
            self._supervised.append(bigram)

    def _add(self, name: str, fit: Fit, source: str, use: str) -> Line:
        def point(seed: int) -> Point:
            prior, net = (f and replace(f, seed=seed) for f in (fit.prior, fit.bottleneck))
            return Point((replace(fit, seed=seed, prior=prior, bottleneck=net),), "units")

        feature = "Bottleneck" if fit.bottleneck else self._frames
        return self.add(name, point, source=source, use=use, feature=feature, lm=_MODELS[fit.kind])

    def tables(self, found: Rows) -> list[Table]:
        scores = [Column("NMI, %", "nmi"), _UNITS] if self._is_aligned else [_UNITS]
        columns = [
            Column(f"{use.capitalize()}: {score.heading}", score.name, f"{use}_")
            for use in _USES
            for score in scores
        ]
        own = {f"{self._own.labels['source']} (its own)": {"direct": self._own}}
        body = [
            (
                [name],
                [
                    spread(lines[use].rows(found), score.name) if use in lines else None
                    for use in _USES
                    for score in scores
                ],
            )
            for name, lines in (own | self._borrowed).items()
        ]
        title, labels = "Features and language model", ["feature", "lm"]
        second = table_of("supervised", title, self._supervised, labels, scores, found)
        return [
            Table("unsupervised", "Direct use, and posterior to prior", ["Source"], columns, body),
            replace(second, headings=["Feature", "LM"]),
        ]

    def charts(self, found: Rows) -> list[list[Chart]]:
        name, scale, unit = ("nmi", 100, "NMI, %") if self._is_aligned else ("units", 1, "units")
        lines = {float(place): line for place, line in enumerate(self._supervised)}
        bars = [Series.of(unit, SECOND, "bars", figures_at(lines, name, found, scale))]
        ticks = {place: line.name for place, line in lines.items()}
        second = Chart("Features and language model", "", unit, bars, ticks, has_legend=False)
        if not self._borrowed:
            return [[second]]
        ticks = {float(place): source for place, source in enumerate(self._borrowed)}
        series = []
        for use, (label, colour) in _USES.items():
            lines = {place: self._borrowed[source][use] for place, source in ticks.items()}
            series.append(Series.of(label, colour, "bars", figures_at(lines, name, found, scale)))
        level = figures_at({0.0: self._own}, name, found, scale)
        series.append(Series.of("Its own model", MUTED, "level", level))
        first = Chart("Borrowing without labels", "", unit, series, ticks)
        limits = 0, max(first.value_range[1], second.value_range[1])
        return [[replace(first, limits=limits), replace(second, limits=limits)]]
