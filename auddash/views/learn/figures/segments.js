// An utterance as the alignment and two models cut it, and how long their pieces are in the corpus.

/** Give each unit of a sequence a colour, in turn, and pass over those of its neighbours. */
function unitColours(units) {
  const colours = new Map(), palette = LOOK.units.length - 1
  for (const unit of new Set(units)) {
    const taken = units.filter((_, place) => [units[place - 1], units[place + 1]].includes(unit)).map((each) => colours.get(each))
    colours.set(unit, count(palette).map((step) => (colours.size + step) % palette).find((each) => !taken.includes(each)) ?? 0)
  }
  return colours
}

FIGURES.segments = (stage) => ({
  draw({ start, end, spectrogram, tiers, summaries }) {
    const time = scale([start, end], [104, WIDTH - 2]), names = ["Words", "Phones", "DPGMM", "Phone loop"]
    let clip = 0
    const rows = tiers.map((tier, row) => {
      const top = [124, 156, 198, 252][row], height = row < 2 ? 30 : 46, colours = unitColours(tier.map(([unit]) => unit))
      return [
        flush(94, top + height / 2 + 6, names[row], { fill: LOOK.ink, bold: row > 1 }),
        tier.map(([label, from, to]) => {
          const left = time(from), width = time(to) - left
          const fill = row < 2 ? LOOK.ground : label ? unitColour(colours.get(label)) : LOOK.units[0]
          const words = String(label || "sil"), look = { fill: row < 2 ? LOOK.ink : "#fff", size: row < 2 ? 17 : 15 }
          return [
            rect(left + 0.5, top, width - 1, height, fill, { rx: 2, class: `tier-${row}`, stroke: row < 2 ? LOOK.rule : null }),
            width > 8.5 * words.length + 2 && centred(left + width / 2, top + height / 2 + 5, words, look),
            playing(++clip, left, top, width, height),
          ]
        }),
      ]
    })
    const lengths = summaries.map(({ shares, step, median, boundary_precision: precision }, place) => {
      const left = 12 + 306 * place, x = scale([0.5 * step, (shares.length + 0.5) * step], [left, left + 262])
      const height = scale([0, Math.max(...shares)], [0, 72]), colour = [LOOK.muted, LOOK.warm, LOOK.accent][place]
      return [
        heading(left, 338, `${names[place + 1]}: median ${median} ms`, { fill: colour }),
        text(left, 359, place ? `${percent(precision)} of its cuts are at a phone's edge` : "lengths in the whole demo"),
        shares.map((share, bin) => rect(x((bin + 0.55) * step), 454 - height(share), x(0.9 * step) - x(0), height(share), colour)),
        axisBelow(x, 454, [10, 100, 200], "length in ms", (tick) => (tick == 200 ? "200+" : tick)),
      ]
    })
    stage.show(
      [
        image(spectrogram, time.first, 2, time.last - time.first, 116),
        flush(94, 16, "8 kHz"), flush(94, 118, "0"),
        playing(0, time.first, 2, time.last - time.first, 116),
        rows,
        lengths,
      ],
      `These ${(end - start).toFixed(1)} seconds hold <b>${counted(tiers[1].length, "phone")}</b>.
       The DPGMM cuts them into <b>${counted(tiers[2].length, "segment")}</b>, and the phone loop into <b>${tiers[3].length}</b>.`,
    )
  },
})
