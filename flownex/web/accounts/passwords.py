"""Setting a password: for the first admin, through a link, and after asking for one by email."""

from typing import cast
from uuid import UUID

from allauth.account import views as allauth
from allauth.account.utils import perform_login
from django import forms
from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from flownex.web.accounts import setup
from flownex.web.refusals import noting_refusals
from tenants.members import record_for_person
from tenants.models import Identity, User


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


def sign_in(
    request: HttpRequest, user: User, *, to: str = "", through: Identity | None = None
) -> HttpResponse:
    """It asks for the second factor first, if the person has one."""
    marks = {"identity": through.pk} if through else None
    return cast(HttpResponse, perform_login(request, user, redirect_url=to, signal_kwargs=marks))


@never_cache
def first_admin(request: HttpRequest, token: str) -> HttpResponse:
    if not setup.opens_first_admin(token):
        return spent(request)
    form = FirstAdminForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with noting_refusals(form):
            return sign_in(request, setup.create_first_admin(**form.cleaned_data))
    return render(request, "account/first_admin.html", {"form": form})


@never_cache
def set_password(request: HttpRequest, user_id: UUID, token: str) -> HttpResponse:
    user = setup.user_of_password_link(user_id, token)
    if user is None:
        return spent(request)
    form = PasswordForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        user.set_password(form.cleaned_data["password"])
        user.save(update_fields=["password"])
        record_for_person(user, "password_set", actor=user)
        return sign_in(request, user)
    return render(request, "account/set_password.html", {"form": form, "email": user.email})


@never_cache
def reset_password(request: HttpRequest) -> HttpResponse:
    if not settings.FLOWNEX_EMAIL:
        return render(request, "account/no_email.html")
    return cast(HttpResponse, allauth.password_reset(request))


def spent(request: HttpRequest) -> HttpResponse:
    return render(request, "account/spent_link.html", status=404)
