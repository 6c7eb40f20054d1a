// Plays the sampler's reels. It asks for the next only as one runs out, so a page that is hidden,
// closed or slow costs the server nothing.

const PICTURE_MILLISECONDS = 80, SPRAY_MILLISECONDS = 45
const PICTURES_AHEAD = { moves: 20, fast: 6 }  // so that a busy server's late answer stops nothing

FIGURES.sampler = FIGURES.vowels = (stage) => {
  let scene, settings, picture, queue = [], timer, pace, asked, owed, drawing, sprayed = 0

  function show() {
    if (!picture) {
      const hint = `Click or drag in the square to draw from ${scene.fewest} to ${scene.most} points, not all in a line.`
      return stage.show([chainField(scene, null, settings), !scene.points.length && centred(SIDE / 2, SIDE / 2, "Draw here", { size: 28 })], hint)
    }
    stage.show(
      [chainField(scene, picture, settings, !!pace), chainStages(picture, settings.moves), chainGauge(picture.proposal), chainVisits(picture, settings.moves)],
      scene.ended && !queue.length ? "That is enough iterations. Choose <b>Reseed</b> to start again." : chainCaption(picture, settings.moves),
    )
  }

  function next() {
    if (scene?.film == null || (scene.ended && !queue.length)) return run(null)
    if (pace == "fast") queue = queue.filter((each) => each.stage == "iteration")
    owed = !queue.length
    if (queue.length) {
      picture = queue.shift()
      show()
    }
    if (!asked && !scene.ended && (pace ? queue.length < PICTURES_AHEAD[pace] : owed)) {
      asked = true
      stage.ask({ advance: pace ?? "moves" })
    }
  }

  function run(wanted) {
    clearInterval(timer)
    pace = wanted
    asked = owed = false
    if (pace) timer = setInterval(() => document.hidden || next(), PICTURE_MILLISECONDS)
    for (const [action, name] of [["moves", "Play"], ["fast", "Fast"]]) {
      Object.assign(stage.button(action), { textContent: pace == action ? "Pause" : name, ariaPressed: pace == action })
    }
    if (!pace && picture) show()
  }

  return {
    draw(latest, chosen) {
      const [sameFilm, sameReel] = [latest.film === scene?.film, latest.reel === scene?.reel]
      scene = latest
      settings = chosen
      if (!sameFilm) queue = []
      if (!sameReel) [queue, asked] = [[...queue, ...scene.pictures], false]
      if (!sameFilm || (owed && !pace && queue.length)) [picture, owed] = [queue.shift(), false]
      show()
    },
    actions: {
      step() {
        if (pace) run(null)
        if (queue[0]?.stage == "iteration") [picture, queue] = [queue.at(-1), queue.slice(-1)]
        next()
      },
      moves: () => run(pace == "moves" ? null : "moves"),
      fast: () => run(pace == "fast" ? null : "fast"),
    },
    pressed(target) {
      drawing = target.classList.contains("canvas")
      if (target.dataset.edit) stage.set({ points: "" })
    },
    dragged(x, y, down) {
      const { points } = stage.settings(), inside = Math.min(x, y) >= 0 && Math.max(x, y) <= SIDE
      if (!drawing || !inside || !scene || (!down && performance.now() - sprayed < SPRAY_MILLISECONDS)) return false
      sprayed = performance.now()
      const jitter = () => (down ? 0 : 0.05 * (Math.random() + Math.random() + Math.random() - 1.5))
      const letters = (place) => {
        const step = Math.round(Math.min(Math.max(place + jitter(), 0), 1) * (26 * 26 - 1))
        return String.fromCharCode(97 + Math.floor(step / 26), 97 + (step % 26))
      }
      const more = count(down ? 1 : 3).map(() => letters(x / SIDE) + letters(1 - y / SIDE))
      stage.set({ points: (points + more.join("")).slice(0, 4 * scene.most) })
      return true
    },
    stop: () => run(null),
  }
}
