// One unit: its name, its examples, and how it stands to the others.

export function render({ model }) {
  const [ask, clips] = [asker(model), new Clips(model)]
  let [serial, examples, tiles] = [null, [], []]

  const title = el(".bar.title")
  const name = savedField("Name", { maxLength: model.longest_name })
  const note = savedField("Note", { maxLength: model.longest_note, className: "grow" })
  const again = () => ask("examples", kind.value, speaker.value)
  const kind = toggles(
    {
      typical: ["Typical", "The segments that are most surely this unit"],
      random: ["Random", "Segments drawn at random; click again for others"],
      borderline: ["Borderline", "The segments that are nearly another unit"],
    },
    again,
  )
  const speaker = choice("Speaker", {}, again)
  const extent = toggles(
    {
      segment: ["Segment", "Play each whole segment"],
      core: ["Frames", "Play only each segment's surest frames"],
      context: ["Context", "Play each segment with the speech around it"],
    },
    () => {},
  )
  const playAll = () => loudspeaker.play(examples.map((each) => each.sound(extent.value)), marking(tiles))
  const all = button([icon("play_arrow"), "All"], playAll, { title: "Play all the examples (E)", ariaLabel: "Play all", className: "strong" })
  const grid = el(".examples.grow")
  const facts = el(".facts.scroll")
  const top = el(".bar", {}, title, withIpa(name), note)
  const body = el(".body.grow", {}, el(".stack.grow", {}, el(".bar", {}, kind, speaker, el(".grow"), extent, all), grid), facts)
  const empty = el(".stack.grow")

  function chip({ unit, label, name, colour, share, gone }, help) {
    if (gone) return el("span.chip.quiet", { title: "This unit is no more" }, label)
    const made = clickable("span.chip", help, () => (clips.play([unit], marking([made])), ask("choose", unit)), swatch(colour), label, name && el("b.cut", {}, name), share != null && el("small", {}, percent(share)))
    return made
  }
  function beside(own, other) {
    const made = clickable("span.chip", `Hear unit ${own.label} and unit ${other.label} in turn`, () => {
      const inTurn = ([a, b]) => a.slice(0, b.length).flatMap((clip, index) => [clip, b[index]])
      clips.play([own.unit, other.unit], marking([0, 1, 2, 3].flatMap(() => [title, made])), inTurn)
    }, icon("compare_arrows"))
    made.ariaLabel = made.title
    return el("span.pair", {}, chip(other, "Hear it, and go to it"), made)
  }
  function durations({ edges, counts }, fillColour) {
    const most = Math.max(...counts, 1)
    const bars = counts.map((count, bin) =>
      el("i", {
        style: `height: ${(100 * count) / most}%; background: ${fillColour}`,
        title: `${count.toLocaleString("en")} segments of ${milliseconds(edges[bin])} to ${milliseconds(edges[bin + 1])}`,
      }),
    )
    return el(".histogram", {}, el("div", {}, bars), el("small", {}, el("span", {}, Math.round(1000 * edges[0]) || "0"), el("span", {}, milliseconds(edges.at(-1)))))
  }
  const shares = (pairs) => pairs.map(([label, share]) => el("span.share", { title: label }, el("span.cut", {}, label), el("small", {}, percent(share))))
  const line = (heading, ...parts) => parts.flat().length > 0 && [el("h3", {}, heading), el(".line", {}, ...parts)]

  follow(model, "content", (unit) => {
    if (unit.serial != serial) (serial = unit.serial), clips.clear()
    top.hidden = body.hidden = unit.unit == null
    empty.hidden = !top.hidden
    if (top.hidden) return fill(empty, unit.words && emptyState(unit))
    fill(title, swatch(unit.colour), el("h2", {}, unit.title), el("span.quiet.cut", {}, unit.summary))
    name.show(unit.name, (text) => ask("name", unit.serial, [unit.unit], text))
    note.show(unit.note, (text) => ask("note", unit.serial, unit.unit, text))
    const step = ({ iteration, words, other }) => el(".step", {}, el("small", {}, `${iteration}:`), words, chip(other, "Hear it, and go to it"))
    fill(
      facts,
      ...[
        line("Lasts", unit.durations.counts.length ? durations(unit.durations, unit.colour) : []),
        line("Phones", shares(unit.phones)),
        line("Speakers", shares(unit.speakers)),
        line("Nearest", unit.nearest.map((other) => beside(unit, other))),
        line("Follows", unit.before.map((other) => chip(other, "Comes before it this often"))),
        line("Precedes", unit.after.map((other) => chip(other, "Comes after it this often"))),
        line("Group", unit.group.map((other) => chip(other, "Has the same name"))),
        line("History", unit.lineage.map(step)),
      ],
    )
    clips.want([unit, ...unit.nearest, ...unit.before, ...unit.after].map((each) => each.unit))
  })
  follow(model, "examples", (given) => {
    if (!given.places) return
    examples = shownClips(given)
    fill(speaker, ["", ...given.speakers].map((value) => el("option", { value, selected: value == given.speaker }, value || "Anyone")))
    speaker.hidden = given.speakers.length < 2
    tiles = examples.map((example, number) => {
      const { speaker, words, help } = given.places[number]
      const visit = () => {
        loudspeaker.play([example.sound(extent.value)], marking([tiles[number]]))
        for (const tile of tiles) tile.classList.toggle("chosen", tile == tiles[number])
        ask("visit", given.places[number].stretch)
      }
      return clickable(".example", help, visit, example.picture, el(".bar", {}, el("small.cut.grow", {}, speaker), el("small", {}, words)))
    })
    all.disabled = !tiles.length
    fill(grid, tiles.length ? tiles : emptyState(given))
  })

  const root = el(".piece", {}, top, body, empty)
  shortcuts(model, root, { e: playAll })
  return root
}
