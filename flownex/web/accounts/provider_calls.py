"""Calls to a tenant's OpenID Connect provider. allauth makes them with requests, here behind the guard."""

import time
from typing import Any

import httpx2
import requests
from django.utils.translation import gettext as _
from requests.adapters import BaseAdapter

from tenants.outbound.clients import http_client
from tenants.outbound.network import check_address, current_network
from tenants.refusal import Refusal

DISCOVERY = "/.well-known/openid-configuration"
SECONDS = 10
MOST_BYTES = 1_000_000
_NEEDED = ("issuer", "authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")


def provider_session() -> requests.Session:
    session = requests.Session()
    session.trust_env = False  # or the operator's .netrc would be sent
    for scheme in ("http://", "https://"):
        session.mount(scheme, _Guarded())
    return session


def check_issuer(typed: str) -> str:
    """The issuer as the provider itself names it, or a `Refusal` that says what is wrong with it."""
    address = check_address(typed).removesuffix(DISCOVERY).rstrip("/")
    with provider_session() as session:
        answer = session.get(address + DISCOVERY)
    try:
        issuer, *_endpoints = (str(answer.json()[name]) for name in _NEEDED)
    except (ValueError, KeyError, TypeError):
        message = _("%(address)s does not describe an OpenID Connect provider (status %(status)s).")
        raise Refusal(message % {"address": address + DISCOVERY, "status": answer.status_code}) from None
    if issuer.rstrip("/") != address:
        raise Refusal(_("The provider calls itself %(issuer)s. Enter that.") % {"issuer": issuer[:200]})
    return issuer


class _Guarded(BaseAdapter):
    """It follows no redirect, and raises `Refusal`."""

    def send(self, request: requests.PreparedRequest, *args: Any, **options: Any) -> requests.Response:
        url, answer = httpx2.URL(request.url or ""), requests.Response()
        # The ID token is believed because of who sent it, and only TLS shows that.
        if url.scheme != "https" and not current_network().is_listed(url):
            raise Refusal(_("The provider’s addresses must start with https://."))
        headers: Any = {**request.headers, "Accept-Encoding": "identity"}
        body: Any = request.body
        content, deadline = b"", time.monotonic() + SECONDS
        try:
            with (
                http_client(timeout=SECONDS) as client,
                client.stream(request.method or "GET", url, headers=headers, content=body) as reply,
            ):
                for chunk in reply.iter_raw():
                    content += chunk
                    if len(content) > MOST_BYTES or time.monotonic() > deadline:
                        raise Refusal(_("The provider’s answer is too long or too slow."))
        except Refusal:
            raise
        except httpx2.HTTPError as error:
            raise Refusal(_("%(host)s cannot be reached.") % {"host": url.host}) from error
        answer.status_code, answer._content, answer.request = reply.status_code, content, request
        answer.headers["Content-Type"] = reply.headers.get("Content-Type", "")
        return answer

    def close(self) -> None:
        """Each call has closed its own connection."""
