"""Lists come a page at a time, as `{"items", "count"}`."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet
from ninja import Field, Schema
from pydantic import BaseModel

Item = TypeVar("Item")

LARGEST_NUMBER = 2**31 - 1


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    count: int = Field(description="Over all pages.")


class Paging(Schema):
    limit: int = Field(100, ge=1, le=1_000)
    offset: int = Field(0, ge=0, le=LARGEST_NUMBER)

    def page(self, rows: QuerySet[Any] | Sequence[Any], show: Callable[[Any], Item]) -> Page[Item]:
        count = rows.count() if isinstance(rows, QuerySet) else len(rows)
        return Page(items=[show(row) for row in rows[self.offset : self.offset + self.limit]], count=count)
