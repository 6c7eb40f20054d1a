"""What Material's page needs before it is served to more than one person."""

import panel as pn
import panel_material_ui as pmui
from bokeh.document import Document
from panel_material_ui.base import BASE_TEMPLATE
from panel_material_ui.template.base import _unwatch_busy

# Every browser is sent the defaults of every Material widget, and this one is the working folder.
pmui.FileSelector._data_model.lookup("directory").property._default = ""

# The script runs before anything is drawn, so the key is never on a projector or in a copied link.
_TEMPLATE = BASE_TEMPLATE.environment.from_string(
    """{% extends material %}{% block preamble %}{{ super() }}<script>{
  const secure = location.protocol == "https:" ? "; Secure" : ""
  document.cookie = {{ badge | tojson }} + "; SameSite=Lax; Max-Age=86400" + secure
  const address = new URL(location)
  address.searchParams.delete("key")
  history.replaceState(null, "", address)
}</script>{% endblock %}""",
    globals={"material": BASE_TEMPLATE},
)


def detached(page: pmui.Page) -> pmui.Page:
    """Cut the page's tie to the whole server's `busy` flag, which no page here shows.

    At anyone's click, every tab would be sent two messages.
    """
    _unwatch_busy(page._busy_watchers)
    vars(page)["_watch_busy"] = lambda: None  # it would be called again as the page is rendered
    # Panel's timers can outlive a session and hold its document, which must not hold the tab.
    if document := pn.state.curdoc:
        document.on_session_destroyed(lambda _: document.callbacks._session_callbacks.clear())
    return page


def with_badge(page: pmui.Page, document: Document, name: str, secret: str) -> pmui.Page:
    """Make the page set a cookie, and take the owner's key out of its address."""
    page.template = _TEMPLATE
    document.template_variables["badge"] = f"{name}={secret}"
    return page
