"""The format of a backup: a zip of these members.

manifest.json               a `Manifest`
tables/APP.MODEL.jsonl      one JSON array a row, in the order of the table's `columns`
blobs/TENANT_ID/DIGEST
"""

import json
from base64 import b64encode
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from django.db import models
from pydantic import BaseModel

from flownex.operations.schema import Migration

FORMAT = 1  # rises when an older release could not read the archive
MANIFEST = "manifest.json"
BLOBS = "blobs/"


class Table(BaseModel, frozen=True):
    columns: list[str]
    rows: int


class Manifest(BaseModel, frozen=True):
    format: int
    release: str
    created_at: datetime
    key_fingerprint: str
    key_location: str
    migrations: list[Migration]
    tables: dict[str, Table]
    blobs: int

    @property
    def contents(self) -> str:
        rows = sum(table.rows for table in self.tables.values())
        return f"{rows:,} rows and {self.blobs:,} files"


def table_member(label: str) -> str:
    return f"tables/{label}.jsonl"


def encode_row(values: Sequence[object] | Mapping[str, object]) -> bytes:
    return json.dumps(values, separators=(",", ":"), default=_as_text).encode() + b"\n"


def decode_row(line: bytes, fields: "Sequence[models.Field[Any, Any]]") -> dict[str, object]:
    row = {}
    for field, value in zip(fields, json.loads(line), strict=True):
        if value is None and isinstance(field, models.JSONField) and not field.null:
            row[field.attname] = models.Value(None, field)  # JSON's null, not SQL's
        else:
            row[field.attname] = field.to_python(value)
    return dict(row)


def _as_text(value: object) -> str:
    """What a field's `to_python` reads back. Django's own encoder would drop a time's microseconds."""
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)
