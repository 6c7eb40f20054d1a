// One chart of a study, as `Chart` in engine/studies/results.py describes it.

const BARS_FILL = 0.76
const LONGEST_NAME = 26

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag)
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value)
  return fill(made, ...children)
}

const words = (text, x, y, anchor, more = {}) => shape("text", { x, y, "text-anchor": anchor, ...more }, text)
const shortened = (name) => (name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name)
const rounded = (value) => String(Number(value.toFixed(Math.abs(value) < 100 ? 1 : 0)))

/** Return round numbers within a range, each with its name, for an axis of so many pixels. */
function roundTicks([low, high], pixels, apart) {
  const least = (high - low) / clamp(pixels / apart, 2, 8)
  const power = 10 ** Math.floor(Math.log10(least))
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= least)
  const first = Math.ceil(low / step)
  const values = Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step)
  return values.map((value) => [value, String(Number(value.toPrecision(10))).replace("-", "−")])
}

function tip({ name, places, values }, index, chart) {
  const [mean, low, high] = values[index].map(rounded)
  const place = chart.ticks.find(([at]) => at == places[index])?.[1]
  return shape("title", {}, `${name}${place ? `, ${place}` : ""}: ${mean}${low == high ? "" : ` (${low} to ${high})`}`)
}

function bars(series, chart, at, value, rowHeight) {
  const all = chart.series.filter((each) => each.style == "bars")
  const thickness = Math.min((BARS_FILL * rowHeight) / all.length, 26)
  return series.values.flatMap(([mean, low, high], index) => {
    const y = at(series.places[index]) + (all.indexOf(series) - (all.length - 1) / 2) * thickness
    const box = { x: value(0), y: y - 0.45 * thickness, width: value(mean) - value(0), height: 0.9 * thickness }
    return [
      shape("rect", { ...box, fill: series.colour, class: "mark" }, tip(series, index, chart)),
      shape("path", { d: `M${value(low)},${y}H${value(high)}`, class: "range" }),
      words(rounded(mean), value(high) + 4, y + 4, "start", { class: "figure" }),
    ]
  })
}

function line(series, chart, at, value) {
  const { places, values, colour, style } = series
  const trail = (end) => places.map((place, index) => `${at(place)},${value(values[index][end])}`)
  if (style == "star") {
    const spot = { transform: `translate(${trail(0)})`, class: "mark star" }
    return [shape("path", { d: `M${trail(1)}L${trail(2)}`, class: "range" }), shape("path", { d: "M0,-8L2.4,-2.9 7.6,-2.5 3.6,1.3 4.7,6.5 0,3.8 -4.7,6.5 -3.6,1.3 -7.6,-2.5 -2.4,-2.9Z", ...spot }, tip(series, 0, chart))]
  }
  const dot = (place, index) => shape("circle", { cx: at(place), cy: value(values[index][0]), r: 3.5, fill: colour, class: "mark" }, tip(series, index, chart))
  return [
    shape("polygon", { points: [...trail(1), ...trail(2).reverse()].join(" "), fill: colour, opacity: 0.18 }),
    shape("polyline", { points: trail(0).join(" "), fill: "none", stroke: colour, "stroke-width": 1.7 }),
    ...(style == "dots" ? places.map(dot) : []),
  ]
}

function drawing(chart, width, height) {
  const { has_bars: lying, place_range: places, value_range: values } = chart
  const longest = Math.max(...chart.ticks.map(([, name]) => shortened(name).length))
  const [left, right, top, bottom] = [lying ? Math.min(6 * longest + 12, width / 2) : 50, width - 14, 5, height - 31]
  const scale = ([low, high], from, to) => (number) => from + ((number - low) / (high - low)) * (to - from)
  const at = lying ? scale(places, top, bottom) : scale(places, left, right)
  const value = lying ? scale(values, left, right) : scale(values, bottom, top)
  const drawn = chart.series.filter((series) => series.places.length)
  const valueTicks = drawn.length ? roundTicks(values, lying ? right - left : bottom - top, lying ? 50 : 26) : []
  const placeTicks = chart.ticks.length || !drawn.length ? chart.ticks : roundTicks(places, right - left, 45)
  const [across, up] = lying ? [valueTicks, placeTicks] : [placeTicks, valueTicks]
  const [x, y] = lying ? [value, at] : [at, value]
  const marks = drawn.toSorted((a, b) => (b.style == "level") - (a.style == "level")).flatMap((series) => {
    if (series.style == "bars") return bars(series, chart, at, value, at(1) - at(0))
    if (series.style != "level") return line(series, chart, at, value)
    const level = { d: `M${value(series.values[0][0])},${top}V${bottom}`, stroke: series.colour, "stroke-dasharray": "4 3" }
    return shape("path", level)
  })
  const frame = { x: left, y: top, width: width - left, height: bottom - top }
  return [
    ...valueTicks.map(([tick]) => shape("path", { d: lying ? `M${x(tick)},${top}V${bottom}` : `M${left},${y(tick)}H${right}`, class: "grid" })),
    shape("path", { d: `M${left},${top}V${bottom}H${right}`, class: "axis" }),
    ...across.map(([tick, name]) => words(name, x(tick), bottom + 13, "middle")),
    ...up.map(([tick, name]) => fill(words("", left - 5, y(tick) + 4, "end"), shortened(name), shape("title", {}, name))),
    words(lying ? chart.value_label : chart.place_label, (left + right) / 2, height - 4, "middle"),
    !lying && words(chart.value_label, -(top + bottom) / 2, 10, "middle", { transform: "rotate(-90)" }),
    shape("svg", { ...frame, viewBox: Object.values(frame).join(" ") }, marks),
  ]
}

/** Make a chart that fills its box. `show` gives it figures. */
function chartBox() {
  const [heading, legend, area] = [el("h3.cut"), el(".legend"), shape("svg", { role: "img" })]
  const holder = el(".grow.area", {}, area)
  const box = el(".chart", {}, heading, legend, holder)
  let chart = null
  const draw = () => chart && holder.clientHeight > 40 && holder.clientWidth > 90 && fill(area, drawing(chart, holder.clientWidth, holder.clientHeight))
  new ResizeObserver(draw).observe(holder)
  const key = ({ style, colour, name }) => el("span", {}, style == "star" ? el("b", {}, "★") : style == "level" ? el("i.dashes") : swatch(colour), name)
  box.show = (latest) => {
    chart = latest
    heading.textContent = area.ariaLabel = chart.title
    fill(legend, chart.has_legend ? chart.series.map(key) : [])
    draw()
  }
  return box
}
