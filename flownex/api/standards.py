"""The templates and policies that the tenant's admins have saved."""

from ninja import Query, Router, Schema

from flownex.api.auth import ApiRequest
from flownex.api.paging import Page, Paging
from graphs.standards import standards

router = Router(tags=["tasks"])


class StandardJson(Schema):
    name: str
    use: str
    file_name: str


@router.get("/standards", response=Page[StandardJson])
def list_standards(request: ApiRequest, paging: Query[Paging]) -> Page[StandardJson]:
    """Give their names as a new task's `standards`."""
    return paging.page(standards(), StandardJson.from_orm)
