"""Signing in through a tenant's provider. allauth speaks the protocol; `tenants.providers` has the rules."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

from allauth.core.exceptions import ImmediateHttpResponse
from allauth.decorators import rate_limit
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter, get_adapter
from allauth.socialaccount.models import SocialApp, SocialLogin
from allauth.socialaccount.providers import registry
from allauth.socialaccount.providers.openid_connect import views as allauth
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from django import forms
from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from flownex.web.accounts.passwords import sign_in
from flownex.web.accounts.provider_calls import DISCOVERY, provider_session
from flownex.web.accounts.sessions import identity_of
from flownex.web.visits import Visit, member_page
from tenants import providers
from tenants.invitations import is_in_use, open_invitations
from tenants.models import Identity, Member, Provider
from tenants.refusal import Refusal
from tenants.scope import across_tenants, tenant_scope
from tenants.secrets import read_secret

logger = logging.getLogger(__name__)

# As an installed app, it would make every command import requests.
registry.register(OpenIDConnectProvider)

_NONE = _("That organisation has no single sign-on. Check the code, or sign in with a password.")


class OrganisationForm(forms.Form):
    organisation = forms.CharField(
        label=_("Organisation code"),
        max_length=50,
        help_text=_("What follows /t/ in the address of its pages."),
        widget=forms.TextInput({"autofocus": True, "autocapitalize": "none"}),
    )


class ProviderAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    """A provider's id is its tenant's code. allauth's own tables of apps and accounts stay empty."""

    def list_apps(self, request: HttpRequest, provider: str = "", client_id: str = "") -> list[SocialApp]:
        found = _provider_of(provider)
        if found is None:
            return []
        with tenant_scope(found.tenant_id):
            secret = read_secret(providers.SECRET)
        options = {"server_url": found.issuer.rstrip("/") + DISCOVERY, "oauth_pkce_enabled": True}
        names = {"provider": "openid_connect", "provider_id": provider, "name": provider}
        return [SocialApp(**names, client_id=found.client_id, secret=secret, settings=options)]

    def get_requests_session(self) -> Any:
        return provider_session()

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> None:
        provider = _provider_of(sociallogin.account.provider)
        token = sociallogin.account.extra_data["id_token"]
        if provider is None or (token["iss"], str(token["sub"])) != (
            provider.issuer,
            sociallogin.account.uid,
        ):
            raise Refusal(_("The provider’s answer is not from the issuer that is set up."))
        with tenant_scope(provider.tenant_id):
            raise ImmediateHttpResponse(_arrive(request, provider, sociallogin))

    def on_authentication_error(self, request: HttpRequest, provider: object, **cause: Any) -> None:
        if cause["exception"]:
            raise Refusal(
                _("The provider did not confirm the sign-in. Your admin can check its client secret.")
            )
        raise Refusal(_("The sign-in was cancelled, refused or took too long. Try again."))


@never_cache
@rate_limit(action="login")  # type: ignore[untyped-decorator]
def choose(request: HttpRequest) -> HttpResponse:
    wanted = request.GET.get("next", "")
    wanted = wanted if url_has_allowed_host_and_scheme(wanted, None) else ""
    code = request.GET.get("organisation") or (wanted.split("/")[2] if wanted.startswith("/t/") else "")
    form = OrganisationForm(
        request.POST if request.method == "POST" else None, initial={"organisation": code}
    )
    if form.is_valid():
        code = form.cleaned_data["organisation"].lower()
        if _provider_of(code):
            return begin(request, code, to=wanted if wanted.startswith(f"/t/{code}/") else "")
        form.add_error("organisation", _NONE)
    return render(request, "account/choose_provider.html", {"form": form})


def begin(request: HttpRequest, code: str, **purpose: object) -> HttpResponse:
    try:
        with _distrusting():
            provider = get_adapter().get_provider(request, code)
            address = provider.redirect(request, "login", data=purpose).url
    except Refusal as refusal:
        return _failed(request, refusal)
    # Not a redirect: the content security policy lets a form lead to no other site.
    response = render(request, "account/to_provider.html", {"address": address})
    response["Refresh"] = f"0; url={address}"
    return response


@never_cache
def callback(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        if not _provider_of(provider_id):
            raise Refusal(_NONE)
        with _distrusting():
            return cast(HttpResponse, allauth.callback(request, provider_id))
    except Refusal as refusal:
        return _failed(request, refusal)


@member_page("POST")
def connection(visit: Visit) -> HttpResponse:
    """Connect the member to who they are at the provider, or disconnect them."""
    if identity_of(visit.request.session) or not Provider.objects.exists():
        return redirect("account")
    if "disconnect" not in visit.request.POST:
        return begin(visit.request, visit.member.tenant.code, member=visit.member.pk)
    providers.disconnect(member=visit.member)
    messages.success(visit.request, _("Single sign-on is disconnected."))
    return redirect("account")


def _arrive(request: HttpRequest, provider: Provider, login: SocialLogin) -> HttpResponse:
    purpose, subject = login.state["data"], login.account.uid
    if not 0 < len(subject) <= 255 or not subject.isprintable():
        raise ValueError("The subject is malformed.")
    if "member" in purpose:
        member = Member.objects.filter(pk=purpose["member"], user=request.user.pk).first()
        if member is None or identity_of(request.session):
            raise Refusal(_("Sign in with your password, and connect again."))
        providers.connect(member=member, subject=subject)
        messages.success(request, _("Single sign-on is connected."))
        return redirect("account")
    identity = None if "invitation" in purpose else Identity.objects.filter(subject=subject).first()
    identity = identity or _join(provider, login)
    logout(request)
    tasks = reverse("tasks", args=[provider.tenant.code])
    try:
        return sign_in(request, identity.member.user, to=purpose.get("to") or tasks, through=identity)
    except Exception:
        logout(request)  # signed in, but not yet marked, the session would open the whole account
        raise


def _join(provider: Provider, login: SocialLogin) -> Identity:
    """With the invitation whose link led here, or else one to an address that the provider has verified."""
    invitations, link = (
        open_invitations().filter(tenant=provider.tenant),
        login.state["data"].get("invitation"),
    )
    verified = [address.email.lower() for address in login.email_addresses if address.verified]
    invitation = (invitations.filter(pk=link) if link else invitations.filter(email__in=verified)).first()
    if invitation is None or is_in_use(invitation.email):
        raise Refusal(
            _(
                "That account at the provider is not connected to a member. If you are one, sign in with "
                "your password and connect it under “Your account”. If you are invited, open the link."
            )
        )
    return providers.join(invitation=invitation, subject=login.account.uid)


def _provider_of(code: str) -> Provider | None:
    found = across_tenants(Provider).filter(tenant__code=code or "", tenant__suspended_at=None)
    return found.select_related("tenant").first()


@contextmanager
def _distrusting() -> Iterator[None]:
    """allauth expects well-formed answers, and a tenant's provider can send anything."""
    try:
        yield
    except Refusal:
        raise
    except Exception as error:
        logger.warning("Single sign-on failed with %s.", type(error).__name__)  # its text may hold a token
        raise Refusal(_("The provider’s answer could not be used.")) from error


def _failed(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    return render(request, "account/provider_failed.html", {"cause": str(refusal)}, status=400)
