// The timeline's lanes. Each has a name, a fixed height or a weight, `paint` and `at`.
// `paint(g, box)` gets { left, top, width, height, start, end, x(seconds) }.
// `at(seconds, y, box)` says what lies there: { words, span, unit }, each optional.

const NYQUIST_KHZ = RATE / 2000
const TIER_HEIGHT = 20
const font = (pixels) => `${pixels}px ${colour("font")}`

function waveformLane(scene) {
  const samples = scene.sound
  const peak = Math.max(scene.clips.peaks[0] ?? 0, 1e-4)
  const paint = (g, box) => {
    g.fillStyle = colour("speech")
    scene.speech?.starts.forEach((start, index) =>
      g.fillRect(box.x(start), box.top, box.x(scene.speech.ends[index]) - box.x(start), box.height),
    )
    const [middle, scale] = [box.top + box.height / 2, (0.48 * box.height) / peak]
    const [first, step] = [(box.start - scene.start) * RATE, ((box.end - box.start) * RATE) / box.width]
    g.fillStyle = g.strokeStyle = colour("ink")
    g.beginPath()
    if (step < 3) {
      for (let index = Math.max(0, Math.floor(first)); index <= first + step * box.width + 1; index++)
        g.lineTo(box.left + (index - first) / step, middle - scale * samples[index])
      return g.stroke()
    }
    for (let column = 0; column < box.width; column++) {
      let [low, high] = [Infinity, -Infinity]
      const stop = Math.min(first + step * (column + 1) + 1, samples.length)
      for (let index = Math.max(0, Math.floor(first + step * column)); index < stop; index++) {
        if (samples[index] < low) low = samples[index]
        if (samples[index] > high) high = samples[index]
      }
      if (low <= high) g.rect(box.left + column, middle - scale * high - 0.3, 1, scale * (high - low) + 0.6)
    }
    g.fill()
  }
  return { name: "waveform", label: scene.speech && "waveform;\ngreen is\nspeech", weight: 1.5, paint, at: () => ({}) }
}

/** Each of `pictures` is { start, end, canvas }. Later ones are drawn over earlier ones. */
function spectrogramLane(name, pictures) {
  const paint = (g, box) => {
    g.imageSmoothingQuality = "medium"
    for (const { start, end, canvas } of pictures)
      g.drawImage(canvas, box.x(start), box.top, box.x(end) - box.x(start), box.height)
  }
  const ticks = (box) =>
    (box.height > 70 ? [0, 2, 4, 6, 8] : [0, 8]).map((kHz) => [kHz, 1 - kHz / NYQUIST_KHZ])
  const at = (_, y, box) => ({ words: `${(NYQUIST_KHZ * (1 - (y - box.top) / box.height)).toFixed(1)} kHz` })
  return { name, label: name == "rebuilt" ? "rebuilt" : "kHz", weight: 4, paint, ticks, at }
}

/** Rows stand by likeness, the same in every utterance, or in the order of their first use. */
function posteriorgramLane({ posteriors, legend }, byLikeness, chosen) {
  const { times, units, values, seconds, rows } = posteriors
  const placed = new Map()
  if (byLikeness && rows) legend.ids.forEach((_, unit) => placed.set(unit, rows[unit]))
  else {
    const place = (unit) => placed.has(unit) || placed.set(unit, placed.size)
    units.forEach((unit, index) => values[index] > 0.5 && place(unit))
    units.forEach(place)
  }
  const count = byLikeness && rows ? posteriors.count : Math.max(placed.size, 1)
  const thickness = (box) => clamp((box.height - 4) / count, 3, 14)
  const y = (unit, box) =>
    box.top + box.height - 2 - thickness(box) - (placed.get(unit) / Math.max(count - 1, 1)) * (box.height - 4 - thickness(box))
  const paint = (g, box) => {
    g.fillStyle = colour("faint")
    g.fillRect(box.left, box.top, box.width, box.height)
    const own = legend.ids.indexOf(chosen)
    g.fillStyle = colour("warm")
    g.globalAlpha = 0.2
    if (placed.has(own)) g.fillRect(box.left, y(own, box) - 1, box.width, thickness(box) + 2)
    times.forEach((time, index) => {
      if (time + seconds < box.start || time > box.end) return
      const left = Math.round(box.x(time))
      g.fillStyle = legend.colours[units[index]]
      g.globalAlpha = values[index]
      g.fillRect(left, y(units[index], box), Math.max(1, Math.round(box.x(time + seconds)) - left), thickness(box))
    })
    g.globalAlpha = 1
  }
  const at = (time, pointer, box) => {
    let [best, nearest] = [-1, 12]
    times.forEach((start, index) => {
      const across = Math.max(0, box.x(start) - box.x(time), box.x(time) - box.x(start + seconds))
      const distance = Math.hypot(across, y(units[index], box) + thickness(box) / 2 - pointer) - values[index]
      if (distance < nearest) [best, nearest] = [index, distance]
    })
    if (best < 0) return {}
    return { unit: legend.ids[units[best]], words: `${legend.titles[units[best]]}: posterior ${values[best].toFixed(2)}` }
  }
  return { name: "posteriorgram", label: "unit\nposteriors", weight: 3.6, paint, at }
}

