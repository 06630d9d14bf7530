"""Settings: the least review that a task gets, and whether people may approve their own."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from flownex.web.visits import Visit, admin_page
from graphs.models import TaskGraph
from graphs.preferences import review_rules, set_review_rules


class ReviewRulesForm(forms.Form):
    minimum = forms.ChoiceField(
        label=_("Least review"),
        choices=TaskGraph.Review.choices,
        help_text=_("Every new task gets at least this, also from the API and the command line."),
    )
    ban = forms.BooleanField(label=_("Nobody may approve a task that they started"), required=False)


def rules_form() -> ReviewRulesForm:
    rules = review_rules()
    return ReviewRulesForm(initial={"minimum": rules.minimum, "ban": not rules.self_approval})


@admin_page("POST")
def review(visit: Visit) -> HttpResponse:
    form = ReviewRulesForm(visit.posted)
    if form.is_valid():
        chosen = form.cleaned_data
        set_review_rules(minimum=chosen["minimum"], self_approval=not chosen["ban"], actor=visit.member.user)
        messages.success(visit.request, _("The setting was saved."))
    else:
        messages.error(visit.request, _("Choose one of the review modes."))
    return redirect(visit.url("settings"))
