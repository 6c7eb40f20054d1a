// The table of units and phones, and both NMIs after each edit.

FIGURES.nmi = (stage) => {
  let most = 0
  const edits = () => stage.settings().edits.match(/\D\d*/g) ?? []
  const add = (edit) => edits().length < most && stage.set({ edits: edits().join("") + edit })

  return {
    draw({ phones, table, history, most: limits }, { click }) {
      most = limits.edits
      const now = history.at(-1), before = history.at(-2), [ofUnits, ofPhones, shared] = now.bits
      const across = scale([0, now.units], [72, 520]), down = scale([0, phones.length], [28, 472])
      const x = scale([0, Math.max(history.length - 1, 4)], [608, WIDTH - 16]), y = scale([0, 0.5], [454, 262])
      const kinds = [["nmi", "NMI", LOOK.accent], ["symmetric", "Symmetric", LOOK.warm]]
      const bits = scale([0, 9], [0, 250]), every = Math.ceil(history.length / 7)
      stage.show(
        [
          heading(72, 17, "The phones of each unit's frames"),
          image(table, across.first, down.first, across.last - across.first, down.last - down.first, "accent"),
          phones.map((phone, row) => centred(row % 2 ? 58 : 36, down(row + 0.5) + 5, phone, { size: 15, fill: LOOK.ink })),
          upright(16, 250, "phones"),
          centred(296, 493, `${counted(now.units, "unit")}, a column each`, { class: "count" }),
          count(now.units).map((unit) =>
            rect(across(unit), down.first, across(1) - across(0), down.last - down.first, "transparent", { "data-edit": click[0] + unit, class: "hover" }),
          ),
          kinds.map(([kind, name, fill], place) => [
            heading(560 + 170 * place, 17, name, { fill }),
            heading(560 + 170 * place, 58, percent(now[kind], 1), { size: 38, fill, class: kind }),
            line(history.map((each, step) => [x(step), y(each[kind])]), fill, 3),
          ]),
          [["H(units)", ofUnits], ["H(phones)", ofPhones], ["I, shared", shared]].map(([name, value], row) => [
            text(560, 108 + 30 * row, name, { fill: LOOK.ink }),
            rect(644, 92 + 30 * row, 0.75 * bits(value), 22, row == 2 ? LOOK.second : LOOK.units[0], { rx: 3 }),
            text(650 + 0.75 * bits(value), 108 + 30 * row, `${value.toFixed(2)} bits`),
          ]),
          heading(560, 232, "After each edit"),
          gridLines(x, y, [0, 0.25, 0.5], percent),
          axisBelow(x, 454, count(history.length).filter((step) => step % every == 0), "units", (step) => history[step].units),
          kinds.map(([kind, , fill]) => history.map((each, step) => dot(x(step), y(each[kind]), 5, fill))),
        ],
        before
          ? `From ${before.units} to ${counted(now.units, "unit")}: ${kinds
              .map(([kind, name]) => `${name.replace("Symmetric", "the symmetric")} moved by <b>${(100 * (now[kind] - before[kind])).toFixed(2).replace(/^(?!-)/, "+").replace("-", "−")}</b> points`)
              .join(", and ")}.${history.length > most ? "<br>That is as many edits as are kept: undo some, or reset." : ""}`
          : `These are the DPGMM's ${counted(now.units, "unit")}, silence among them.<br>A unit that stood for one phone would be a single spot in its column.`,
      )
      const full = history.length > most
      stage.button("split").disabled = full || 2 * now.units > limits.units
      stage.button("merge").disabled = full || now.units == 1
      stage.button("undo").disabled = stage.button("reset").disabled = !before
    },
    actions: {
      split: () => add("S"),
      merge: () => add("M"),
      undo: () => stage.set({ edits: edits().slice(0, -1).join("") }),
      reset: () => stage.set({ edits: "" }),
    },
    pressed: (target) => target.dataset.edit && add(target.dataset.edit),
  }
}
