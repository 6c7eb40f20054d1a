// The stretches that are most like a query, to hear, accept and reject.

export function render({ model }) {
  const ask = asker(model)
  let [rows, current, serial] = [[], -1, null]

  const label = savedField("Label", { maxLength: model.longest_name })
  const tier = savedField("Tier", { maxLength: model.longest_name, className: "tier" })
  const list = el(".grow.scroll.stack")
  const count = el("span.quiet.cut.grow.count")
  const exports = [["eaf", "ELAN"], ["textgrid", "TextGrid"]].map(([format, words]) =>
    button([icon("download"), words], () => ask("export", format), { title: "Export the units and the accepted matches, with your own tiers" }),
  )
  const playAll = () => loudspeaker.play(rows.map((row) => row.sound("segment")), { gap: 0.3, ...marking(rows.map((row) => row.element)) })
  const top = el(".bar", {}, el("span.quiet", {}, "Label"), withIpa(label), el("span.quiet", {}, "on tier"), tier, el(".grow"), iconButton("playlist_play", "Play all the matches", playAll))

  function visit(number) {
    if (!rows[number]) return
    current = number
    rows.forEach((row, index) => row.element.classList.toggle("chosen", index == number))
    if (!list.matches(":hover") || !rows[number].element.matches(":hover")) rows[number].element.scrollIntoView({ block: "nearest" })
    loudspeaker.play([rows[number].sound("segment")], marking([rows[number].element]))
    ask("visit", rows[number].stretch)
  }
  const judge = (number, verdict) => ask("judge", serial, number, verdict)
  const judgeAndGoOn = (verdict) => current >= 0 && (judge(current, verdict), visit(current + 1))

  function makeRow(clip, place, number) {
    const row = { ...clip, ...place, verdict: "" }
    const verdictButton = (name, title, verdict) => {
      const made = iconButton(name, title, (event) => (event.stopPropagation(), judge(number, row.verdict == verdict ? "" : verdict)))
      made.classList.add(verdict)
      return made
    }
    row.buttons = { accepted: verdictButton("check", "Accept (Y)", "accepted"), rejected: verdictButton("close", "Reject (X)", "rejected") }
    const words = el(
      ".grow.stack",
      {},
      el(".bar", {}, el("b", {}, place.score), el("small.cut.grow", {}, [...new Set([place.speaker, place.recording])].join(", ")), el("small", {}, clock(place.time, 1), place.time < 60 && " s")),
      el("span.cut", { title: place.text }, place.text),
    )
    row.element = clickable(".match", "", () => visit(number), clip.picture, words, Object.values(row.buttons))
    return row
  }
  function showVerdicts({ serial: of, verdicts = [], accepted = 0, ...names }) {
    rows.forEach((row, number) => {
      row.element.dataset.verdict = row.verdict = (of == serial && verdicts[number]) || ""
      for (const [verdict, each] of Object.entries(row.buttons)) each.ariaPressed = String(verdict == row.verdict)
    })
    label.show(names.label ?? "", (text) => ask("call", text, tier.value))
    tier.show(names.tier ?? "", (text) => ask("call", label.value, text))
    fill(count, accepted ? `${accepted} accepted in all` : rows.length ? "↓ ↑ play, Y accept, X reject" : "")
    for (const each of exports) each.hidden = !(accepted && model.can_export)
  }

  follow(model, "content", (content) => {
    ;[serial, current] = [content.serial, -1]
    rows = content.places ? shownClips(content).map((clip, number) => makeRow(clip, content.places[number], number)) : []
    top.hidden = !rows.length
    fill(list, rows.length ? rows.map((row) => row.element) : content.words && emptyState(content))
    list.scrollTop = 0
    showVerdicts(model.verdicts)
  })
  model.on("verdicts", () => showVerdicts(model.verdicts))

  const root = el(".piece", {}, top, list, el(".bar.footer", {}, count, exports))
  shortcuts(model, root, {
    ArrowDown: () => visit(current + 1),
    ArrowUp: () => visit(current - 1),
    y: () => judgeAndGoOn("accepted"),
    x: () => judgeAndGoOn("rejected"),
  })
  return root
}
