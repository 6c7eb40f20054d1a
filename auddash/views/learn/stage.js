// The page's half in the browser. It sends requests, and draws each answer with the lesson's figure.
// A figure is made from a `stage`. It has `draw(scene, settings)`, and may have `actions`,
// `pressed(target)`, `dragged(x, y)` and `stop()`.

export function render({ model }) {
  Object.assign(LOOK, model.colours)
  const root = Object.assign(document.createElement("div"), { className: "learn", innerHTML: model.markup })
  const one = (selector) => root.querySelector(selector), all = (selector) => root.querySelectorAll(selector)
  let lesson = null, figure, settings = {}, turn = JSON.parse(model.shown).turn ?? 0, drawn

  const stage = {
    ask: (request) => model.send_msg({ ...request, lesson, turn: ++turn }),
    set(values, request) {
      Object.assign(settings, values)
      root.ariaBusy = true
      stage.ask({ set: values, ...request })
    },
    settings: () => settings,
    button: (action) => one(`[data-action="${action}"]`),
    show(picture, caption) {
      one("svg").innerHTML = joined(picture)
      one("figcaption span").innerHTML = caption
    },
  }

  function open(name) {
    figure?.stop?.()
    lesson = name
    settings = {}
    drawn = null
    one(".lesson").replaceChildren(one(`template[data-lesson="${name}"]`).content.cloneNode(true))
    one("svg")?.setAttribute("viewBox", `0 0 ${WIDTH} ${HEIGHT}`)
    all("nav button").forEach((button) => button.setAttribute("aria-current", button.value == name))
    figure = FIGURES[name]?.(stage)
  }

  function receive() {
    const answer = JSON.parse(model.shown), latest = answer.turn == turn
    if (!answer.lesson || (lesson && answer.lesson != lesson)) return
    if (!lesson) open(answer.lesson)
    if (latest) {
      settings = answer.settings
      all(".controls input").forEach(setInput)
    }
    if (figure) {
      showStatus(answer)
      const content = JSON.stringify([answer.scene, answer.settings])
      if (answer.scene && content != drawn) figure.draw(answer.scene, answer.settings)
      if (!answer.scene) stage.show([], "")
      drawn = content
      all("[data-fact]").forEach((gap) => (gap.textContent = answer.scene?.facts?.[gap.dataset.fact] ?? "…"))
    }
    root.ariaBusy = !latest || !!answer.pending
  }

  function showStatus({ pending, failure, scene }) {
    one(".status").hidden = !pending && !failure
    one(".status").classList.toggle("aside", !!scene)
    one(".status span").textContent = failure ? `This lesson could not be made: ${failure}` : pending ? `${pending[0]}…` : ""
    Object.assign(one("progress"), { hidden: !pending, value: pending?.[1] ?? 0 })
  }

  const stopsOf = (input) => JSON.parse(input.dataset.stops ?? "null")

  function setInput(input) {
    const value = settings[input.name], gaps = stopsOf(input)?.map((stop) => Math.abs(stop - value))
    if (input.type == "range") {
      input.value = gaps ? gaps.indexOf(Math.min(...gaps)) : value
      label(input, value)
    } else input.checked = input.type == "radio" ? input.value == value : value
  }

  function label(input, value) {
    input.ariaValueText = input.parentNode.querySelector("output").textContent = figure?.named?.(value) ?? value
  }

  root.addEventListener("input", ({ target: input }) => {
    const stop = stopsOf(input)?.[input.value] ?? +input.value
    if (input.type == "range") label(input, stop)
    stage.set({ [input.name]: { range: stop, radio: input.value, checkbox: input.checked }[input.type] })
  })

  root.addEventListener("click", ({ target }) => {
    const button = target.closest("button"), action = button?.dataset.action
    if (button?.closest("nav")) {
      open(button.value)
      root.ariaBusy = true
      stage.ask({})
    } else if (action && "seed" in settings) {
      const reseed = () => stage.set({ seed: (settings.seed + 1) % 2 ** 32 })
      ;(figure.actions?.[action] ?? reseed)()
    } else if (button?.dataset.play) stage.ask({ play: +button.dataset.play })
  })

  // On the way down, since an animation may have drawn the target anew before the click ends.
  for (const kind of ["pointerdown", "pointermove"]) {
    root.addEventListener(kind, (event) => {
      const svg = event.target.closest("svg"), down = kind == "pointerdown"
      if (!svg || event.buttons != 1) return
      if (down && event.target.dataset.play) stage.ask({ play: +event.target.dataset.play })
      if (down) figure.pressed?.(event.target)
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse())
      if (figure.dragged?.(x, y, down) && down) svg.setPointerCapture(event.pointerId)
    })
  }

  model.on("shown", receive)
  model.on("on_screen", () => figure?.stop?.())
  model.on("remove", () => figure?.stop?.())
  root.ariaBusy = true
  stage.ask({})
  return root
}
