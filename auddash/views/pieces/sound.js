// The page's one loudspeaker, and clips that are fetched before they are clicked.

// RATE, FADE_SECONDS and GAP_SECONDS come from piece.py.
const [LOUDNESS, PEAK, MOST_GAIN] = [0.12, 0.8, 30]

/** Undo `packed` of piece.py. */
function unpacked({ samples, lengths, peaks }) {
  let start = 0
  return lengths.map((length, number) => {
    const [clip, scale] = [new Float32Array(length), peaks[number] / 32767]
    for (let index = 0; index < length; index++) clip[index] = samples[start + index] * scale
    start += length
    return clip
  })
}

/** Copy a clip to `out`, faded in and out, and as loud as every other. */
function levelled(clip, out) {
  let [energy, peak] = [1e-12, 1e-9]
  for (const sample of clip) {
    energy += sample * sample
    peak = Math.max(peak, Math.abs(sample))
  }
  const gain = Math.min(LOUDNESS / Math.sqrt(energy / clip.length), PEAK / peak, MOST_GAIN)
  const fade = Math.min(FADE_SECONDS * RATE, clip.length / 2)
  for (let index = 0; index < clip.length; index++) {
    const edge = Math.min(index, clip.length - 1 - index)
    out[index] = clip[index] * gain * (edge < fade ? Math.sin((Math.PI / 2) * (edge / fade)) ** 2 : 1)
  }
}

class Loudspeaker {
  turn = 0
  #context
  #playing

  constructor() {
    // Opening the device takes longer than a click may, so the first gesture of any kind does it.
    for (const gesture of ["pointerdown", "keydown"]) addEventListener(gesture, () => this.#open(), true)
  }

  #open() {
    this.#context ??= new AudioContext({ sampleRate: RATE })
    this.#context.resume()
    return this.#context
  }

  get busy() {
    return Boolean(this.#playing)
  }

  /** Play clips in turn. `at(number, seconds)` follows them, and gets no number at the end. */
  play(clips, { loop = false, gap = GAP_SECONDS, at = () => {} } = {}) {
    this.stop()
    if (!clips.some((clip) => clip.length)) return
    const context = this.#open()
    const starts = [0]
    for (const clip of clips) starts.push(starts.at(-1) + clip.length + Math.round(gap * RATE))
    const buffer = context.createBuffer(1, starts.at(-1), RATE)
    clips.forEach((clip, number) => levelled(clip, buffer.getChannelData(0).subarray(starts[number])))
    const source = new AudioBufferSourceNode(context, { buffer, loop })
    const [playing, began] = [{ source, at }, context.currentTime]
    source.connect(context.destination)
    source.onended = () => this.#playing == playing && this.#end()
    source.start()
    this.#playing = playing
    const track = () => {
      if (this.#playing != playing) return
      const heard = Math.max(0, context.currentTime - began - (context.outputLatency || 0)) * RATE
      const sample = loop ? heard % buffer.length : Math.min(heard, buffer.length - 1)
      const number = starts.findLastIndex((start) => start <= sample)
      at(number, Math.min(sample - starts[number], clips[number].length) / RATE)
      requestAnimationFrame(track)
    }
    track()
  }

  stop() {
    this.turn++
    this.#playing?.source.stop()
    this.#end()
  }

  #end() {
    const playing = this.#playing
    this.#playing = undefined
    playing?.at(null)
  }
}

const loudspeaker = (window.auddashLoudspeaker ??= new Loudspeaker())

/** Return the options that mark each of some elements while its clip plays. */
const marking = (elements) => ({
  at: (number) => {
    const playing = number == null ? null : (elements[number] ?? elements.at(-1))
    for (const each of elements) each.classList.toggle("playing", each == playing)
  },
})

/** The sounds that keys stand for, as the piece's `sounds` in Python says. */
class Clips {
  #known = new Map()
  #arrived = new Map()
  #serial = 0

  constructor(model) {
    this.ask = asker(model)
    model.on("msg:custom", ({ keys, serial, counts, clips }) => {
      if (serial != this.#serial) return
      const rest = unpacked(clips)
      keys.forEach((key, number) => {
        this.#arrived.get(key)(rest.splice(0, counts[number] ?? 0))
        if (number >= counts.length) this.#known.delete(key)
      })
    })
  }

  /** Forget all, as the keys now stand for other sounds. */
  clear() {
    this.#serial++
    this.#known.clear()
    this.#arrived.clear()
  }

  want(keys) {
    const missing = [...new Set(keys)].filter((key) => !this.#known.has(key))
    for (const key of missing) this.#known.set(key, new Promise((done) => this.#arrived.set(key, done)))
    while (missing.length) this.ask("clips", missing.splice(0, 8), this.#serial)
  }

  /** Play what `arrange` makes of the keys' clips, unless something else is played first. */
  async play(keys, options, arrange = (lists) => lists.flat()) {
    loudspeaker.stop()
    const turn = loudspeaker.turn
    this.want(keys)
    const lists = await Promise.all(keys.map((key) => this.#known.get(key)))
    if (turn == loudspeaker.turn) loudspeaker.play(arrange(lists), options)
  }
}
