// A field for a name, with the letters of the IPA that keyboards lack.

const IPA = [
  "ɱ ɳ ɲ ŋ ɴ ʈ ɖ ɟ ɡ ɢ ʔ ɓ ɗ ʄ ɠ",
  "ɸ β θ ð ʃ ʒ ʂ ʐ ɕ ʑ ç ʝ ɣ χ ʁ",
  "ħ ʕ ɦ ɬ ɮ ʋ ɹ ɻ ɰ ɥ ɾ ɽ ʀ ɭ ʎ",
  "ɪ ʏ ɨ ʉ ɯ ʊ ø ɘ ɵ ɤ ə ɛ œ ɜ ʌ",
  "ɔ æ ɐ ɑ ɒ ʘ ǀ ǃ ǂ ǁ ʼ ː ʰ ʷ ʲ",
  "ᵐ ⁿ ᵑ ˠ ˤ ◌̃ ◌́ ◌̀ ◌̂ ◌̌ ◌̄ ◌̥ ◌̩ ◌̪ ◌͡",
].flatMap((row) => row.split(" "))

/** `show(text, save)` fills it. `save(text)` is called at Enter, or when it is left, if it changed. */
function savedField(placeholder, properties = {}, { atEnterOnly = false } = {}) {
  const input = el("input", { placeholder, ariaLabel: placeholder, spellcheck: false, ...properties })
  let [saved, save] = ["", () => {}]
  const commit = () => input.value != saved && save((saved = input.value))
  input.onblur = () => atEnterOnly || commit()
  input.onkeydown = ({ key, isComposing }) => {
    if (key == "Escape") input.value = saved
    if (key == "Enter" && !isComposing) commit()
    if (!isComposing && ["Enter", "Escape"].includes(key)) input.blur()
  }
  input.show = (text, given) => {
    if (input.matches(":focus") && input.value != saved) return // it is being typed in
    ;[input.value, saved, save] = [text, text, given]
  }
  return input
}

function withIpa(input) {
  const type = (letter) => input.setRangeText(letter.replace("◌", ""), input.selectionStart, input.selectionEnd, "end")
  const letters = el(".ipa", {}, IPA.map((letter) => button(letter, () => type(letter), { tabIndex: -1 })))
  const open = button("ɐ", () => (input.focus(), made.classList.toggle("open")), { className: "bare", title: "IPA letters", ariaLabel: "IPA letters" })
  const made = el(".naming", {}, input, open, letters)
  for (const each of [letters, open]) each.onmousedown = (event) => event.preventDefault() // the field keeps the focus
  input.addEventListener("blur", () => made.classList.remove("open"))
  return made
}
