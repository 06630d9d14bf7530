"""The HTTP API under /api/v1. `docs/api.md` describes it."""

from importlib.metadata import version

from django.http import HttpRequest
from ninja import NinjaAPI
from ninja.operation import Operation
from ninja.renderers import BaseRenderer
from pydantic_core import to_json

from flownex.api import (
    audit,
    calls,
    collections,
    conversations,
    documents,
    errors,
    events,
    exports,
    files,
    inbox,
    nodes,
    plans,
    replay,
    reports,
    review,
    standards,
    tasks,
)
from flownex.api.auth import BearerKey, in_tenant_scope


class _Json(BaseRenderer):
    """As pydantic writes it, so that a task or an event reads the same here, in a stream and in a file."""

    media_type = "application/json"

    def render(self, request: HttpRequest, data: object, *, response_status: int) -> bytes:
        return to_json(data)


class _Api(NinjaAPI):
    def get_openapi_operation_id(self, operation: Operation) -> str:
        """Generated clients name their methods after it, so it must not depend on the route's module."""
        return str(operation.view_func.__name__)


api = _Api(
    title="FlowNex",
    version=version("flownex"),
    urls_namespace="api",
    auth=BearerKey(),
    renderer=_Json(),
    docs_url=None,  # the interactive page loads its scripts from a CDN
)
api.add_decorator(in_tenant_scope)
errors.add_handlers(api)
for routes in (
    calls,
    tasks,
    plans,
    conversations,
    standards,
    reports,
    replay,
    exports,
    review,
    inbox,
    events,
    nodes,
    collections,
    documents,
    files,
    audit,
):
    api.add_router("", routes.router)
