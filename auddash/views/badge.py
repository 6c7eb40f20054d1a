"""A page that leaves a cookie, by which its browser is known again."""

import panel_material_ui as pmui
from bokeh.document import Document
from panel_material_ui.base import BASE_TEMPLATE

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


def with_badge(page: pmui.Page, document: Document, name: str, secret: str) -> pmui.Page:
    """Make the page set a cookie, and take the owner's key out of its address."""
    page.template = _TEMPLATE
    document.template_variables["badge"] = f"{name}={secret}"
    return page
