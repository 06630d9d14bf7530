"""A report's sections as sanitised HTML, whose only links are its own citation markers."""

from collections.abc import Callable
from functools import lru_cache
from uuid import uuid4

import nh3
from markdown import markdown

from graphs.reports.blocks import Marker
from graphs.reports.charts import Chart
from graphs.reports.layout import Layout
from graphs.reports.markdown import sections
from graphs.reports.svg import to_svg

_TAGS = {"h2", "p", "ul", "li", "em", "strong", "a"}
_SECRET = uuid4().hex

# Parsing is most of the Report tab's cost, and the text is the same for each citation that a reader opens.
_parsed = lru_cache(maxsize=16)(markdown)


def to_html(layout: Layout, link: Callable[[Marker], str]) -> str:
    """The body alone. `link` gives the address that a marker opens."""
    ours: set[str] = set()

    def cite(marker: Marker) -> str:
        ours.add(address := link(marker))
        return f"[{marker.number}](<{address}>)"

    # Charts are our own markup, so they join after the sanitiser, in places that no text can guess.
    drawings: dict[str, str] = {}

    def draw(chart: Chart) -> str:
        drawings[place := f"{_SECRET}{len(drawings)}"] = to_svg(chart)
        return place

    html = nh3.clean(
        _parsed(sections(layout, cite, draw)),
        tags=_TAGS,
        attributes={"*": set(), "a": {"href"}},
        attribute_filter=lambda _tag, _name, value: value if value in ours else None,
        link_rel=None,
    )
    for place, drawing in drawings.items():
        html = html.replace(f"<p>{place}</p>", drawing)
    return html
