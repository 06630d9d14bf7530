"""The HTTP API under /api/v1. `docs/api.md` describes it."""

from importlib.metadata import version

from ninja import NinjaAPI

from flownex.api import errors, events, nodes, tasks
from flownex.api.auth import BearerKey, in_tenant_scope

api = NinjaAPI(
    title="FlowNex",
    version=version("flownex"),
    urls_namespace="api",
    auth=BearerKey(),
    docs_url=None,  # the interactive page loads its scripts from a CDN
)
api.add_decorator(in_tenant_scope)
errors.add_handlers(api)
for routes in (tasks, events, nodes):
    api.add_router("", routes.router)
