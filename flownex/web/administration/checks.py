"""Settings: what becomes of weak claims, and how each kind of check has fared with people."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from flownex.web.administration.review import rules_form
from flownex.web.visits import Visit, admin_page
from graphs.models import TaskGraph
from graphs.preferences import set_weak_claims, weak_claims_setting
from graphs.review.track_records import track_records


class WeakClaimsForm(forms.Form):
    choice = forms.ChoiceField(
        label=_("Claims that stay weak"),
        choices=TaskGraph.WeakClaims.choices,
        help_text=_("It applies to new tasks. A claim that failed an exact check is in no report."),
    )


@admin_page("GET", "HEAD", "POST")
def settings(visit: Visit) -> HttpResponse:
    form = WeakClaimsForm(visit.posted, initial={"choice": weak_claims_setting()})
    if form.is_valid():
        set_weak_claims(choice=form.cleaned_data["choice"], actor=visit.member.user)
        messages.success(visit.request, _("The setting was saved."))
        return redirect(visit.url("settings"))
    context = {"form": form, "review_form": rules_form(), "records": track_records()}
    return visit.render("administration/settings.html", context, status=400 if form.errors else 200)
