"""Table 1 of Chen et al.: MFCCs, the DPGMM, mismatched recognisers, and their fusions."""

from dataclasses import replace

from engine.export.look import ACCENT
from engine.studies.bench import Corpora
from engine.studies.plan import (
    Plan,
    Rows,
    errors_at,
    figures_at,
    name_of_frames,
    names_of_others,
    table_of,
)
from engine.studies.points import Fit, Point
from engine.studies.results import ABX_COLUMNS, Chart, Column, Series, Table


class FeaturesPlan(Plan):
    """The paper calls the last four DPGPG, CZPG and the like, FUPG and DPGPG+FUPG."""

    def draw_up(self, corpora: Corpora) -> None:
        if corpora.speech.corpus.has_audio:
            self.add("Raw MFCC", lambda _: Point(is_raw=True), feature="Raw MFCC")
        self._add(f"Front end ({name_of_frames(corpora)})")
        self._add("DPGMM", own := Fit("dpgmm", 0))
        if not self.has_items:
            self.notes.append("Recognisers and fusions are left out, as they cannot be scored.")
            return
        names = names_of_others(corpora)
        recognisers = [Fit("network", 0, on=(place,)) for place in self.recognisable(corpora)]
        for fit in recognisers:
            self._add(f"Recogniser of {names[fit.on[0]]}", fit)
        if len(recognisers) > 1:
            self._add("Recognisers fused", *recognisers)
        if recognisers:
            self._add(f"DPGMM + recogniser{'s' * (len(recognisers) > 1)}", own, *recognisers)

    def _add(self, name: str, *fits: Fit) -> None:
        self.add(name, lambda seed: Point(tuple(replace(f, seed=seed) for f in fits)), feature=name)

    def tables(self, found: Rows) -> list[Table]:
        columns = [Column("Dimensions", "dimensions"), *(ABX_COLUMNS * self.has_items)]
        return [table_of("table", "ABX error", self.lines, ["feature"], columns, found)]

    def charts(self, found: Rows) -> list[list[Chart]]:
        lines = {float(place): line for place, line in enumerate(self.lines)}
        ticks = {place: line.name for place, line in lines.items()}
        if self.has_items:
            errors = errors_at(lines, "bars", found)
            return [[Chart("ABX error of each feature", "", "ABX error, %", errors, ticks)]]
        sizes = Series.of("Dimensions", ACCENT, "bars", figures_at(lines, "dimensions", found))
        return [[Chart("Size of each feature", "", "dimensions", [sizes], ticks, has_legend=False)]]
