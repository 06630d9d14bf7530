"""Paging for a page that has several lists, each under its own parameter."""

from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import QueryDict

PAGE_SIZE = 25


@dataclass
class Listing:
    """Give it to `parts/pager.html` as `at`, and its `page`."""

    name: str
    rows: QuerySet[Any]
    query: QueryDict

    def __post_init__(self) -> None:
        self.page = Paginator(self.rows, PAGE_SIZE).get_page(self.query.get(self.name))

    def link(self, *, page: int) -> str:
        query = self.query.copy()
        query[self.name] = str(page)
        return f"?{query.urlencode()}#{self.name}"
