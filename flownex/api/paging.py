"""Lists come a page at a time, as `{"items", "count"}`."""

from collections.abc import Callable
from typing import TypeVar

from django.db.models import Model, QuerySet
from ninja import Field, Schema

Row = TypeVar("Row", bound=Model)
Item = TypeVar("Item")

LARGEST_NUMBER = 2**31 - 1


class Paging(Schema):
    limit: int = Field(100, ge=1, le=1_000)
    offset: int = Field(0, ge=0, le=LARGEST_NUMBER)

    def items(self, rows: QuerySet[Row], show: Callable[[Row], Item]) -> list[Item]:
        return [show(row) for row in rows[self.offset : self.offset + self.limit]]
