"""What passes between a caller, the child process that supervises a script, and the script's confinement."""

from typing import Any, Literal

from pydantic import BaseModel

from knowledge.tables.queries import Source, Value

Engine = Literal["monty", "bubblewrap"]

MOST_PRINTED = 8_000  # characters that are kept
MOST_OUTPUT = 2_000_000  # characters of all that a script prints, writes and returns
MOST_CELLS = 1_000_000
MOST_ROWS = 200
MOST_FILES = 20

# Runs before each script, on either engine.
PRELUDE = """
result = None
written = {}
def write(name, text):
    written[name] = text
"""


class Job(BaseModel, frozen=True):
    script: str
    engine: Engine
    seconds: float
    memory_mb: int
    tables: dict[str, Source] = {}
    files: dict[str, str] = {}
    trace: bool = False  # also find out which of the result's columns depend on the tables


class Inputs(BaseModel, frozen=True):
    tables: dict[str, list[dict[str, Value]]]
    files: dict[str, str]


class Ending(BaseModel, frozen=True):
    """As an engine reports it. The script may have had a hand in all of it."""

    result: Any = None
    written: dict[str, str] = {}
    printed: str = ""
    exception: str = ""  # the name of its class
    error: str = ""


class Run(BaseModel, frozen=True):
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[Value, ...], ...] = ()
    truncated: bool = False
    from_cells: tuple[bool, ...] = ()
    written: dict[str, str] = {}
    printed: str = ""
    error: str = ""
    confined: bool = False  # the error is that it ran into its confinement
