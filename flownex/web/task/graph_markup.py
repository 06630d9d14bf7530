"""A drawing's edges and boxes as markup. A template's loop is too slow for 500 nodes."""

from collections.abc import Callable
from html import escape
from urllib.parse import quote_plus

from flownex.web.task.drawing import LOW, Drawing
from flownex.web.task.selection import Selection
from graphs.models import TaskNode
from graphs.states import NodeStatus


def edges(drawing: Drawing, at: Selection) -> str:
    return "".join(
        f'<path d="{line.path}" class="edge{" open" * (line.source.status != NodeStatus.COMPLETED)}'
        f'{" near" * (at.node in (line.source.key, line.target.key))}"/>'
        for line in drawing.lines
    )


def boxes(drawing: Drawing, at: Selection, language: str, badge: Callable[[str, str], str]) -> str:
    """`badge` gives the markup of a status and its word."""
    feet = {
        (status, role): f"{badge(status, str(NodeStatus(status).label))}"
        f'<span class="clip">{escape(str(TaskNode.Role(role).label))}</span>'
        for status, role in {(box.node.status, box.node.role) for box in drawing.boxes}
    }
    link, parts = escape(at.inspect()), []
    for box in drawing.boxes:
        node, status, title = box.node, box.node.status, escape(box.node.title)
        current = ' aria-current="true"' * (at.node == node.key)
        parts.append(
            f'<foreignObject id="node-{escape(node.key)}" x="{box.x}" y="{box.y}" width="{box.shape.width}" '
            f'height="{box.shape.height}"><a class="node{" low" * (box.shape is LOW)} is-{status}" '
            f'href="{link}&amp;node={quote_plus(node.key)}" title="{title}"{current}>'
            f'<span class="clamp node-title" lang="{escape(language)}">{title}</span> '
            f'<span class="node-foot">{feet[status, node.role]}</span></a></foreignObject>'
        )
    return "".join(parts)
