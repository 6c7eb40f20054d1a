"""One A, B, X triplet: its three sounds, and X warped onto each of the others."""

from functools import partial

import numpy as np
from bokeh.models import ColumnDataSource, LinearColorMapper
from bokeh.palettes import Greys256
from markupsafe import Markup

from auddash.state.tab import Tab
from auddash.views import text, theme
from auddash.views.pieces.buttons import Button
from auddash.views.view import View
from engine.evaluation.triplets import Token, Warping

_VERDICTS = {
    0.0: "X is nearer to A, its own phone: right.",
    0.5: "X is as near to B as to A: half an error.",
    1.0: "X is nearer to B, another phone: an error.",
}


class TripletView(View):
    """Empty until a pair is clicked."""

    def __init__(self, tab: Tab, *, grow: float) -> None:
        super().__init__(tab)
        self._title, self._tokens = text.Text(), text.Text(css_classes=["triplet"])
        self._warpings = _Warping("A"), _Warping("B")
        buttons = [
            Button(label, partial(tab.play_tokens, names), icon="play_arrow", margin=(6, 6, 6, 0))
            for label, names in {"A": "A", "B": "B", "X": "X", "All": "ABX"}.items()
        ]
        another = Button("Another", tab.another_triplet, look="strong", width=72, margin=(6, 0))
        self._body = theme.column(
            theme.bar(*buttons, another), theme.row(*(each.layout for each in self._warpings))
        )
        self.layout = theme.card(self._title.pane, self._tokens.pane, self._body, grow=grow)

    def refresh(self) -> None:
        triplet = self.tab.triplet
        if not self.is_new("triplet", triplet):
            return
        self._body.visible = triplet is not None
        if triplet is None:
            self._title.show(text.heading("Triplet"))
            hint = "Click a pair to hear one of its A, B, X triplets, and see how it was judged."
            self._tokens.show(text.paragraphs([hint]))
            return
        self._title.show(text.heading("Triplet", f"{triplet.a.phone} against {triplet.b.phone}"))
        tokens = zip("ABX", (triplet.a, triplet.b, triplet.x), strict=True)
        rows = [(text.strong(name), _in_context(token), token.speaker) for name, token in tokens]
        self._tokens.show(
            text.table(("", "Phones", "Speaker"), rows),
            text.paragraph(text.strong(_VERDICTS[triplet.error])),
            text.small("Dark frames are alike. The line is the cheapest path between the two."),
        )
        pairs = triplet.to_a, triplet.to_b
        farthest = max(float(each.frame_distances.max()) for each in pairs)
        for view, warping in zip(self._warpings, pairs, strict=True):
            view.show(warping, farthest)


class _Warping:
    """The distances between the frames of X and of one other item, and the path through them."""

    def __init__(self, other: str) -> None:
        self._other, self._title = other, text.Text()
        self._image = ColumnDataSource({"image": [], "dw": [], "dh": []})
        self._path = ColumnDataSource({"x": [], "y": []}, name=f"path-{other}")
        self._shades = LinearColorMapper(Greys256[40:232], low=0)
        self._plot = theme.plot(f"warping-{other}", f"frame of {other}", "frame of X")
        self._plot.ygrid.visible = False
        self._plot.image(x=-0.5, y=-0.5, source=self._image, color_mapper=self._shades)
        self._plot.line(source=self._path, line_color="#f08c2e", line_width=3)
        self.layout = theme.column(self._title.pane, theme.pane(self._plot))

    def show(self, warping: Warping, farthest: float) -> None:
        height, width = warping.frame_distances.shape
        self._title.show(f"d(X, {self._other}) = ", text.strong(f"{warping.distance:.4g}"))
        self._shades.high = farthest or 1
        image = np.ascontiguousarray(warping.frame_distances)
        self._image.data = {"image": [image], "dw": [width], "dh": [height]}
        self._path.data = {"x": warping.path[:, 1].tolist(), "y": warping.path[:, 0].tolist()}
        self._plot.x_range.update(start=-0.5, end=width - 0.5)
        self._plot.y_range.update(start=-0.5, end=height - 0.5)


def _in_context(token: Token) -> Markup:
    before, found, after = token.context.partition(" _ ")
    return Markup("{} {} {}").format(before if found else "", text.strong(token.phone), after)
