// One button. buttons.py is its other half.

export function render({ model }) {
  const made = button("", (event) => model.send_event("click", event), { className: model.look })
  made.style.cssText = "display: flex; width: 100%; padding: 0; justify-content: center"
  follow(model, "label", (label) => fill(made, model.icon && icon(model.icon), label))
  follow(model, "is_disabled", (disabled) => (made.disabled = disabled))
  model.on("msg:custom", download)
  return made
}
