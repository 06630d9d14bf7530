"""The registry of tools. Agents reach them only through the sandbox."""

from typing import Any

from agents.tools.files import READ_FILE, WRITE_FILE
from agents.tools.passages import READ_DOCUMENT, READ_DRAFT, SEARCH, SEARCH_EACH
from agents.tools.sources import LIST_SOURCES
from agents.tools.sql import SQL
from agents.tools.tool import Tool

_ALL: tuple[Tool[Any, Any], ...] = (
    LIST_SOURCES,
    SEARCH,
    SEARCH_EACH,
    READ_DOCUMENT,
    READ_DRAFT,
    SQL,
    READ_FILE,
    WRITE_FILE,
)
TOOLS = {tool.name: tool for tool in _ALL}
