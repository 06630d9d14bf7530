"""The events that match a search, as a download that is never whole in memory."""

import csv
import io
import json
from collections.abc import AsyncIterator, Iterable
from typing import Literal

from asgiref.sync import sync_to_async
from django.db import connection
from django.http import StreamingHttpResponse
from django.utils import timezone

from graphs.history.auditing import Found, Row, Search, find
from tenants.models import Member
from tenants.scope import tenant_scope

Format = Literal["jsonl", "csv"]

BATCH = 1_000
_TYPES = {"jsonl": "application/jsonl; charset=utf-8", "csv": "text/csv; charset=utf-8"}
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def download(member: Member, search: Search, format: Format) -> StreamingHttpResponse:
    first = find(member, search, limit=BATCH)  # so that a refusal comes before the response begins
    name = f"audit-{member.tenant.code}-{timezone.now():%Y%m%d}.{format}"
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(_chunks(member, search, format, first), _TYPES[format], headers=headers)


async def _chunks(member: Member, search: Search, format: Format, found: Found) -> AsyncIterator[str]:
    write = _as_csv if format == "csv" else _as_json_lines
    if format == "csv":
        yield "\ufeff" + ",".join(Row.model_fields) + "\r\n"  # by this mark Excel knows UTF-8
    yield write(found.rows)
    while found.next:
        found = await sync_to_async(_older)(member, search, found.next)
        yield write(found.rows)


def _older(member: Member, search: Search, before: str) -> Found:
    try:
        with tenant_scope(member.tenant_id):
            return find(member, search, before=before, limit=BATCH)
    finally:
        connection.close()  # a slow download must not hold one


def _as_json_lines(rows: Iterable[Row]) -> str:
    # In ASCII, no character of a summary can pass for the end of a line.
    return "".join(json.dumps(row.as_json()) + "\n" for row in rows)


def _as_csv(rows: Iterable[Row]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerows(map(_cell, row.as_json().values()) for row in rows)
    return text.getvalue()


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value, ensure_ascii=False)
    return f"'{value}" if value.lstrip().startswith(_FORMULA_STARTS) else value
