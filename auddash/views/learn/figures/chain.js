// One picture of the sampler: the points, where it is in its iteration, and the posterior so far.

const STAGES = {
  gaussians: "Draw the Gaussians",
  labels: "Draw each point's unit",
  clusters: "Try neighbours and sub-clusters",
  pairs: "Try splits and merges of random pairs",
  reseat: "Reseat each point",
}
const SIDE = HEIGHT, PANEL = 535
const ACROSS = scale([0, 1], [0, SIDE]), UP = scale([0, 1], [SIDE, 0])

const FEW = 12  // points; the ellipses of smaller units are faint

const unitSizes = ({ labels, colours }) => colours.map((_, unit) => labels.filter((label) => label == unit).length)

/** Write e to the power of `log`. */
function exponential(log) {
  if (log == null) return "0"
  const power = log / Math.LN10
  if (Math.abs(power) < 3) return (+(10 ** power).toPrecision(2)).toString()
  const [digit, carry] = (10 ** (power - Math.floor(power))).toExponential(0).split("e")
  return `${digit == 1 ? "" : `${digit} × `}10<sup>${signed(Math.floor(power) + +carry)}</sup>`
}

/** A still picture colours a proposal's points by their sides. A moving one would flash if it did. */
function chainField({ points, phones }, picture, { named, data }, moving) {
  const proposal = picture?.proposal, sides = new Map(moving ? [] : proposal?.rows.map((row, place) => [row, proposal.sides[place]]))
  const sideColours = [LOOK.accent, LOOK.warm], faint = sides.size ? 0.22 : 1, sizes = picture && unitSizes(picture)
  const marks = points.map(([across, up], row) => {
    const x = ACROSS(across), y = UP(up), own = picture ? unitColour(picture.colours[picture.labels[row]]) : LOOK.muted
    const fill = sides.has(row) ? sideColours[sides.get(row)] : own, opacity = sides.has(row) ? 1 : faint
    return [
      named ? centred(x, y + 5, phones[row], { fill, opacity, bold: true, size: 18 }) : dot(x, y, 4.2, fill, { opacity, class: "point", "pointer-events": "none" }),
      phones && dot(x, y, 8, "transparent", { "data-play": row, class: "hover" }),
    ]
  })
  return field(
    SIDE,
    { class: data == "drawn" ? "canvas" : null },
    picture?.ellipses.map((each, unit) => ellipse(each, ACROSS, UP, unitColour(picture.colours[unit]), { opacity: faint * Math.min(1, 0.15 + sizes[unit] / FEW), class: "unit" })),
    marks,
    proposal?.halves.map((each, side) => ellipse(each, ACROSS, UP, sideColours[side], { ...(proposal.kind == "split" && DASHED), ...(moving && { "fill-opacity": 0 }) })),
    proposal && ellipse(proposal.union, ACROSS, UP, LOOK.ink, { "fill-opacity": 0, ...(proposal.kind == "merge" && DASHED) }),
    data == "drawn" && points.length > 0 && [
      rect(8, 8, 64, 28, "#fff", { rx: 5, stroke: LOOK.accent, "data-edit": "clear" }),
      centred(40, 28, "Clear", { fill: LOOK.accent }),
    ],
    phones && flush(SIDE - 10, SIDE - 10, "first two principal axes of the MFCCs", { size: 15 }),
  )
}

function chainStages({ stage, iteration, searching, colours }, moves = "all") {
  const allowed = { clusters: searching, pairs: moves == "all", reseat: moves != "gibbs" }
  return [
    heading(PANEL, 17, `Iteration ${iteration.toLocaleString("en")}: ${searching ? "search" : "sampling"}`, { class: "iteration" }),
    heading(WIDTH, 17, counted(colours.length, "unit"), { anchor: "end", fill: LOOK.accent, class: "count" }),
    Object.entries(STAGES).map(([name, words], place) => {
      const top = 30 + 27 * place, now = name == stage, off = allowed[name] === false
      return [
        now && rect(PANEL, top, WIDTH - PANEL, 26, LOOK.accent, { rx: 5 }),
        text(PANEL + 10, top + 19, words, { fill: now ? "#fff" : off ? LOOK.muted : LOOK.ink, "text-decoration": off ? "line-through" : null }),
      ]
    }),
  ]
}

