"""The page of one's own account, and the door to allauth's pages that change it."""

from collections.abc import Callable
from typing import cast

from allauth.mfa.models import Authenticator
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from flownex.web.accounts.sessions import identity_of, session_memberships
from tenants.models import Identity, Provider, User
from tenants.scope import across_tenants

View = Callable[[HttpRequest], HttpResponse]


@never_cache
@login_required
@require_safe
def account(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    members = [one for one in session_memberships(user, request.session) if not one.tenant.suspended_at]
    providers = across_tenants(Provider).filter(tenant__in=[member.tenant for member in members])
    connected = set(across_tenants(Identity).filter(member__in=members).values_list("tenant", flat=True))
    codes = Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES).first()
    context = {
        "whole": _is_whole(request),
        "two_factor": has_two_factor(user),
        "codes_left": len(codes.wrap().get_unused_codes()) if codes else 0,
        "providers": [(one, one.tenant_id in connected) for one in providers.select_related("tenant")],
    }
    return render(request, "account/account.html", context)


def has_two_factor(user: User) -> bool:
    return bool(Authenticator.objects.filter(user=user, type=Authenticator.Type.TOTP).exists())


def after_password(view: View, *, with_two_factor: bool = False) -> View:
    """A tenant's provider must not be able to change an account, which may open other tenants too."""

    @never_cache
    @login_required
    def page(request: HttpRequest) -> HttpResponse:
        if not _is_whole(request) or (with_two_factor and not has_two_factor(cast(User, request.user))):
            return redirect("account")
        return view(request)

    return page


def _is_whole(request: HttpRequest) -> bool:
    return identity_of(request.session) is None and cast(User, request.user).has_usable_password()
