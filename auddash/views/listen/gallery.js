// A card for each unit, to sort, filter, search, hear, and tick for naming together.

const SORTS = {
  share: ["By share", (card) => -card.share],
  likeness: ["By likeness", (card) => card.place],
  duration: ["By duration", (card) => -card.seconds],
  spread: ["By spread", (card) => card.spread],
  phone: ["By phone", (card) => card.phones[0]?.[0] ?? "\uffff"],
  name: ["By name", (card) => card.name || "\uffff"],
  number: ["By number", (card) => card.unit],
}
const FILTERS = {
  all: ["All units", () => true],
  speech: ["Speech", (card) => card.mark != "silence"],
  shared: ["Shared speech", (card) => !card.mark],
  speaker: ["One speaker", (card) => card.mark == "one speaker"],
  silence: ["Silence", (card) => card.mark == "silence"],
  named: ["Named", (card) => card.name],
  unnamed: ["Not named", (card) => !card.name],
}
const labels = (table) => Object.fromEntries(Object.entries(table).map(([key, [label]]) => [key, label]))
const folded = (text) => text.normalize("NFC").toLowerCase()

/** A word finds a card by its number, name or commonest phone, or by part of a longer word. */
function matches(card, words) {
  const whole = [card.label, card.name, card.phones[0]?.[0] ?? ""].map(folded)
  const parts = folded(`${card.name} ${card.note} ${card.mark ? card.speaker : ""}`)
  return !words.length || words.some((word) => whole.includes(word) || (word.length > 2 && parts.includes(word)))
}

