// Where the lanes are stacked, zoomed, pointed at and dragged over.

const [GUTTER, LANE_GAP, LEAST_PER_WEIGHT, DRAG_PIXELS] = [68, 3, 13, 4]
const SHORTEST_VIEW = 0.02

class Stage {
  lanes = []
  view = [0, 1]
  span = null
  /** The recording's length, and the longest view of it. */
  limits = [1, 1]
  pointedAt = false
  #drag = null

  /** `on` has: clicked(lane, seconds, found), selected(span), moved(), left(). */
  constructor(on) {
    this.on = on
    this.canvas = el("canvas.lanes", { role: "img", ariaLabel: "The utterance on a time axis" })
    this.cursor = el(".cursor", { hidden: true })
    this.hairline = el(".hairline", { hidden: true })
    this.tip = el(".tip", { hidden: true })
    this.sheet = el(".sheet", {}, this.canvas, this.hairline, this.cursor, this.tip)
    this.element = el(".grow.scroll", {}, this.sheet)
    this.canvas.stage = this // for tests, which ask where things are
    this.repaint = painter(this.canvas, (g, width, height) => this.#paint(g, width, height))
    this.canvas.onpointerdown = (event) => this.#press(event)
    this.canvas.onpointermove = (event) => this.#move(event)
    this.canvas.onpointerup = (event) => this.#release(event)
    this.canvas.onpointerleave = () => {
      this.tip.hidden = this.hairline.hidden = true
      this.pointedAt = false
      on.left()
    }
    this.canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false })
  }

  show(lanes) {
    this.lanes = lanes
    const least = lanes.reduce((sum, lane) => sum + LANE_GAP + (lane.height ?? lane.weight * LEAST_PER_WEIGHT), 0)
    this.sheet.style.minHeight = `${least}px`
    this.repaint()
  }

  get width() {
    return Math.max(1, this.canvas.clientWidth - GUTTER)
  }

  x = (seconds) => GUTTER + ((seconds - this.view[0]) / (this.view[1] - this.view[0])) * this.width
  seconds = (x) => this.view[0] + clamp((x - GUTTER) / this.width, 0, 1) * (this.view[1] - this.view[0])

  /** Show so many seconds from a start, or as near to that as may be. */
  look(start, length) {
    length = clamp(length, SHORTEST_VIEW, Math.min(...this.limits))
    start = clamp(start, 0, this.limits[0] - length)
    this.view = [start, start + length]
    this.repaint()
    this.on.moved()
  }

  zoom(factor, about) {
    const [start, end] = this.view
    about ??= this.span && this.span[1] > start && this.span[0] < end ? (this.span[0] + this.span[1]) / 2 : (start + end) / 2
    const length = clamp((end - start) * factor, SHORTEST_VIEW, Math.min(...this.limits))
    this.look(about - ((about - start) * length) / (end - start), length)
  }

  /** Put the play cursor at a time, or with none take it away. */
  point(seconds) {
    this.cursor.hidden = seconds == null || seconds < this.view[0] || seconds > this.view[1]
    if (!this.cursor.hidden) this.cursor.style.transform = `translateX(${this.x(seconds)}px)`
  }

  #paint(g, width, height) {
    const sum = (of) => this.lanes.reduce((total, lane) => total + (of(lane) ?? 0), 0)
    const spare = height - sum((lane) => lane.height) - LANE_GAP * (this.lanes.length - 1)
    const [start, end] = this.view
    const across = width - GUTTER
    const x = (seconds) => GUTTER + ((seconds - start) / (end - start)) * across
    let top = 0
    g.textBaseline = "middle"
    for (const lane of this.lanes) {
      const own = lane.height ?? Math.floor((spare * lane.weight) / sum((each) => each.weight))
      lane.box = { left: GUTTER, top, width: across, height: own, start, end, x }
      g.save()
      g.beginPath()
      g.rect(GUTTER, top, across, own)
      g.clip()
      lane.paint(g, lane.box)
      g.restore()
      this.#label(g, lane)
      top += own + LANE_GAP
    }
    if (this.span) this.#paintSpan(g, x, width)
  }

  #label(g, { name, label = name, ticks, box }) {
    g.font = font(11)
    g.fillStyle = colour("muted")
    g.textAlign = "right"
    for (const [words, place] of ticks?.(box) ?? [])
      g.fillText(words, GUTTER - 5, box.top + clamp(place * box.height, 5, box.height - 5))
    const right = GUTTER - (ticks ? 18 : 5)
    const lines = label.split("\n").slice(0, Math.max(1, box.height / 13))
    lines.forEach((line, index) =>
      g.fillText(fitted(g, line, right), right, box.top + box.height / 2 + 1 + 13 * (index - (lines.length - 1) / 2)),
    )
  }

  #paintSpan(g, x, width) {
    const lanes = this.lanes.filter((lane) => lane.moves != "anywhere")
    const [top, bottom] = [lanes[0].box.top, lanes.at(-1).box.top + (lanes.at(-1).moves ? 0 : lanes.at(-1).box.height)]
    const [left, right] = this.span.map((seconds) => clamp(x(seconds), GUTTER, width))
    if (left == right) return
    g.fillStyle = colour("warm")
    g.globalAlpha = 0.13
    g.fillRect(left, top, right - left, bottom - top)
    g.globalAlpha = 0.8
    for (const side of [left, right]) g.fillRect(side - 0.5, top, 1, bottom - top)
  }

  #under({ offsetX, offsetY }) {
    const lane = this.lanes.find(({ box }) => box && offsetY < box.top + box.height + LANE_GAP)
    const seconds = this.seconds(offsetX)
    if (!lane || offsetX < GUTTER) return {}
    return { lane, seconds, found: lane.at(seconds, offsetY, lane.box) }
  }

  #press(event) {
    const { lane, seconds } = this.#under(event)
    if (event.button != 0 || !lane) return
    this.canvas.setPointerCapture(event.pointerId)
    this.#drag = { lane, seconds, x: event.offsetX, far: lane.moves == "anywhere" }
    this.#move(event)
  }

  #move(event) {
    const [drag, length] = [this.#drag, this.view[1] - this.view[0]]
    const inWhole = ((event.offsetX - GUTTER) / this.width) * this.limits[0]
    this.pointedAt = true
    if (drag && (drag.far ||= Math.abs(event.offsetX - drag.x) > DRAG_PIXELS)) {
      if (drag.lane.moves == "anywhere") this.look(inWhole - length / 2, length)
      else if (drag.lane.moves) this.look(drag.seconds - ((event.offsetX - GUTTER) / this.width) * length, length)
      else this.span = [drag.seconds, this.seconds(event.offsetX)].sort((a, b) => a - b)
      this.repaint()
    }
    const { lane, seconds, found } = this.#under(event)
    this.tip.hidden = this.hairline.hidden = !lane
    if (!lane) return
    const { moves } = lane
    const time = moves == "anywhere" ? clock(inWhole, 0) : `${clock(seconds, 3)}${seconds < 60 ? " s" : ""}`
    const selected = drag?.far && !moves && this.span && `${milliseconds(this.span[1] - this.span[0])} selected`
    fill(this.tip, [time, selected || found.words].filter(Boolean).join(" · "))
    this.canvas.style.cursor = moves ? "grab" : found.span || found.unit != null ? "pointer" : "crosshair"
    this.hairline.style.transform = `translateX(${event.offsetX}px)`
    const left = Math.min(event.offsetX + 10, this.canvas.clientWidth - this.tip.offsetWidth)
    const above = event.offsetY - this.tip.offsetHeight - 8
    Object.assign(this.tip.style, { left: `${left}px`, top: `${above < 0 ? event.offsetY + 16 : above}px` })
  }

  #release(event) {
    const drag = this.#drag
    this.#drag = null
    if (!drag || drag.lane.moves) return
    if (drag.far) return this.on.selected(this.span)
    const { lane, seconds, found } = this.#under(event)
    if (lane) this.on.clicked(lane, seconds, found)
  }

  #wheel(event) {
    const overflows = this.element.scrollHeight > this.element.clientHeight
    if (event.offsetX < GUTTER || (overflows && this.#under(event).lane?.beside)) return // the tiers scroll
    event.preventDefault()
    const pixels = event.deltaMode ? 16 : 1
    const length = this.view[1] - this.view[0]
    const sideways = event.shiftKey ? event.deltaX || event.deltaY : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX
    if (sideways) this.look(this.view[0] + (pixels * sideways * length) / this.width, length)
    else this.zoom(Math.exp((pixels * event.deltaY) / (event.ctrlKey ? 100 : 400)), this.seconds(event.offsetX))
  }
}
