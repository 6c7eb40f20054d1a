// The choice of panel, undo, and the iteration that the page shows.

export function render({ model }) {
  const ask = asker(model)
  const panels = toggles(
    { Units: ["Units", "A card for each unit"], Map: ["Map", "A map of segments"], Matches: ["Matches", "Stretches like one that you select"] },
    (panel) => ask("panel", panel),
  )
  const status = el("span.quiet.cut.grow.status")
  const update = button("Update", () => ask("update"))
  const [undo, redo] = ["Undo", "Redo"].map((name) => iconButton(name.toLowerCase(), name, () => ask(name.toLowerCase())))
  follow(model, "content", ({ panel, words, help, newer, can_undo, can_redo }) => {
    ;[undo.disabled, redo.disabled] = [!can_undo, !can_redo]
    panels.set(panel)
    Object.assign(fill(status, words), { title: help ?? "" })
    update.style.visibility = newer ? "" : "hidden"
    update.title = `Show iteration ${newer}, where the chain now is`
  })
  return el(".bar", {}, panels, undo, redo, status, update)
}
