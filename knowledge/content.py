"""What a reader makes of a file, before anything is stored."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from tenants.refusal import Refusal


class Unreadable(Refusal):
    """The file cannot be read. The message gives the cause, without the file's name."""


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Block(_Frozen):
    """A passage to be.

    In `text`, a newline ends a paragraph, list item, table row or line of code; soft wraps are joined.
    Only `prose` holds sentences. Figure labels, contents lists and name lists are `other`.
    """

    text: str
    locator: str
    heading: str = ""
    page: int | None = None
    kind: Literal["prose", "table", "code", "other"] = "prose"


class Column(_Frozen):
    name: str
    type: Literal["text", "integer", "number", "date", "boolean"]
    unit: str = ""  # a currency sign or code, "%", or empty
    examples: tuple[str, ...] = ()  # the distinct values in order of appearance, the first 30 at most
    distinct: int = 0


class TableContent(_Frozen):
    """A whole table. Its rows are in a Parquet file, in the source's order."""

    name: str
    locator: str
    title: str = ""
    columns: tuple[Column, ...]
    row_count: int
    parquet: str  # the file's path
    notes: tuple[str, ...] = ()  # how the table was understood, in sentences


class Reading(_Frozen):
    blocks: tuple[Block, ...] = ()
    tables: tuple[TableContent, ...] = ()
    warnings: tuple[str, ...] = ()  # what was only partly read, and why


class Limits(_Frozen):
    """The settings that readers obey; they run in a child process, without Django's."""

    pages: int
    table_rows: int
    unpacked_bytes: int
