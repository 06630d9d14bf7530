"""A report's sections as sanitised HTML, whose only links are its own citation markers."""

from collections.abc import Callable

import nh3
from markdown import markdown

from graphs.reports.layout import Layout, Marker
from graphs.reports.markdown import sections

_TAGS = {"h2", "p", "ul", "li", "em", "a"}


def to_html(layout: Layout, link: Callable[[Marker], str]) -> str:
    """The body alone. `link` gives the address that a marker opens."""
    ours: set[str] = set()

    def cite(marker: Marker) -> str:
        ours.add(address := link(marker))
        return f"[{marker.number}](<{address}>)"

    return nh3.clean(
        markdown(sections(layout, cite)),
        tags=_TAGS,
        attributes={"*": set(), "a": {"href"}},
        attribute_filter=lambda _tag, _name, value: value if value in ours else None,
        link_rel=None,
    )
