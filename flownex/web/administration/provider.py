"""Set up the tenant's single sign-on, or take it away."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from flownex.web.accounts.provider_calls import check_issuer
from flownex.web.refusals import noting_refusals, refusals_as_invalid
from flownex.web.visits import Visit, admin_page
from tenants.models import Provider
from tenants.providers import remove_provider, save_provider


class ProviderForm(forms.Form):
    issuer = forms.CharField(
        label=_("Issuer"),
        max_length=450,
        help_text=_("Such as https://login.example.com/realms/staff. It is checked when you save."),
    )
    client_id = forms.CharField(label=_("Client ID"), max_length=190)
    secret = forms.CharField(
        label=_("Client secret"),
        required=False,
        max_length=1_000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("Stored encrypted, and never shown. Empty keeps the present one."),
    )

    def clean_issuer(self) -> str:
        with refusals_as_invalid():
            return check_issuer(self.cleaned_data["issuer"])


@admin_page("GET", "HEAD", "POST")
def provider(visit: Visit) -> HttpResponse:
    if "remove" in visit.request.POST:
        remove_provider(actor=visit.member.user)
        messages.success(visit.request, _("Single sign-on is off."))
        return redirect(visit.url("members"))
    present = Provider.objects.first()
    form = ProviderForm(visit.posted, initial=forms.model_to_dict(present) if present else None)
    if form.is_valid():
        with noting_refusals(form, "secret"):
            save_provider(**form.cleaned_data, actor=visit.member.user)
            messages.success(visit.request, _("Single sign-on was saved."))
            return redirect(visit.url("members"))
    path = reverse("openid_connect_callback", args=[visit.member.tenant.code])
    context = {"form": form, "present": present, "callback": visit.request.build_absolute_uri(path)}
    return visit.render("members/provider.html", context, status=400 if form.errors else 200)
