// The four studies: their options, their progress, and their results as they come.

export function render({ model }) {
  const ask = asker(model)
  const { studies, help, corpus } = model.about
  const capital = (name) => name[0].toUpperCase() + name.slice(1)
  const names = toggles(Object.fromEntries(Object.entries(studies).map(([name, { summary }]) => [name, [capital(name), summary]])), (name) => ask("choose", name))

  const labelled = (label, title, placeholder, kind) => {
    const input = el("input", { placeholder, spellcheck: false })
    return Object.assign(el(`label.bar.${kind}`, { title }, el("span.quiet", {}, label), input), { input })
  }
  const fields = {
    seeds: labelled("Seeds", help.seeds, "", "short"),
    minutes: labelled("Minutes", help.minutes, "all", "short"),
    others: labelled("Other languages", "Aligned corpora of other languages: their folders, parted by semicolons.", "demo", "long"),
    items: labelled("ABX items", "An item file, in place of the alignment.", "from the alignment", "long"),
  }
  const typed = () => Object.fromEntries(Object.entries(fields).map(([name, { hidden, input }]) => [name, hidden ? "" : input.value]))
  const start = button("Start", () => ask("start", names.value, typed()), { title: `On ${corpus}, with these options. Points that are finished are not done again.` })
  const resume = button("Resume", () => ask("resume", names.value), { className: "strong" })
  const stop = button("Stop", () => ask("stop", names.value), { title: "Finished points are kept." })
  const downloads = [[".csv", "CSV", "A row for each point"], [".svg", "Figure", "As SVG"]].map(([suffix, label, title]) =>
    button([icon("download"), label], () => ask("download", names.value, suffix), { title }),
  )
  model.on("msg:custom", download)

  const [summary, status, task] = [el("small.cut.grow"), el("span.cut.status"), el("small.cut.grow")]
  const meter = el("progress", { ariaLabel: "Points done" })
  const [figure, tables, notes, empty] = [el(".charts"), el(".tables"), el(".notes"), el(".waiting")]
  const table = ({ title, labels, rows: [header, ...body] }) => {
    const row = (tag) => (cells) => el("tr", {}, cells.map((cell, index) => el(index < labels ? tag : `${tag}.right`, {}, cell)))
    return el("", {}, el("h3", {}, title), el("table", {}, row("th")(header), body.map(row("td"))))
  }

  let shownOptions = null
  follow(model, "content", ({ name, charts = [], ...content }) => {
    if (!name) return
    names.set(name)
    summary.title = summary.textContent = studies[name].summary
    fields.seeds.input.placeholder = studies[name].seeds
    fields.others.hidden = !studies[name].uses_others
    fields.items.hidden = !studies[name].uses_abx
    const options = JSON.stringify([name, content.fields])
    if (options != shownOptions && "seeds" in content.fields) for (const [key, { input }] of Object.entries(fields)) input.value = content.fields[key] ?? ""
    shownOptions = options

    const every = charts.flat()
    if (figure.children.length != every.length) fill(figure, every.map(chartBox))
    const barRows = Math.max(0, ...every.map((chart) => chart.has_bars * chart.ticks.length))
    figure.style.gridTemplateColumns = `repeat(${charts[0]?.length}, minmax(0, 1fr))`
    figure.style.height = charts.length > 1 ? "max(100%, 480px)" : barRows ? `max(50%, ${80 + 30 * barRows}px)` : "max(52%, 240px)"
    every.forEach((chart, index) => figure.children[index].show(chart))
    fill(tables, content.tables?.map(table) ?? [])
    fill(notes, content.notes?.map((note) => el(note.startsWith("Warning") ? "p.warning" : "p", {}, note)) ?? [])
    figure.hidden = !(empty.hidden = every.length > 0)
    for (const each of downloads) each.hidden = !content.finished
  })
  follow(model, "status", ({ phase, words, fraction, ...now }) => {
    stop.hidden = meter.hidden = !(start.hidden = phase == "running")
    resume.hidden = phase != "stopped"
    start.className = resume.hidden ? "strong" : ""
    for (const { input } of Object.values(fields)) input.disabled = phase == "running"
    status.title = status.textContent = phase == "new" ? "" : [now.corpus, words].filter(Boolean).join(": ")
    status.classList.toggle("warning", phase == "failed")
    task.textContent = now.task ?? ""
    meter.value = fraction ?? 0
    const invitation = `Start repeats this experiment on ${corpus}. The plots fill in as its runs finish, and it goes on while you use other pages.`
    fill(empty, emptyState({ words: phase == "running" ? "Reading the corpora" : invitation }))
  })

  return el(
    ".piece",
    {},
    el(".bar", {}, names, summary),
    el(".bar.options", {}, Object.values(fields), start, resume, stop),
    el(".bar.progress", {}, meter, status, task, downloads),
    el(".grow.scroll.body", {}, empty, figure, tables, notes),
  )
}
