// A slider over the chain's past, and a button that replays it.

const REPLAY_MILLISECONDS = 350

export function render({ model }) {
  const ask = asker(model)
  let [iterations, replaying, waiting] = [[], null, null]

  const slider = el("input.grow", { type: "range", min: 0, ariaLabel: "Look back to an earlier iteration" })
  slider.style.cssText = "padding: 0; accent-color: var(--accent); cursor: pointer"
  const atEnd = () => slider.valueAsNumber == iterations.length - 1
  const tell = () => {
    waiting ??= setTimeout(() => ((waiting = null), ask("look_back", atEnd() ? null : iterations[slider.value])), 60)
  }
  const stop = () => (clearInterval(replaying), (replaying = null), fill(replay, icon("history")))
  const replay = iconButton("history", "Replay how the units emerged", () => {
    if (replaying) return stop()
    if (atEnd()) slider.value = 0
    const stride = Math.ceil(iterations.length / 50)
    replaying = setInterval(() => (slider.stepUp(stride), tell(), atEnd() && stop()), REPLAY_MILLISECONDS)
    fill(replay, icon("pause"))
    tell()
  })
  const now = button("Now", () => (stop(), (slider.value = slider.max), tell()), { title: "Return to the latest iteration" })
  slider.oninput = () => (stop(), tell())

  const show = () => {
    const { past = [], at } = model.content
    now.disabled = at == null
    if (!slider.checkVisibility({ visibilityProperty: true }) || (at == null && !waiting && slider.value > 0)) stop()
    if (replaying || waiting || (slider.matches(":hover") && past.at(-1) >= iterations.at(-1))) return
    iterations = past
    slider.max = past.length - 1
    slider.value = at == null ? slider.max : past.findLastIndex((each) => each <= at)
    slider.disabled = replay.disabled = past.length < 2
  }
  slider.onpointerleave = show
  model.on("content", show)
  show()
  return el(".bar", { style: "height: 100%" }, el("small", {}, "Look back"), slider, replay, now)
}
