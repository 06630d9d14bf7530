"""A member's own API keys. Nobody makes a key for another, as it would open that person's private work."""

from typing import cast

from django import forms
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _

from flownex.web.accounts.mail import public_url
from flownex.web.administration.lists import Listing
from flownex.web.visits import Visit, member_page
from tenants.keys import create_api_key, revoke_api_key
from tenants.models import ApiKey, Member, Role, roles_from


class KeyForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100, help_text=_("What will use it."))
    role = forms.ChoiceField(label=_("Role"))
    days = forms.TypedChoiceField(
        label=_("Expires"),
        choices=[(30, _("In 30 days")), (90, _("In 90 days")), (365, _("In a year")), (0, _("Never"))],
        coerce=int,
        initial=90,
    )

    def __init__(self, data: QueryDict | None, *, member: Member) -> None:
        super().__init__(data)
        within = [(role.value, role.label) for role in Role if member.role in roles_from(role)]
        cast(forms.ChoiceField, self.fields["role"]).choices = within


@member_page("GET", "HEAD", "POST")
def keys(visit: Visit) -> HttpResponse:
    form, made = KeyForm(visit.posted, member=visit.member), ""
    if form.is_valid():
        made = create_api_key(member=visit.member, **form.cleaned_data, actor=visit.member.user)
    own = ApiKey.objects.filter(member=visit.member).select_related("member").order_by("-pk")
    listing = Listing("keys", own, visit.request.GET)
    context = {"form": form, "made": made, "keys": listing, "site": public_url(visit.request)}
    return visit.render("members/keys.html", context, status=400 if form.errors else 200)


@member_page("POST")
def revoke(visit: Visit, key_id: int) -> HttpResponse:
    admin = visit.member.role == Role.ADMIN
    key = get_object_or_404(ApiKey.objects if admin else visit.member.api_keys, pk=key_id)
    revoke_api_key(key=key, actor=visit.member.user)
    messages.success(visit.request, _("The key was revoked."))
    return redirect(visit.url("members" if admin and "all" in visit.request.POST else "keys"))