function chainGauge(proposal) {
  const x = scale([-130, 130], [PANEL + 8, WIDTH - 8], Math.asinh), y = 232
  const power = Math.min(Math.max((proposal?.ratio ?? -Infinity) / Math.LN10, -130), 130)
  const verdict = proposal?.accepted ? LOOK.second : LOOK.warm
  const names = { "-30": "10⁻³⁰", "-3": "0.001", 0: "1", 3: "1,000", 30: "10³⁰" }
  return [
    heading(PANEL, 198, "Acceptance ratio"),
    rect(x.first, y - 18, x(0) - x.first, 18, LOOK.warm, { opacity: 0.13 }),
    rect(x(0), y - 18, x.last - x(0), 18, LOOK.second, { opacity: 0.18 }),
    axisBelow(x, y, [-30, -3, 0, 3, 30], "", (tick) => names[tick]),
    proposal && [
      dot(x(power), y - 9, 8, verdict),
      heading(WIDTH, 198, `${proposal.kind} ${proposal.accepted ? "accepted" : "refused"}`, { anchor: "end", fill: verdict, class: "verdict" }),
    ],
  ]
}

function chainVisits({ visits, colours, searching }, moves) {
  const total = Object.values(visits).reduce((sum, each) => sum + each, 0)
  const most = Math.max(10, ...Object.keys(visits)), x = scale([0.4, most + 0.6], [PANEL, WIDTH]), base = 456
  const height = scale([0, Math.max(1, ...Object.values(visits))], [0, 108]), width = x(0.85) - x(0)
  return [
    heading(PANEL, 294, moves == "gibbs" ? "Unit counts visited" : "Posterior over the number of units"),
    text(PANEL, 315, total ? `from ${counted(total, "iteration")} of sampling` : searching ? "counted once search has levelled off" : "", { class: "total" }),
    Object.entries(visits).map(([units, each]) => [
      rect(x(+units) - width / 2, base - height(each), width, height(each), LOOK.accent, { opacity: units == colours.length ? 1 : 0.55, class: "visits" }),
      most <= 12 && each >= 0.05 * total && centred(x(+units), base - height(each) - 5, percent(each / total), { size: 14, fill: LOOK.ink }),
    ]),
    axisBelow(x, base, most <= 12 ? count(most).map((each) => each + 1) : roundTicks(most, 8).slice(1), "units"),
  ]
}

function chainCaption(picture, moves) {
  const { stage, proposal, nmi, searching, colours } = picture
  if (!proposal) {
    const small = unitSizes(picture).filter((size) => size < FEW).length
    const words = {
      start: "All points start in one unit. Press <b>Step</b> for one move, or <b>Play</b>.",
      gaussians: "Each unit draws a weight and a Gaussian from their posterior, given its points.",
      labels: `Each point draws its unit, given the Gaussians. ${searching ? "It draws one of that unit's two sub-clusters too." : "No unit can empty."}`,
      reseat: "Each point in turn draws its unit given all the others, and may open a new one.",
      iteration: moves == "gibbs" ? "No move is left that could open a unit: the chain is stuck." : `This iteration ended with ${counted(colours.length, "unit")}${small ? `, ${small} of them with under ${FEW} points` : ""}.`,
    }
    return words[stage] + (nmi == null ? "" : `<br>Knowing a point's unit removes <b>${percent(nmi)}</b> of the doubt about its vowel (NMI).`)
  }
  const { kind, rows, odds, correction, ratio, accepted } = proposal, split = kind == "split"
  const what = {
    clusters: split ? "Split a unit into its two sub-clusters" : "Merge two neighbours",
    pairs: split ? "Two random points share a unit. Split it between them" : "Two random points are in different units. Merge those",
  }[stage]
  const [extra, apart, together] = stage == "clusters"
    ? [`<i>e<sup>H</sup></i> = ${exponential(correction)}`, "<i>R e<sup>H</sup></i>", "1 / (<i>R e<sup>H</sup></i>)"]
    : [`<i>q</i> ${correction == null ? "≤ 1" : `= ${exponential(-correction)}`}`, "<i>R</i> / <i>q</i>", "<i>q</i> / <i>R</i>"]
  const luck = accepted && ratio < 0 ? ", by luck" : ""
  return `${what} (${counted(rows.length, "point")})?<br><i>R</i> = ${exponential(odds)} and ${extra}, so
    ${split ? apart : together} ${correction == null ? "≤" : "="} <b>${exponential(ratio)}</b>: <b>${accepted ? "accepted" : "refused"}</b>${luck}.`
}
