// A clip as a small spectrogram, with the stretch that matters set off from its context.

/** Return the clips of `shown_clips` in clips.py, each with `sound(extent)` and a `picture`. */
function shownClips({ clips, sheet, places }) {
  const [sounds, image] = [unpacked(clips), places.length && picture(sheet)]
  const width = sheet.width / places.length
  return places.map((place, number) => {
    const canvas = el("canvas", { width, height: sheet.height })
    canvas.getContext("2d").drawImage(image, -number * width, 0)
    const [left, right] = place.segment.map((sample) => (100 * sample) / Math.max(sounds[number].length, 1))
    const window = el("i", { style: `left: ${left}%; width: ${right - left}%` })
    const sound = (extent) => sounds[number].subarray(...(place[extent] ?? []))
    return { sound, picture: el(".thumbnail", {}, canvas, window) }
  })
}
