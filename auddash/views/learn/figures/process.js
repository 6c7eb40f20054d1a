// The stick, the units' sizes, and the growth of their number.

FIGURES.process = (stage) => ({
  draw({ pieces, places, units, sizes, counts, expected, undiscounted, largest, new: fresh }, settings) {
    const along = scale([0, 1], [0, WIDTH])
    let edge = 0
    const stick = pieces.map((piece, unit) => {
      const left = along(edge), width = along((edge += piece)) - left
      return [
        rect(left, 100, width - Math.min(1.5, width / 4), 44, unitColour(unit), { class: "piece" }),
        width > 42 && centred(left + width / 2, 128, percent(piece), { fill: "#fff", bold: true }),
      ]
    })
    const rain = places.map((place, frame) =>
      dot(Math.min(Math.max(along(place), 4), WIDTH - 4), 36 + 54 * ((frame * 0.618) % 1), 3.6, unitColour(units[frame])),
    )

    const tallest = Math.max(...sizes, 4), slots = Math.max(sizes.length, 12)
    const x = scale([0, slots], [44, 420]), y = scale([0, tallest], [450, 232])
    const bars = sizes.map((size, unit) => rect(x(unit), y(size), 0.85 * (x(1) - x(0)), 450 - y(size), unitColour(unit)))

    const most = 1.08 * Math.max(counts.at(-1), expected.at(-1), 4), frames = settings.frames
    const t = scale([0, counts.length], [520, WIDTH - 16]), k = scale([0, most], [450, 232])
    const curve = (values) => values.map((value, frame) => [t(frame + 1), k(value)])
    const key = (left, words, colour, more) => [line([[left, 218], [left + 22, 218]], colour, 2.5, more), text(left + 28, 223, words)]
    stage.show(
      [
        heading(0, 17, "Frames land on the stick, and take the unit of their piece"),
        rain,
        stick,
        rect(along(edge), 100, WIDTH - along(edge), 44, LOOK.rule),
        flush(WIDTH, 165, `still unbroken: ${percent(1 - Math.min(edge, 1), 1)}`),
        heading(0, 198, "Frames in each unit"),
        gridLines(x, y, roundTicks(tallest)),
        bars,
        centred(232, 474, "units, in the order in which they opened"),
        heading(476, 198, "Units so far"),
        gridLines(t, k, roundTicks(most)),
        axisBelow(t, 450, [0, 100, 200, 300], "frames"),
        key(520, "this draw", LOOK.accent),
        key(634, "mean", LOOK.ink, DASHED),
        settings.discount > 0 && [line(curve(undiscounted), LOOK.warm, 2, DASHED), key(724, "mean at d = 0", LOOK.warm, DASHED)],
        line(curve(expected), LOOK.ink, 2, DASHED),
        line(curve(counts), LOOK.accent, 2.5, { opacity: 0.25 }),
        line(curve(counts.slice(0, frames)), LOOK.accent, 3),
        dot(t(frames), k(sizes.length), 6, LOOK.accent),
      ],
      `${counted(frames, "frame")} made <b>${counted(sizes.length, "unit")}</b>, where the mean is ${expected[frames - 1].toFixed(1)}.
       <br>The next joins the largest with chance <b>${percent(largest, 1)}</b>, and opens a new one with chance <b>${percent(fresh, 1)}</b>.`,
    )
  },
})
