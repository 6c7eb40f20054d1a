// A triplet to judge, what the machines made of it, and the three scores so far.

FIGURES.abx = (stage) => {
  let trials = 0
  const ALL_THREE = 3

  function answer(letter) {
    const { answers, trial } = stage.settings()
    if (answers.length < trial) stage.set({ answers: answers + letter, trial: answers.length + 1 })
  }

  return {
    draw({ trials: all, trial, tokens, marks, errors, total }, { answers }) {
      trials = all
      const mark = marks[trial], judges = ["You", "MFCCs", "DPGMM"], verdicts = { 0: ["✓", LOOK.second], 0.5: ["=", LOOK.muted], 1: ["✗", LOOK.warm] }
      const cards = tokens.map(({ speaker, spectrogram }, place) => {
        const left = 2 + 310 * place, name = "ABX"[place], alike = mark && (name == "X" || name == mark.right)
        return [
          heading(left, 24, `▶ ${name}`, { size: 26, fill: alike ? LOOK.second : LOOK.ink }),
          mark && centred(left + 138, 24, `[${mark.phones[place].join(" ")}]`, { size: 22, fill: alike ? LOOK.second : LOOK.ink, class: "phones" }),
          flush(left + 276, 24, speaker),
          image(spectrogram, left, 36, 276, 150),
          alike && rect(left, 36, 276, 150, "none", { stroke: LOOK.second, "stroke-width": 3 }),
          playing(place, left, 0, 276, 186),
        ]
      })
      const distances = [0, 1].map((machine) => {
        const left = 2 + 465 * machine, own = mark?.distances[machine]
        return [
          heading(left, 228, `${judges[machine + 1]}: distance from X`),
          [0, 1].map((side) => {
            const top = 240 + 32 * side, width = own ? (300 * own[side]) / Math.max(...own) : 300, nearer = own && own[side] < own[1 - side]
            return [
              text(left, top + 18, `to ${"AB"[side]}`, { fill: LOOK.ink }),
              rect(left + 42, top, width, 24, own ? LOOK.accent : LOOK.ground, { rx: 3, opacity: own && !nearer ? 0.3 : 1 }),
              text(left + 50 + width, top + 18, own ? own[side].toPrecision(3) : "?", { bold: nearer, fill: LOOK.ink }),
            ]
          }),
        ]
      })
      const x = (column) => 130 + 58 * column, wrong = judges.map((_, judge) => marks.reduce((sum, each) => sum + each.errors[judge], 0))
      const table = [
        rect(x(trial) - 26, 338, 52, 156, LOOK.ground, { rx: 6 }),
        text(2, 360, "Triplet"),
        count(trials).map((column) => centred(x(column), 360, column + 1, { bold: column == trial })),
        centred(650, 360, "Errors here"),
        flush(WIDTH - 2, 360, `In all ${total.toLocaleString("en")}`),
        judges.map((judge, row) => {
          const y = 400 + 40 * row
          return [
            line([[0, y - 27], [WIDTH, y - 27]], LOOK.rule),
            heading(2, y, judge),
            count(trials).map((column) => {
              const [sign, fill] = verdicts[marks[column]?.errors[row]] ?? ["·", LOOK.muted]
              return centred(x(column), y + 1, sign, { size: 24, fill, bold: true, class: marks[column] && "mark" })
            }),
            marks.length > 0 && heading(650, y, `${wrong[row]} of ${marks.length}`, { anchor: "middle" }),
            row > 0 && heading(WIDTH - 2, y, percent(errors[row - 1], 1), { anchor: "end" }),
          ]
        }),
      ]
      for (const letter of "AB") stage.button(letter).disabled = !!mark
      stage.button("next").disabled = !mark || trial + 1 == trials
      const middle = (place) => `[${escaped(mark.phones[place][1])}]`
      stage.show(
        [cards, distances, table],
        !mark
          ? "Listen. Is the middle sound of X that of A, or that of B?"
          : `<b>${answers[trial] == mark.right ? "Yes" : "No"}:</b> X has ${middle(2)}, as ${mark.right} has.
             The other has ${middle(+(mark.right == "A"))}.${marks.length == trials ? "<br>Eight triplets are too few to rank anyone. The last column has them all." : ""}`,
      )
    },
    actions: {
      A: () => answer("A"),
      B: () => answer("B"),
      next: () => stage.set({ trial: Math.min(stage.settings().answers.length + 1, trials) }, { play: ALL_THREE }),
      seed: () => stage.set({ seed: (stage.settings().seed + 1) % 2 ** 32, answers: "", trial: 1 }),
    },
  }
}
