"""The templates and policies that the tenant's admins have saved."""

from ninja import Query, Router, Schema

from flownex.api.auth import ApiRequest
from flownex.api.paging import Paging
from graphs.standards import standards

router = Router(tags=["tasks"])


class StandardJson(Schema):
    name: str
    use: str
    file_name: str


class StandardPage(Schema):
    items: list[StandardJson]
    count: int


@router.get("/standards")
def list_standards(request: ApiRequest, paging: Query[Paging]) -> StandardPage:
    """Give their names as a new task's `standards`."""
    return StandardPage(items=paging.items(standards(), StandardJson.from_orm), count=standards().count())