export function render({ model }) {
  const [ask, clips] = [asker(model), new Clips(model)]
  const ticked = new Set()
  let [cards, shown, sheet, serial, lastTicked] = [new Map(), [], null, null, null]

  const query = el("input.grow", { type: "search", ariaLabel: "Search units", oninput: () => arrange() })
  const sort = choice("Sort", labels(SORTS), () => arrange())
  const filter = choice("Filter", labels(FILTERS), () => arrange())
  const grid = el(".cards")
  const scroller = el(".grow.scroll.stack", {}, grid)
  const count = el("span.quiet.cut.grow.count")
  const tickAll = el("input", { type: "checkbox", ariaLabel: "Tick all that are shown", title: "Tick all that are shown" })
  tickAll.onclick = () => tick(tickAll.checked ? shown : [...cards.values()], tickAll.checked)
  const group = savedField("Name them all", { maxLength: model.longest_name, title: "Enter names the ticked units" }, { atEnterOnly: true })
  const playTicked = () => {
    const chosen = shown.filter((card) => ticked.has(card.unit))
    const firsts = (lists) => lists.flatMap((list) => [0, 1].map((index) => list[index] ?? new Float32Array()))
    clips.play(chosen.map((card) => card.unit), marking(chosen.flatMap(({ element }) => [element, element])), firsts)
  }
  const tools = el(".bar", {}, iconButton("play_arrow", "Play the ticked units", playTicked), withIpa(group))

  const visible = new IntersectionObserver(
    (entries) => {
      const seen = entries.filter((entry) => entry.isIntersecting).map((entry) => entry.target.card)
      seen.forEach(paint)
      clips.want(seen.map((card) => card.unit))
    },
    { root: scroller, rootMargin: "150px" },
  )
  function paint({ canvas, number }) {
    const { width, height } = canvas
    canvas.getContext("2d").drawImage(sheet, number * width, 0, width, height, 0, 0, width, height)
  }

  function make(unit, { width, height }) {
    const card = { unit, name: "", note: "", canvas: el("canvas", { width, height }) }
    card.box = el("input", { type: "checkbox", onclick: (event) => (event.stopPropagation(), toggle(card, event)) })
    card.element = clickable(".card", "", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return toggle(card, event)
      clips.play([unit], marking([card.element]))
      ask("choose", unit)
    })
    card.element.card = card
    card.element.dataset.unit = unit
    return card
  }
  function write(card) {
    const phones = card.phones.slice(0, 2).map(([phone, share]) => `${phone} ${percent(share)}`)
    const spread = card.spread != null && el(".spread", {}, el("i", { style: `width: ${100 * card.spread}%` }))
    card.box.ariaLabel = `Tick unit ${card.label}`
    card.element.title = [
      `${percent(card.share)} of the frames, ${milliseconds(card.seconds)} on average`,
      spread && `Spread over speakers: ${percent(card.spread)} (the bar); most of all ${card.speaker}`,
      card.note,
    ].filter(Boolean).join("\n")
    fill(
      card.element,
      el(".bar", {}, swatch(card.colour), el("b.cut", {}, card.name || card.label), el("small.grow", {}, card.name && card.label), card.note && icon("notes"), card.box),
      el(".portrait", {}, card.canvas, card.mark && el("small.mark", {}, card.mark)),
      el(".bar", {}, el("small.grow.cut", {}, `${percent(card.share)} · ${milliseconds(card.seconds)}`), spread),
      phones.length > 0 && el("small.cut.phones", {}, phones.join(", ")),
    )
  }

  function toggle(card, { shiftKey }) {
    const ends = [card, shiftKey && shown.includes(lastTicked) ? lastTicked : card].map((each) => shown.indexOf(each))
    tick(shown.slice(Math.min(...ends), Math.max(...ends) + 1), !ticked.has(card.unit))
    lastTicked = card
  }
  function tick(some, on) {
    for (const card of some) {
      on ? ticked.add(card.unit) : ticked.delete(card.unit)
      card.element.classList.toggle("ticked", (card.box.checked = on))
    }
    const units = [...ticked]
    tools.hidden = !units.length
    tickAll.checked = units.length > 0
    if (!units.length) group.show("", (name) => (ask("name", serial, [...ticked], name), tick([...cards.values()], false)))
    const all = shown.length == cards.size ? `${cards.size} units` : `${shown.length} of ${cards.size} units`
    fill(count, units.length ? `${units.length} ticked` : `${all}. Tick some to name them together.`)
  }
  function arrange() {
    const [key, words] = [SORTS[sort.value][1], folded(query.value).split(/[\s,]+/).filter(Boolean)]
    shown = [...cards.values()].filter((card) => FILTERS[filter.value][1](card) && matches(card, words))
    // Units that were found by a phone stand by how purely they are that phone.
    const purity = (card) => (words.includes(folded(card.phones[0]?.[0] ?? "")) ? card.phones[0][1] : 0)
    shown.sort((a, b) => purity(b) - purity(a) || (key(a) < key(b) ? -1 : key(a) > key(b) ? 1 : a.place - b.place))
    fill(grid, shown.length ? shown.map((card) => card.element) : emptyState({ words: "No unit fits. Clear the search, or choose All units." }))
    scroller.scrollTop = 0
    tick([], true)
  }
  function annotate() {
    const { serial: of, notes = [] } = model.notes
    const known = new Map(of == serial ? notes.map(([unit, ...rest]) => [unit, rest]) : [])
    for (const card of cards.values()) {
      const [name, note] = known.get(card.unit) ?? ["", ""]
      if (name != card.name || note != card.note) write(Object.assign(card, { name, note }))
    }
  }
  function mark() {
    for (const card of cards.values()) card.element.classList.toggle("chosen", card.unit == model.chosen)
    const element = cards.get(model.chosen)?.element
    if (element && !scroller.matches(":hover")) element.scrollIntoView({ block: "nearest" })
  }

  const top = el(".bar", {}, query, sort, filter)
  const bottom = el(".bar.footer", {}, tickAll, count, tools)
  follow(model, "content", (content) => {
    const isNew = content.serial != serial
    serial = content.serial
    top.hidden = bottom.hidden = !content.cards
    visible.disconnect()
    if (isNew) (cards = new Map()), ticked.clear(), clips.clear()
    if (!content.cards) return fill(grid, content.words && emptyState(content))
    query.placeholder = content.aligned ? "Name, note or phones: m n" : "Name, note or number"
    sheet = picture(content.sheet)
    // Better figures for the same units leave every card where it is.
    content.cards.forEach((given, number) => {
      const card = cards.get(given.unit) ?? make(given.unit, { width: sheet.width / content.cards.length, height: sheet.height })
      cards.set(given.unit, Object.assign(card, given, { number }))
      write(card)
      visible.observe(card.element)
    })
    annotate()
    if (isNew) arrange(), requestAnimationFrame(mark)
  })
  model.on("notes", annotate)
  model.on("chosen", mark)
  return el(".piece", {}, top, scroller, bottom)
}