/** A tier of the user's or, if it has `units`, of a run's segments. */
function tierLane({ name, starts, ends, labels, units, legend, selects, found }, chosen) {
  const label = (index) => (units ? legend.names[units[index]] : labels[index])
  const paint = (g, box) => {
    const [usual, small] = [font(units ? 10 : 11.5), font(9)]
    g.font = usual
    g.textAlign = "center"
    const [ink, ground, edge, warm] = ["ink", found ? "speech" : "ground", "edge", "warm"].map(colour)
    starts.forEach((start, index) => {
      if (ends[index] < box.start || start > box.end) return
      const [left, right] = [box.x(start), box.x(ends[index])]
      const isChosen = selects && legend.ids[units[index]] == chosen
      g.globalAlpha = units ? (isChosen ? 0.6 : 0.36) : 1
      g.fillStyle = units ? legend.colours[units[index]] : ground
      g.fillRect(left, box.top, right - left, box.height)
      g.globalAlpha = 1
      g.fillStyle = units ? "white" : edge
      if (right - left > 2) for (const side of [left, right]) g.fillRect(side - 0.5, box.top, 1, box.height)
      g.strokeStyle = warm
      g.lineWidth = 2
      if (isChosen) g.strokeRect(left, box.top + 1, right - left, box.height - 2)
      const [from, to] = [Math.max(left, box.left), Math.min(right, box.left + box.width)]
      g.fillStyle = ink
      if (to - from < 5) return
      g.font = g.measureText(label(index)).width < to - from - 1 ? usual : small
      g.fillText(fitted(g, label(index), to - from - 1) || (units ? fitted(g, legend.numbers[units[index]], to - from - 1) : ""), (from + to) / 2, box.top + box.height / 2 + 1)
      g.font = usual
    })
  }
  const interval = (index) => ({
    span: [starts[index], ends[index]],
    unit: selects ? legend.ids[units[index]] : undefined,
    words: `${units ? legend.titles[units[index]] : label(index)}, ${milliseconds(ends[index] - starts[index])}`,
  })
  const at = (time) => {
    const index = starts.findLastIndex((start, each) => start <= time && time < ends[each])
    return index < 0 ? {} : interval(index)
  }
  /** Return the interval after a time or, for a step of −1, the one before it. */
  const beside = (time, step) => {
    const index = step > 0 ? starts.findIndex((start) => start > time - 1e-4) : ends.findLastIndex((end) => end < time + 1e-4)
    return index < 0 ? {} : interval(index)
  }
  return { name, label: name, height: TIER_HEIGHT, paint, at, beside }
}

/** Cut text to a width, or to nothing if that leaves too little. */
function fitted(g, text, width) {
  const whole = g.measureText(text).width
  if (whole <= width) return text
  const letters = Math.floor((text.length * width) / whole) - 2
  return letters > 3 ? `${text.slice(0, letters)}…` : ""
}

function rulerLane(scene) {
  const paint = (g, box) => {
    const least = ((box.end - box.start) * 80) / box.width
    const power = 10 ** Math.floor(Math.log10(least))
    const step = power * [1, 2, 5, 10].find((times) => times * power >= least)
    g.font = font(11)
    g.textAlign = "center"
    for (let tick = Math.ceil(box.start / step); tick * step <= box.end; tick++) {
      const [x, words] = [box.x(tick * step), clock(tick * step, Math.max(0, -Math.floor(Math.log10(step) + 1e-9)))]
      const half = g.measureText(words).width / 2
      g.fillStyle = colour("edge")
      g.fillRect(x - 0.5, box.top, 1, 4)
      g.fillStyle = colour("muted")
      g.fillText(words, clamp(x, box.left + half, box.left + box.width - half), box.top + 11)
    }
  }
  return { name: "time", moves: "along", label: scene.end < 60 ? "seconds" : "min:s", height: 17, paint, at: () => ({}) }
}

/** The whole recording, with its utterances, the accepted matches, and the part that is in view. */
function overviewLane(scene, found) {
  const paint = (g, box) => {
    const mark = (start, end, least) =>
      g.fillRect(box.left + (start / scene.seconds) * box.width, box.top, Math.max(least, ((end - start) / scene.seconds) * box.width), box.height)
    g.fillStyle = colour("ground")
    mark(0, scene.seconds, 0)
    g.fillStyle = colour("edge")
    scene.members.starts.forEach((start, index) => mark(start, scene.members.ends[index], 0.5))
    g.fillStyle = colour("second")
    for (const time of found) mark(time, time, 2)
    g.fillStyle = colour("accent")
    mark(box.start, box.end, 3)
  }
  return { name: "overview", moves: "anywhere", label: `all ${clock(scene.seconds, 0)}`, height: 10, paint, at: () => ({}) }
}
