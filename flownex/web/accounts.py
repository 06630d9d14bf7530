"""Ways to an account. allauth signs people in; there is no sign-up, only one-time links."""

from typing import Any, cast
from uuid import UUID

from allauth.account import views as allauth
from allauth.account.adapter import DefaultAccountAdapter
from django import forms
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from flownex.web import setup
from tenants.models import User
from tenants.refusal import Refusal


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


class PasswordForm(forms.Form):
    password = forms.CharField(
        label=_("Password"),
        help_text=_("At least 10 characters."),
        strip=False,
        validators=[validate_password],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


class FirstAdminForm(PasswordForm):
    email = forms.EmailField(
        label=_("Email"),
        max_length=254,
        widget=forms.EmailInput({"autocomplete": "email", "autofocus": True}),
    )
    organisation = forms.CharField(label=_("Organisation name"), max_length=200)

    field_order = ["email", "password", "organisation"]


@never_cache
def first_admin(request: HttpRequest, token: str) -> HttpResponse:
    if not setup.opens_first_admin(token):
        return _spent(request)
    form = FirstAdminForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            login(request, setup.create_first_admin(**form.cleaned_data))
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            return redirect("home")
    return render(request, "account/first_admin.html", {"form": form})


@never_cache
def set_password(request: HttpRequest, user_id: UUID, token: str) -> HttpResponse:
    user = setup.user_of_password_link(user_id, token)
    if user is None:
        return _spent(request)
    form = PasswordForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        user.set_password(form.cleaned_data["password"])
        user.save(update_fields=["password"])
        login(request, user)
        return redirect("home")
    return render(request, "account/set_password.html", {"form": form, "email": user.email})


@login_required
def change_password(request: HttpRequest) -> HttpResponse:
    if not cast(User, request.user).has_usable_password():
        return redirect("home")
    return cast(HttpResponse, allauth.password_change(request))


def _spent(request: HttpRequest) -> HttpResponse:
    return render(request, "account/spent_link.html", status=404)
