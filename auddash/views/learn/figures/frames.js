// Two speakers from waveform to MFCCs, one of their vowels, and what each front end scores.

FIGURES.frames = (stage) => ({
  draw({ speakers, vowels, errors }, settings) {
    const colours = [LOOK.second, unitColour(8)], hertz = scale([0, 8000], [196, 72])
    const stacks = speakers.map(({ name, warp, start, end, wave, words, spectrogram, mfcc, bands }, place) => {
      const left = 86 + 414 * place, width = 378, time = scale([start, end], [left, left + width])
      const outline = (sign) => wave.map((peak, column) => [left + (width * column) / (wave.length - 1), 47 + sign * 21 * peak])
      return [
        heading(left, 17, `▶ ${name}`, { fill: colours[place] }),
        flush(left + width, 17, `${place ? "male" : "female"} voice, warp ${warp.toFixed(2)}`),
        line([...outline(1), ...outline(-1).reverse()], colours[place], 0.6, { fill: colours[place] }),
        image(spectrogram, left, 72, width, 124),
        bands.map((band) => line([[left + width + 3, hertz(band)], [left + width + 15, hertz(band)]], colours[place], 1.2, { class: "band" })),
        words.map(([word, from, to]) => centred(time((from + to) / 2), 213, word, { fill: LOOK.ink })),
        image(mfcc, left, 221, width, 91, "signed"),
        playing(place, left - 2, 0, width + 4, 314),
      ]
    })

    const { symbol, means, gap } = vowels[settings.vowel]
    const x = scale([0, 12], [86, 464]), y = scale([-2.6, 2.6], [474, 358])
    const now = errors.find((each) => each.normalise == settings.normalise && each.vtln == settings.vtln)
    const bar = scale([0, Math.max(...errors.map((each) => each.error))], [610, 835])
    stage.show(
      [
        stacks,
        [[52, "wave"], [84, "8 kHz"], [196, "0"], [262, "MFCCs"], [280, "0 to 12"]].map(([top, words]) => flush(78, top, words)),
        flush(78, 132, "spectro-"), flush(78, 150, "gram"),
        heading(86, 347, `Each speaker's mean frame of [${symbol}]`),
        gridLines(x, y, [-2, 0, 2]),
        upright(44, 416, "std. deviations"),
        line([...means[0].map((value, c) => [x(c), y(value)]), ...means[1].map((value, c) => [x(c), y(value)]).reverse()], "none", 0, { fill: LOOK.rule, opacity: 0.7 }),
        means.map((mean, place) => line(mean.map((value, c) => [x(c), y(value)]), colours[place], 3)),
        [0, 4, 8, 12].map((c) => centred(x(c), 494, c ? c : "MFCC 0")),
        heading(500, 347, "ABX error across all four speakers"),
        errors.map((each, row) => {
          const top = 362 + 34 * row, look = { fill: each == now ? LOOK.ink : LOOK.muted, bold: each == now }
          return [
            text(500, top + 19, ["raw", "normalised", "VTLN", "both"][each.normalise + 2 * each.vtln], look),
            rect(bar(0), top, bar(each.error) - bar(0), 26, LOOK.accent, { opacity: each == now ? 1 : 0.25, rx: 3 }),
            text(bar(each.error) + 7, top + 19, percent(each.error, 1), look),
          ]
        }),
      ],
      `The two speakers' [${escaped(symbol)}] lie <b>${gap.toFixed(1)}</b> standard deviations apart.<br>
       With these frames, ABX mistakes one phone for another <b>${percent(now.error, 1)}</b> of the time.`,
    )
  },
})
