// Draws from the prior, and how far out and how wide many of them are.

FIGURES.prior = (stage) => ({
  draw({ ellipses, edges, draws, distances, widths }) {
    const reach = 4.5, x = scale([-reach, reach], [0, HEIGHT]), y = scale([-reach, reach], [HEIGHT, 0])
    const outside = ellipses.filter(([, , mean]) => Math.max(...mean.map(Math.abs)) > reach).length
    const times = (value) => (+value.toPrecision(2)).toString()

    function histogram({ counts, median }, top, title) {
      const power = scale([edges[0], edges.at(-1)], [545, WIDTH - 4]), base = top + 175
      const height = scale([0, Math.max(...counts)], [0, 122])
      return [
        heading(545, top + 17, title),
        counts.map((each, bin) =>
          rect(power(edges[bin]), base - height(each), power(edges[1]) - power(edges[0]) - 1, height(each), LOOK.accent),
        ),
        line([[power(0), base], [power(0), top + 48]], LOOK.ink, 1.5, DASHED),
        text(545, top + 39, `median of ${draws.toLocaleString("en")} draws: ${times(median)}`),
        axisBelow(power, base, [-2, -1, 0, 1], "in standard deviations of the data", (tick) => 10 ** tick),
      ]
    }

    stage.show(
      [
        field(
          HEIGHT,
          {},
          ellipses.map((each, unit) => [
            ellipse(each, x, y, unitColour(unit), { class: "gaussian" }),
            dot(x(each[2][0]), y(each[2][1]), 4, unitColour(unit)),
          ]),
          ellipse([[1, 0], [0, 1], [0, 0]], x, y, LOOK.ink, { "fill-opacity": 0, ...DASHED }),
        ),
        line([[14, 22], [42, 22]], LOOK.ink, 2.2, DASHED),
        text(50, 27, "all the data", { fill: LOOK.ink }),
        outside > 0 && flush(HEIGHT - 12, HEIGHT - 12, `${outside} centred outside the picture`),
        histogram(distances, 0, "Distance of a unit from the centre"),
        histogram(widths, 270, "Width of a unit"),
      ],
      `A typical unit lies <b>${times(distances.median)}</b> standard deviations from the data's centre,
       and is <b>${times(widths.median)}</b> times as wide as the data.`,
    )
  },
})
