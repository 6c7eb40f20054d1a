// A few buttons, of which one is down. buttons.py is its other half.

export function render({ model }) {
  const options = Object.entries(model.options).map(([value, label]) => [value, [label, ""]])
  const made = toggles(Object.fromEntries(options), (value) => (model.value = value))
  follow(model, "value", made.set)
  return made
}
