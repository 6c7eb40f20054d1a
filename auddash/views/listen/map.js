// Segments as points, near each other where they sound alike.

const [MARGIN, REACH, FETCHED_AHEAD] = [8, 12, 8]

export function render({ model }) {
  const [ask, clips] = [asker(model), new Clips(model)]
  let [map, clicked, view, drag] = [null, -1, null, null]

  const by = toggles({ unit: ["Unit", "Colour by unit"], phone: ["Phone", "Colour by phone"], speaker: ["Speaker", "Colour by speaker"] }, () => show())
  const canvas = el("canvas.map", { role: "img", ariaLabel: "A map of segments" })
  const [tip, key] = [el(".tip", { hidden: true }), el(".line.key")]
  const whole = () => ((view = { scale: 1, x: 0, y: 0 }), repaint())
  const top = el(".bar", {}, el("span.quiet", {}, "Colour by"), by, el(".grow"), iconButton("zoom_out_map", "Show the whole map", whole))
  const sheet = el(".grow.sheet", {}, canvas, tip)
  const caption = el("small", {}, "Near points sound alike; the axes have no meaning. Click to hear, wheel to zoom.")
  const empty = el(".stack.grow")

  const size = { width: 1, height: 1 }
  const place = (x, y) => [
    view.x + view.scale * (MARGIN + x * (size.width - 2 * MARGIN)),
    view.y + view.scale * (MARGIN + y * (size.height - 2 * MARGIN)),
  ]
  const where = (point) => place(map.x[point], map.y[point])
  canvas.where = where // for tests
  const repaint = painter(canvas, (g, width, height) => {
    Object.assign(size, { width, height })
    if (!map) return
    const { of, colours, names } = map[by.value]
    const radius = Math.min(5, (Math.sqrt(width * height) / 190) * Math.sqrt(view.scale))
    const dot = (point, extra) => (g.beginPath(), g.arc(...where(point), radius + extra, 0, 2 * Math.PI))
    g.globalAlpha = 0.75
    of.forEach((group, point) => ((g.fillStyle = colours[group]), dot(point, 0), g.fill()))
    g.globalAlpha = 1
    g.strokeStyle = colour("ink")
    map.unit.of.forEach((group, point) => map.unit.ids[group] == model.chosen && (dot(point, 0.5), g.stroke()))
    if (by.value != "speaker") name(g, map[by.value].centres, names)
    Object.assign(g, { strokeStyle: colour("warm"), lineWidth: 2.5 })
    if (clicked >= 0) dot(clicked, 4), g.stroke()
  })
  /** Name as many groups as have room, the largest first. */
  function name(g, centres, names) {
    Object.assign(g, { font: `600 12px ${colour("font")}`, textAlign: "center", textBaseline: "middle", lineWidth: 3, lineJoin: "round", strokeStyle: "white", fillStyle: colour("ink") })
    const taken = []
    centres.forEach((point, group) => {
      const [x, y] = where(point)
      if (taken.some(([otherX, otherY]) => Math.abs(otherX - x) < 44 && Math.abs(otherY - y) < 28)) return
      taken.push([x, y])
      for (const draw of ["strokeText", "fillText"]) g[draw](names[group].slice(0, 8), clamp(x, 12, x + 12), y)
    })
  }
  function near({ offsetX, offsetY }) {
    const distances = Array.from(map.x, (_, point) => [Math.hypot(where(point)[0] - offsetX, where(point)[1] - offsetY), point])
    return distances.filter(([distance]) => distance < REACH).sort((a, b) => a[0] - b[0]).map(([, point]) => point)
  }

  canvas.onpointerdown = (event) => (canvas.setPointerCapture(event.pointerId), (drag = { x: event.offsetX, y: event.offsetY, from: { ...view } }))
  canvas.onpointermove = (event) => {
    if (drag && (drag.far ||= Math.hypot(event.offsetX - drag.x, event.offsetY - drag.y) > 4)) {
      Object.assign(view, { x: drag.from.x + event.offsetX - drag.x, y: drag.from.y + event.offsetY - drag.y })
      return repaint()
    }
    const points = near(event)
    tip.hidden = !points.length
    canvas.style.cursor = points.length ? "pointer" : "grab"
    if (!points.length) return
    clips.want(points.slice(0, FETCHED_AHEAD))
    const says = (grouping) => map[grouping]?.names[map[grouping].of[points[0]]]
    fill(tip, [`Unit ${says("unit")}`, says("phone") && `phone ${says("phone")}`, says("speaker")].filter(Boolean).join(" · "))
    Object.assign(tip.style, { left: `${Math.min(event.offsetX + 10, size.width - tip.offsetWidth)}px`, top: `${Math.max(0, event.offsetY - 30)}px` })
  }
  canvas.onpointerup = (event) => {
    const [point] = drag && !drag.far ? near(event) : []
    drag = null
    if (point == null) return
    clicked = point
    clips.play([point])
    ask("visit", point)
    repaint()
  }
  canvas.onpointerleave = () => (tip.hidden = true)
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault()
    const factor = clamp(view.scale * Math.exp(-event.deltaY / (event.deltaMode ? 25 : 400)), 1, 20) / view.scale
    view = { scale: view.scale * factor, x: event.offsetX + (view.x - event.offsetX) * factor, y: event.offsetY + (view.y - event.offsetY) * factor }
    view.scale == 1 ? whole() : repaint()
  }, { passive: false })

  function show() {
    const { names, colours } = map.speaker
    key.hidden = by.value != "speaker"
    fill(key, names.slice(0, 10).map((name, group) => el("span.share", {}, swatch(colours[group]), el("span.cut", {}, name))), names.length > 10 && "…")
    repaint()
  }
  follow(model, "content", (content) => {
    if (content.serial != map?.serial) clips.clear(), (clicked = -1), whole()
    map = content.x ? content : null
    top.hidden = sheet.hidden = caption.hidden = key.hidden = !map
    empty.hidden = Boolean(map)
    if (!map) return fill(empty, content.words && emptyState(content))
    by.children[1].disabled = !map.phone
    show()
  })
  model.on("chosen", repaint)
  return el(".piece", {}, top, sheet, key, caption, empty)
}
