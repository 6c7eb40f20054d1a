// The timeline's controls, keys and sound. timeline.py says what each parameter holds.

const SETTLE_MILLISECONDS = 70
const TIERS_ABOVE_THE_AXIS = 6 // more may have to be scrolled to
const KEYS = [
  ["Space", "Play the selection or the view, or stop"],
  ["← →", "Last or next segment"],
  ["P N", "Last or next utterance"],
  ["L", "Loop"],
  ["+ − wheel", "Zoom"],
  ["S A", "Zoom to the selection, or to all of the utterance"],
  ["Shift wheel", "Move along; so does dragging the time axis"],
  ["Esc", "Select nothing"],
]

const isDown = (button) => button.ariaPressed == "true"
const flip = (button) => ((button.ariaPressed = String(!isDown(button))), isDown(button))

export function render({ model }) {
  const ask = asker(model)
  const wants = (part) => model.parts.includes(part)
  let [scene, units, pictures, rebuilt, stepping, settling] = [null, null, [], null, null, null]

  const stage = new Stage({
    clicked(lane, seconds, { span, unit }) {
      if (span) return (stepping = lane.name), select(span, unit)
      if (unit != null) return ask("hear", unit)
      if (stage.span && (seconds < stage.span[0] || seconds > stage.span[1])) select(null)
      lane.name == "rebuilt" ? playRebuilt() : play()
    },
    selected: (span) => select(span),
    moved() {
      clearTimeout(settling)
      settling = setTimeout(report, SETTLE_MILLISECONDS)
    },
    left: () => units != model.units && adopt(),
  })
  const report = () => scene && ask("look", scene.jump, ...stage.view, band.value)

  // Sound
  const cut = ({ start, sound }, [from, to]) => {
    const [first, stop] = [from, to].map((time) => Math.max(0, Math.round((time - start) * RATE)))
    return { start: start + first / RATE, clip: sound.subarray(first, stop) }
  }
  const sound = (...parts) => {
    const track = scene.track
    const at = (number, seconds) => {
      stage.point(number == null || scene.track != track ? null : parts[number].start + seconds)
      if (playButton.playing != (playButton.playing = number != null)) fill(playButton, icon(number == null ? "play_arrow" : "stop"))
    }
    const looping = isDown(loop)
    loudspeaker.play(parts.map(({ clip }) => clip), { at, loop: looping, gap: looping || parts.length > 1 ? 0.35 : 0 })
  }
  const inView = (span) => span && span[1] > stage.view[0] && span[0] < stage.view[1]
  const wanted = () => (inView(stage.span) ? stage.span : stage.view)
  const play = () => scene && sound(cut(scene, wanted()))
  const playRebuilt = () => sound(cut(rebuilt, wanted()))
  const playOrStop = () => (loudspeaker.busy ? loudspeaker.stop() : play())

  // Selection
  function select(span, unit) {
    stage.span = span
    stage.repaint()
    showTools()
    if (span) sound(cut(scene, span))
    ask("select", scene.track, span, unit ?? null)
  }
  function step(by) {
    const tiers = stage.lanes.filter((lane) => lane.beside)
    const lane = tiers.find((each) => each.name == stepping) ?? tiers[0]
    const from = inView(stage.span) ? stage.span[by > 0 ? 1 : 0] : stage.view[by > 0 ? 0 : 1]
    const { span, unit } = lane?.beside(from, by) ?? {}
    if (!span) return
    const length = stage.view[1] - stage.view[0]
    if (span[0] < stage.view[0] || span[1] > stage.view[1]) stage.look((span[0] + span[1] - length) / 2, length)
    select(span, unit)
  }
  const zoomToSelection = () => stage.span && stage.look(1.15 * stage.span[0] - 0.15 * stage.span[1], 1.3 * (stage.span[1] - stage.span[0]))
  const zoomToAll = () => stage.look(model.content.start, model.content.seconds)
  const toggleLoop = () => {
    flip(loop)
    if (playButton.playing) isDown(loop) ? play() : loudspeaker.stop()
  }

  // Controls
  const name = el("input.name", { placeholder: "Find by id or text", ariaLabel: "Utterance", spellcheck: false })
  name.title = "Type part of an utterance's id, speaker or text. Each Enter goes to the next that has it."
  name.onfocus = () => name.select()
  name.onblur = () => (name.value = model.content.id)
  name.onkeydown = ({ key }) => (key == "Enter" ? ask("seek", name.value) : key == "Escape" && name.blur())
  const about = el("span.quiet.cut.grow.about")
  const playButton = iconButton("play_arrow", "Play or stop (Space)", playOrStop)
  const loop = iconButton("repeat", "Loop (L)", toggleLoop)
  const band = toggles({ wide: ["Wide", "Wide-band spectrogram: formants"], narrow: ["Narrow", "Narrow-band spectrogram: harmonics"] }, report)
  const rows = iconButton("sort", "Order the posteriorgram's rows by first use, and not by likeness", () => (flip(rows), draw()))
  const find = button([icon("search"), "Find"], () => stage.span && ask("find"))
  const rebuild = button("Rebuild", () => ask("rebuild"), { title: "Hear what is in view, and then the same units taken from other utterances" })
  const keys = el(".keys", { hidden: true }, [...KEYS, ...(wants("find") ? [["F", "Find more like the selection"]] : [])].flatMap(([key, does]) => [el("b", {}, key), el("span", {}, does)]))
  const help = iconButton("keyboard", "Keys", () => (keys.hidden = !flip(help)))
  const bar = el(
    ".bar",
    {},
    iconButton("chevron_left", "Previous utterance (P)", () => ask("turn", -1)),
    name,
    iconButton("chevron_right", "Next utterance (N)", () => ask("turn", 1)),
    about,
    wants("sound") && [playButton, loop],
    iconButton("zoom_in", "Zoom in (+)", () => stage.zoom(0.5)),
    iconButton("zoom_out", "Zoom out (−)", () => stage.zoom(2)),
    wants("spectrogram") && band,
    wants("find") && [rows, find],
    wants("rebuild") && rebuild,
    help,
  )
  function showTools() {
    find.disabled = !stage.span
    find.title = stage.span ? "Find more like the selection (F)" : "Drag over a word first, to find more like it"
    const held = units != model.units && "held still while you point"
    fill(about, [model.content.about, held].filter(Boolean).join(" · "))
    about.title = about.textContent
  }

  // Drawing
  function draw() {
    if (!scene) return
    const chosen = model.content.unit
    const own = units?.track == scene.track ? units : { tiers: [], found: [] }
    const tiers = [...own.tiers, ...scene.tiers].map((tier) => tierLane(tier, chosen))
    tiers.splice(tiers.length > TIERS_ABOVE_THE_AXIS ? 0 : tiers.length, 0, rulerLane(scene))
    stage.show(
      [
        scene.seconds > stage.limits[1] && overviewLane(scene, own.found),
        wants("waveform") && waveformLane(scene),
        wants("spectrogram") && spectrogramLane("spectrogram", pictures),
        rebuilt?.track == scene.track && inView([rebuilt.start, rebuilt.end]) && spectrogramLane("rebuilt", [rebuilt]),
        own.posteriors && posteriorgramLane(own, !isDown(rows), chosen),
        ...tiers,
      ].filter(Boolean),
    )
    showTools()
  }
  const adopt = () => ((units = model.units), draw())

  follow(model, "scene", (given) => {
    if (!given.clips) return
    if (given.jump != scene?.jump) stage.view = [...given.view]
    stage.limits = [given.seconds, given.longest]
    scene = { ...given, sound: unpacked(given.clips)[0] ?? new Float32Array() }
    draw()
  })
  follow(model, "picture", (given) => {
    // The last one stays beneath, so that something shows while the view moves.
    const kept = pictures.filter(({ track, band, start, end }) => track == given.track && band == given.band && (start < given.start || end > given.end))
    pictures = given.shades ? [...kept.slice(-2), { ...given, canvas: picture(given) }] : []
    draw()
  })
  follow(model, "units", (given) => {
    const isLive = units && given.version == units.version
    isLive && stage.pointedAt ? showTools() : adopt()
  })
  follow(model, "content", ({ id, span }) => {
    if (!name.matches(":focus")) name.value = id ?? ""
    stage.span = span ?? null
    draw()
  })
  model.on("rebuilt", () => {
    const given = model.rebuilt
    rebuilt = given.clips && { ...given, canvas: picture(given), sound: unpacked(given.clips)[0] }
    draw()
    if (rebuilt) sound(cut(scene, [rebuilt.start, rebuilt.end]), cut(rebuilt, [rebuilt.start, rebuilt.end]))
  })

  const root = el(".piece", {}, bar, stage.element, keys)
  shortcuts(model, root, {
    " ": playOrStop,
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    p: () => ask("turn", -1),
    n: () => ask("turn", 1),
    l: toggleLoop,
    "+": () => stage.zoom(0.5),
    "=": () => stage.zoom(0.5),
    "-": () => stage.zoom(2),
    s: zoomToSelection,
    a: zoomToAll,
    f: () => wants("find") && find.click(),
    Escape: () => (loudspeaker.stop(), select(null)),
  })
  return root
}
