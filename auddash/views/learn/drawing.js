// What the figures draw with. page.py joins this file, the figures and stage.js into one module.
// A figure is SVG text in a box of WIDTH × HEIGHT, in light colours, which the dark theme turns over.

const WIDTH = 900, HEIGHT = 500
const FIGURES = {}
const LOOK = {}

const escaped = (words) => String(words).replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`)
const short = (value) => (typeof value == "number" ? +value.toFixed(2) : escaped(value))
const joined = (...parts) => parts.flat(Infinity).filter(Boolean).join("")
const count = (length) => [...Array(length).keys()]
const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number == 1 ? "" : "s"}`
const unitColour = (number) => LOOK.units[1 + (number % (LOOK.units.length - 1))]

function tag(name, attributes, ...inner) {
  const written = Object.entries(attributes).filter(([, value]) => value != null)
  return `<${name}${written.map(([key, value]) => ` ${key}="${short(value)}"`).join("")}>${joined(inner)}</${name}>`
}

const rect = (x, y, width, height, fill, more = {}) =>
  tag("rect", { x, y, width: Math.max(width, 0), height: Math.max(height, 0), fill, ...more })
const dot = (cx, cy, r, fill, more = {}) => tag("circle", { cx, cy, r, fill, ...more })
const line = (points, stroke, width = 1, more = {}) =>
  tag("polyline", {
    points: points.flat().map(short).join(" "),
    fill: "none", stroke, "stroke-width": width, "stroke-linejoin": "round", ...more,
  })
const DASHED = { "stroke-dasharray": "6 5" }

function text(x, y, words, { anchor = "start", size = 16, fill = LOOK.muted, bold, ...more } = {}) {
  const look = { "text-anchor": anchor, "font-size": size, "font-weight": bold ? 700 : null, fill }
  return tag("text", { x, y, ...look, "pointer-events": "none", ...more }, escaped(words))
}
const centred = (x, y, words, more) => text(x, y, words, { anchor: "middle", ...more })
const flush = (x, y, words, more) => text(x, y, words, { anchor: "end", ...more })
const heading = (x, y, words, more) => text(x, y, words, { size: 17, fill: LOOK.ink, bold: true, ...more })
const upright = (x, y, words) => centred(x, y, words, { transform: `rotate(-90 ${x} ${y})` })

/** A map from one range to another, which is linear after `bend`. */
function scale([low, high], [first, last], bend = (value) => value) {
  const map = (value) => first + ((last - first) * (bend(value) - bend(low))) / (bend(high) - bend(low))
  return Object.assign(map, { first, last })
}

function roundTicks(top, most = 4) {
  const power = 10 ** Math.floor(Math.log10(top / most))
  const step = [1, 2, 5, 10].map((each) => each * power).find((each) => top / each <= most)
  return count(Math.floor(top / step + 1e-9) + 1).map((each) => +(each * step).toPrecision(6))
}

const signed = (value) => value.toLocaleString("en").replace("-", "−")

function axisBelow(x, y, ticks, label, name = signed) {
  return [
    line([[x.first, y], [x.last, y]], LOOK.muted),
    ticks.map((tick) => [line([[x(tick), y], [x(tick), y + 4]], LOOK.muted), centred(x(tick), y + 20, name(tick))]),
    label && centred((x.first + x.last) / 2, y + 41, label),
  ]
}

const gridLines = (x, y, ticks, name = signed) =>
  ticks.map((tick) => [line([[x.first, y(tick)], [x.last, y(tick)]], LOOK.rule), flush(x.first - 7, y(tick) + 5, name(tick))])

/** The ellipse at two standard deviations. It holds 86% of a Gaussian. */
function ellipse([first, second, mean], x, y, stroke, more = {}) {
  const points = count(81).map((step) => {
    const cos = 2 * Math.cos((step * Math.PI) / 40), sin = 2 * Math.sin((step * Math.PI) / 40)
    return [x, y].map((place, axis) => place(mean[axis] + cos * first[axis] + sin * second[axis]))
  })
  return line(points, stroke, 2.2, { fill: stroke, "fill-opacity": 0.08, "pointer-events": "none", ...more })
}

/** A square field, and what is drawn on it, cut off at its edges. */
const field = (side, more, ...inner) => [
  tag("clipPath", { id: "field" }, rect(0, 0, side, side, "none", { rx: 8 })),
  rect(0, 0, side, side, LOOK.ground, { rx: 8, "fill-opacity": 0.6, ...more }),
  tag("g", { "clip-path": "url(#field)" }, inner),
]

const channels = (colour) => [1, 3, 5].map((place) => parseInt(colour.slice(place, place + 2), 16))
const PALETTES = {
  ink: (shade) => [...channels(LOOK.ink), shade],
  accent: (shade) => [...channels(LOOK.accent), shade],
  signed: (shade) => [...channels(shade < 128 ? LOOK.accent : LOOK.warm), Math.abs(2 * shade - 255)],
}

function image({ rows, columns, shades }, x, y, width, height, palette = "ink") {
  const canvas = Object.assign(document.createElement("canvas"), { width: columns, height: rows })
  const pixels = new ImageData(columns, rows), bytes = atob(shades), colours = count(256).map(PALETTES[palette])
  for (let place = 0; place < bytes.length; place++) {
    const row = rows - 1 - Math.floor(place / columns)
    pixels.data.set(colours[bytes.charCodeAt(place)], 4 * (row * columns + (place % columns)))
  }
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(pixels, 0, 0)
  const look = { preserveAspectRatio: "none", class: palette == "ink" ? null : "crisp" }
  return [
    tag("image", { x, y, width, height, href: canvas.toDataURL(), ...look }),
    rect(x, y, width, height, "none", { stroke: LOOK.rule }),
  ]
}

/** An area that plays the scene's clip of this number. */
const playing = (clip, x, y, width, height) =>
  rect(x, y, width, height, "transparent", { "data-play": clip, class: "hover", rx: 3 })
