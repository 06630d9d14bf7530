"""The report's editor. Its script sends the whole arrangement as one field."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from pydantic import ValidationError

from flownex.web.visits import Visit, member_page
from graphs.models import Claim
from graphs.reports.editing import Faults, Overtaken, check_editable, citable_claims, edit_report
from graphs.reports.wanted import Wanted, as_wanted
from tenants.refusal import Refusal


class _Saved(forms.Form):
    base = forms.IntegerField(min_value=1)
    content = forms.CharField()

    def clean_content(self) -> Wanted:
        try:
            return Wanted.model_validate_json(self.cleaned_data["content"])
        except ValidationError:
            raise forms.ValidationError("unreadable") from None


@member_page("GET", "HEAD", "POST")
def editor(visit: Visit, task_id: UUID) -> HttpResponse:
    task, form = visit.task(task_id), _Saved(visit.posted)
    back = visit.url("task", task.pk) + "?tab=report"
    wanted, refusal = None, None
    try:
        if form.is_valid():
            wanted = form.cleaned_data["content"]
            changed = edit_report(
                task=task, base=form.cleaned_data["base"], wanted=wanted, member=visit.member
            )
            news = _("Your edit is being verified, and will be the next version.")
            messages.success(visit.request, news if changed else _("Nothing was changed."))
            return redirect(visit.url_after_action(task.pk, "?tab=report"))
        check_editable(task, visit.member)
    except Refusal as error:
        if not (wanted and task.latest_report()):
            messages.error(visit.request, str(error))
            return redirect(back)
        refusal = error
    report = task.latest_report()
    assert report
    wanted, faults = wanted or as_wanted(report), refusal.faults if isinstance(refusal, Faults) else {}
    named = {pk for section in wanted.sections for line in section.sentences for pk in line.claims}
    claims = Claim.objects.filter(task=task).only("ref", "text").in_bulk(named)
    sections = [
        (
            section,
            [
                (
                    line,
                    [claims[pk] for pk in line.claims if pk in claims],
                    faults.get(" ".join(line.text.split())),
                )
                for line in section.sentences
            ],
        )
        for section in wanted.sections
    ]
    context = {
        "task": task,
        "report": report,  # after a refusal too, so that saving again replaces the version that was named
        "sections": sections,
        "citable": citable_claims(task),
        "back": back,
        "refusal": _("Some sentences need another look.") if faults else refusal,
        "overtaken": isinstance(refusal, Overtaken) and form.cleaned_data["base"],
    }
    return visit.render("report/editor.html", context, status=409 if refusal else 200)
