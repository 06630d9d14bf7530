"""Sending an invitation, and the page that its link opens."""

from typing import cast

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from flownex.web.accounts import single_sign_on
from flownex.web.accounts.mail import public_url, send_letter
from flownex.web.accounts.passwords import PasswordForm, sign_in, spent
from flownex.web.accounts.sessions import identity_of
from flownex.web.refusals import noting_refusals
from tenants.invitations import DAYS, accept, invitation_for, is_in_use
from tenants.models import Invitation, Provider, User
from tenants.scope import across_tenants


def deliver(request: HttpRequest, token: str) -> str:
    """Send the invitation by email. If that cannot be done, returns its link, for the sender to pass on."""
    sent, link = cast(Invitation, invitation_for(token)), public_url(request) + reverse("join", args=[token])
    sender = cast(User, request.user).email
    if not send_letter("invitation", sent.email, name=sent.tenant.name, sender=sender, link=link, days=DAYS):
        return link
    messages.success(request, _("An invitation was sent to %(email)s.") % {"email": sent.email})
    return ""


@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = invitation_for(token)
    if invitation is None:
        return spent(request)
    user, new, posted = request.user, not is_in_use(invitation.email), request.method == "POST"
    own = isinstance(user, User) and user.email == invitation.email and not identity_of(request.session)
    if posted and new and "provider" in request.POST:
        return single_sign_on.begin(request, invitation.tenant.code, invitation=invitation.pk)
    form = (PasswordForm if new else forms.Form)(request.POST if posted else None)
    if form.is_valid() and (new or own):
        tasks = reverse("tasks", args=[invitation.tenant.code])
        with noting_refusals(form):
            if new:
                member = accept(invitation=invitation, password=form.cleaned_data["password"])
                return sign_in(request, member.user, to=tasks)
            accept(invitation=invitation, user=cast(User, user))
            return redirect(tasks)
    provider = across_tenants(Provider).filter(tenant=invitation.tenant).exists()
    context = {"invitation": invitation, "form": form, "new": new, "own": own, "provider": provider}
    return render(request, "account/join.html", context)
