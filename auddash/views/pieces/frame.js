// What belongs to the whole page: sounds that the server sends, the theme, and the Back button.

export function render({ model }) {
  const classes = document.documentElement.classList
  const toggle = iconButton("dark_mode", "Light or dark theme", () => {
    localStorage.setItem("auddash-theme", classes.toggle("turned") ? "dark" : "light")
    show()
  })
  const show = () => fill(toggle, icon(classes.contains("turned") ? "light_mode" : "dark_mode"))
  const chosen = localStorage.getItem("auddash-theme")
  classes.toggle("turned", chosen ? chosen == "dark" : matchMedia("(prefers-color-scheme: dark)").matches)
  show()
  model.on("content", () => loudspeaker.play(unpacked(model.content.clips)))
  model.on("msg:custom", () => requestAnimationFrame(() => setTimeout(() => model.send_msg({}))))
  // Panel adds every change of address to the history. Back should go to the last page.
  const pageOf = (address) => new URL(address, location).searchParams.get("page")
  history.pushState = (state, _, address) =>
    History.prototype[pageOf(address) == pageOf(location) ? "replaceState" : "pushState"].call(history, state, "", address)
  onpopstate = () => (Bokeh.documents[0].roots().find(({ type }) => type.endsWith(".Location")).search = location.search)
  return toggle
}
