// What every piece is built from. piece.py joins this to a piece's own scripts.

/** Make an element, as in el("button.wide", { onclick }, "Play"). Strings stay text. */
function el(kind, properties = {}, ...children) {
  const [tag, ...classes] = kind.split(".")
  const made = Object.assign(document.createElement(tag || "div"), properties)
  if (classes.length) made.classList.add(...classes)
  return fill(made, ...children)
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter((child) => child || child === 0))
  return element
}

const icon = (name) => el("span.icon", { ariaHidden: "true" }, name)
const button = (label, onclick, properties = {}) => el("button", { onclick, ...properties }, label)
const iconButton = (name, title, onclick) =>
  el("button.bare", { title, ariaLabel: title, onclick }, icon(name))
const percent = (share) => `${(100 * share).toFixed(share < 0.095 ? (share < 0.00095 ? 2 : 1) : 0)}%`
const milliseconds = (seconds) => `${Math.round(1000 * seconds).toLocaleString("en")} ms`
const clamp = (value, low, high) => Math.max(low, Math.min(value, high))
const asker = (model) => (act, ...values) => model.send_msg({ act, with: values })
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`)
const swatch = (background) => el("i.swatch", { style: `background: ${background}` })

/** Write a time as 2.5, 1:02.5 or 1:00:02.5. */
function clock(seconds, decimals) {
  const rounded = Number(seconds.toFixed(decimals))
  if (rounded < 60) return rounded.toFixed(decimals)
  const minutes = Math.floor(rounded / 60)
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0")
  if (minutes < 60) return `${minutes}:${rest}`
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${rest}`
}

/** Make something that a click, or Enter, acts on. */
function clickable(kind, title, onclick, ...children) {
  const onkeydown = (event) => event.key == "Enter" && event.target == made && onclick(event)
  const made = el(kind, { title, onclick, onkeydown, tabIndex: 0 }, ...children)
  return made
}

/** Make a few buttons, of which one is down. `options` maps each value to [label, help]. */
function toggles(options, chosen) {
  const buttons = Object.entries(options).map(([value, [label, title]]) =>
    button(label, () => (group.set(value), chosen(value)), { value, title }),
  )
  const group = el(".toggles", { role: "group" }, buttons)
  group.set = (value) => {
    group.value = value
    for (const each of buttons) each.ariaPressed = String(each.value == value)
  }
  group.set(buttons[0].value)
  return group
}

function choice(ariaLabel, labels, onchange) {
  const options = Object.entries(labels).map(([value, label]) => el("option", { value }, label))
  const made = el("select", { ariaLabel, title: ariaLabel }, options)
  let pointed = false
  made.onpointerdown = () => (pointed = true)
  made.onblur = () => (pointed = false)
  made.onchange = () => (pointed && made.blur(), onchange()) // or it would take the page's keys
  return made
}

/** Draw shades from 0 to 255, as `pictured` in piece.py sends them, in ink on paper. */
function picture({ shades, width, height }) {
  const canvas = el("canvas", { width, height })
  const image = new ImageData(width, height)
  const pixels = new Uint32Array(image.data.buffer)
  picture.greys ??= Uint32Array.from({ length: 256 }, (_, shade) => {
    const ink = (shade / 255) ** 1.35
    const [r, g, b] = [14, 22, 34].map((darkest) => Math.round(255 - ink * (255 - darkest)))
    return (255 << 24) | (b << 16) | (g << 8) | r
  })
  for (let row = 0; row < height; row++) {
    const [from, to] = [row * width, (height - 1 - row) * width]
    for (let x = 0; x < width; x++) pixels[to + x] = picture.greys[shades[from + x]]
  }
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0)
  return canvas
}

/** Return a function that repaints a canvas at the next frame, in CSS pixels, while it shows. */
function painter(canvas, paint) {
  let waiting = false
  const repaint = () => {
    if (waiting) return
    waiting = true
    requestAnimationFrame(() => {
      waiting = false
      const [width, height] = [canvas.clientWidth, canvas.clientHeight]
      if (!width || !height) return
      canvas.width = Math.round(width * devicePixelRatio)
      canvas.height = Math.round(height * devicePixelRatio)
      const g = canvas.getContext("2d")
      g.scale(devicePixelRatio, devicePixelRatio)
      paint(g, width, height)
    })
  }
  new ResizeObserver(repaint).observe(canvas)
  return repaint
}

/** Act on keys while an element is on screen, unless they are meant for a control. */
function shortcuts(model, element, acts) {
  let tabbing = false
  const pointed = () => (tabbing = false)
  const pressed = (event) => {
    tabbing ||= event.key == "Tab"
    const target = event.composedPath()[0]
    const typing = target.closest?.("input:not([type=checkbox]), select, textarea, [role=listbox], [role=menu]")
    const taken = typing || (tabbing && !/^[a-z0-9+=-]$/i.test(event.key) && target.closest?.("button, input"))
    const act = acts[event.key.length == 1 ? event.key.toLowerCase() : event.key]
    if (!act || taken || event.ctrlKey || event.metaKey || event.altKey) return
    if (!element.checkVisibility({ visibilityProperty: true })) return
    event.preventDefault()
    event.stopPropagation()
    if (!tabbing && target.closest?.("button")) target.blur()
    act(event)
  }
  const leaving = new AbortController()
  const options = { capture: true, signal: leaving.signal }
  addEventListener("keydown", pressed, options)
  addEventListener("pointerdown", pointed, options)
  model.on("remove", () => leaving.abort())
}

/** Save text as a file. Without the byte-order mark, Excel garbles IPA in a table. */
function download({ name, text }) {
  const href = URL.createObjectURL(new Blob([name.endsWith(".csv") ? "\ufeff" : "", text]))
  el("a", { href, download: name }).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)
}

/** Call `show` now and whenever the parameter changes. */
function follow(model, name, show) {
  model.on(name, () => show(model[name]))
  show(model[name])
}

/** Say why there is nothing to show: { words } and, while work goes on, { fraction }. */
function emptyState({ words, fraction }) {
  const bar = fraction != null && el("progress", { value: fraction, ariaLabel: words })
  return el(".empty", {}, el("p", {}, words), bar)
}
