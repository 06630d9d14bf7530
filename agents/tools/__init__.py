"""The registry of tools. Agents reach them only through the sandbox."""

from collections.abc import Callable, Iterable
from typing import Any

from agents.tools.files import READ_FILE, WRITE_FILE
from agents.tools.notes import NOTES
from agents.tools.outputs import READ_OUTPUT
from agents.tools.passages import READ_DOCUMENT, READ_DRAFT, SEARCH, SEARCH_EACH
from agents.tools.scripts import RUN_SCRIPT
from agents.tools.sources import LIST_SOURCES
from agents.tools.sql import SQL
from agents.tools.tool import Tool
from agents.tools.web import FETCH, WEB_SEARCH

_ALL: tuple[Tool[Any, Any], ...] = (
    LIST_SOURCES,
    SEARCH,
    SEARCH_EACH,
    READ_DOCUMENT,
    READ_DRAFT,
    SQL,
    RUN_SCRIPT,
    READ_FILE,
    WRITE_FILE,
    WEB_SEARCH,
    FETCH,
    NOTES,
    READ_OUTPUT,
)
TOOLS = {tool.name: tool for tool in _ALL}


def _mcp_tools() -> Iterable[Tool[Any, Any]]:
    from agents.mcp.tools import mcp_tools  # which imports this package

    return mcp_tools()


# Each gives tools that the tenant in scope has added. They are off until an admin grants them.
TENANT_TOOLS: tuple[Callable[[], Iterable[Tool[Any, Any]]], ...] = (_mcp_tools,)


def all_tools() -> dict[str, Tool[Any, Any]]:
    added = (tool for source in TENANT_TOOLS for tool in source())
    return TOOLS | {tool.name: tool for tool in added if tool.name not in TOOLS}


def find_tool(name: str) -> Tool[Any, Any] | None:
    return TOOLS.get(name) or all_tools().get(name)
