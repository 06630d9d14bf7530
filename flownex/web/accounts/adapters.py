"""Where FlowNex differs from allauth's defaults for passwords and second factors."""

import secrets
from base64 import b32encode
from typing import Any, cast

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import get_language

from flownex.web.accounts.mail import send_letter
from flownex.web.accounts.sessions import IDENTITY
from flownex.web.accounts.setup import password_link
from flownex.web.language import write_to_in
from tenants.members import record_for_person
from tenants.models import User
from tenants.sealing import seal, unseal

_EVENTS = {
    "account/email/password_changed": "password_changed",
    "mfa/email/totp_activated": "two_factor_on",
    "mfa/email/totp_deactivated": "two_factor_off",
    "mfa/email/recovery_codes_generated": "recovery_codes_replaced",
}


class Adapter(DefaultAccountAdapter):  # type: ignore[misc]
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("home")

    def add_message(
        self, request: HttpRequest, level: int, template: str = "", *args: Any, **kw: Any
    ) -> None:
        # The next page already shows that signing in or out worked.
        if not template.endswith(("logged_in.txt", "logged_out.txt")):
            super().add_message(request, level, template, *args, **kw)

    def post_login(self, request: HttpRequest, user: User, **login: Any) -> HttpResponse:
        # Only now: signing in may empty the session, and a second factor may have come between.
        request.session[IDENTITY] = (login["signal_kwargs"] or {}).get("identity")
        write_to_in(user, get_language())
        return cast(HttpResponse, super().post_login(request, user, **login))

    def get_reset_password_from_key_url(self, key: str) -> str:
        return ""  # the letter holds the same kind of link as an admin's

    def send_password_reset_mail(self, user: User, email: str, context: dict[str, Any]) -> None:
        # The page says the same whether or not this works, so that it reveals no account.
        send_letter("password_reset", user.email, link=password_link(user, settings.FLOWNEX_PUBLIC_URL))

    def send_notification_mail(self, template_prefix: str, user: User, *args: Any, **kw: Any) -> None:
        """allauth calls this after each change to an account."""
        record_for_person(user, _EVENTS.get(template_prefix, "account_changed"), actor=user)


class TwoFactorAdapter(DefaultMFAAdapter):  # type: ignore[misc]
    def encrypt(self, text: str) -> str:
        return seal(text)

    def decrypt(self, encrypted_text: str) -> str:
        # Anyone could compute the codes of an empty secret, so a lost one must match nothing.
        return unseal(encrypted_text) or b32encode(secrets.token_bytes(20)).decode()
