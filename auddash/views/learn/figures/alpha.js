// Unit counts against α, and each unit's evidence against the most that α can outweigh.

const tenTo = (power) => (power == 0 ? "1" : `10${power < 0 ? "⁻" : ""}${"⁰¹²³⁴⁵⁶"[Math.abs(power)]}`)

FIGURES.alpha = (stage) => ({
  named: tenTo,
  draw({ powers, frames, runs }, settings) {
    const power = +settings.power, colours = [LOOK.warm, LOOK.accent], names = frames.map((each) => counted(each, "frame"))
    const series = [true, false].map((few) => runs.filter((run) => run.few == few).sort((a, b) => a.power - b.power))
    const chosen = series.map((own) => own.find((run) => run.power == power))

    const x = scale([powers[0] - 1, powers.at(-1) + 1], [40, 350]), y = scale([0, 215], [450, 76])
    const curves = series.map((own, place) => [
      dot(48 + 128 * place, 43, 6, colours[place]),
      text(60 + 128 * place, 48, names[place], { fill: colours[place] }),
      line(own.map((run) => [x(run.power), y(run.units)]), colours[place], 3),
      own.map((run) => dot(x(run.power), y(run.units), run.power == power ? 8 : 4.5, colours[place], { class: "run" })),
    ])

    const odds = scale([-60, 12000], [410, WIDTH - 6], (value) => Math.asinh(value / 4))
    const reach = powers.at(-1) * Math.LN10, bar = odds(-power * Math.LN10)
    const strips = chosen.map((run, place) => {
      const top = 112 + 172 * place
      return [
        run?.margins.map((margin, unit) => dot(odds(margin), top + 32 + 112 * ((unit * 0.618) % 1), 4.5, colours[place], { opacity: 0.7, class: "margin" })),
        heading(WIDTH - 6, top + 14, run ? `${names[place]}: ${counted(run.units, "unit")}` : `${names[place]}: running…`, { anchor: "end", fill: colours[place] }),
      ]
    })
    const median = (run) => signed(Math.round([...run.margins].sort((a, b) => a - b)[run.margins.length >> 1]) + 0)
    stage.show(
      [
        heading(0, 17, "Units found"),
        rect(x(power) - 17, 68, 34, 382, LOOK.ground, { rx: 5 }),
        gridLines(x, y, [50, 100, 150, 200]),
        axisBelow(x, 450, powers, "α", tenTo),
        curves,
        heading(410, 17, "Each unit's evidence for staying apart"),
        rect(odds(-reach), 68, odds(reach) - odds(-reach), 382, LOOK.ground),
        centred(odds(0), 88, "within reach of α"),
        line([[bar, 450], [bar, 96]], LOOK.ink, 2.5),
        line([[410, 43], [432, 43]], LOOK.ink, 2.5),
        text(440, 48, "−ln α: to the left of it, the odds favour a merge"),
        line([[410, 274], [WIDTH - 6, 274]], LOOK.rule),
        axisBelow(odds, 450, [-10, 0, 10, 100, 1000], "ln R − ln α against its likeliest partner, in nats"),
        strips,
      ],
      chosen.every(Boolean)
        ? `α = ${tenTo(power)} adds <b>${signed(+(power * Math.LN10).toFixed(1))}</b> nats to every split.<br>A typical unit's evidence is
           <b>${median(chosen[0])}</b> on ${names[0]}, and <b>${median(chosen[1])}</b> on ${names[1]}.`
        : "",
    )
  },
})
