"""Parts of a page that the browser draws and sounds by itself, so that they answer at once."""
