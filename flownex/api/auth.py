"""A bearer key acts as its member, inside that member's tenant."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest
from ninja.security import HttpBearer

from tenants.keys import member_for_key
from tenants.models import Member
from tenants.scope import tenant_scope


class ApiRequest(HttpRequest):
    auth: Member


class BearerKey(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> Member | None:
        return member_for_key(token.strip())


def in_tenant_scope(route: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(route)
    def scoped(request: ApiRequest, **arguments: Any) -> Any:
        with tenant_scope(request.auth.tenant_id):
            return route(request, **arguments)

    return scoped
