"""Functions for a child process to run."""

import os
import time
from pathlib import Path

from pydantic import BaseModel

from tenants.refusal import Refusal


class Note(BaseModel):
    text: str = ""


def shout(note: Note) -> Note:
    print("noise on standard output", flush=True)
    return Note(text=note.text.upper())


def environment(note: Note) -> Note:
    return Note(text=os.environ.get(note.text, "unset"))


def process_id(note: Note) -> Note:
    return Note(text=str(os.getpid()))


def refuse(note: Note) -> Note:
    raise Refusal(note.text)


def hang(note: Note) -> Note:
    if note.text:
        Path(note.text).write_text(str(os.getpid()))
    time.sleep(60)
    return note


def hoard(note: Note) -> Note:
    return Note(text=str(len(bytearray(1 << 30))))


def abort(note: Note) -> Note:
    os.abort()


def divide(note: Note) -> Note:
    return Note(text=str(1 / len(note.text)))


def query(note: Note) -> Note:
    import duckdb

    return Note(text=str(duckdb.connect(config={"threads": 2}).sql(note.text).fetchall()[0][0]))
