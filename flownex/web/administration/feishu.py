"""Settings: the Feishu or Lark app that reports are sent through."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from flownex.web.refusals import noting_refusals
from flownex.web.visits import Visit, admin_page
from graphs.exports.feishu.app import connect_app, disconnect_app
from graphs.models import FeishuApp


class FeishuForm(forms.Form):
    address = forms.CharField(
        label=_("Address"),
        max_length=300,
        initial="https://open.feishu.cn",
        help_text=_("For Lark, https://open.larksuite.com."),
    )
    app_id = forms.CharField(label=_("App ID"), max_length=100)
    secret = forms.CharField(
        label=_("App secret"),
        max_length=200,
        required=False,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("It is stored encrypted and never shown. Leave it empty to keep the stored one."),
    )
    folder = forms.CharField(
        label=_("Folder"),
        max_length=500,
        required=False,
        help_text=_("The link or token of a folder that the app may write in. Empty for the app’s own."),
    )

    def clean_folder(self) -> str:
        token: str = self.cleaned_data["folder"].split("?")[0].split("#")[0].rstrip("/").rsplit("/")[-1]
        if token and not (token.isascii() and token.isalnum() and len(token) <= 100):
            raise forms.ValidationError(_("That is neither a folder’s link nor its token."))
        return token


@admin_page("GET", "HEAD", "POST")
def feishu(visit: Visit) -> HttpResponse:
    if visit.posted and "disconnect" in visit.posted:
        disconnect_app(actor=visit.member.user)
        messages.success(visit.request, _("Feishu was disconnected, and the secret deleted."))
        return redirect(visit.url("feishu_settings"))
    app = FeishuApp.objects.values("address", "app_id", "folder").first()
    form = FeishuForm(visit.posted, initial=dict(app or {}))
    if form.is_valid():
        with noting_refusals(form):
            connect_app(**form.cleaned_data, actor=visit.member.user)
            messages.success(visit.request, _("Feishu accepted the app’s id and secret. They were saved."))
            return redirect(visit.url("feishu_settings"))
    context = {"form": form, "connected": bool(app)}
    return visit.render("administration/feishu.html", context, status=400 if form.errors else 200)
