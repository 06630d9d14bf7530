"""The page that compares two versions of a report."""

from uuid import UUID

from django import forms
from django.http import Http404, HttpResponse

from flownex.web.visits import Visit, member_page
from graphs.reports.comparison import compare


class _Versions(forms.Form):
    before = forms.IntegerField(min_value=1)
    after = forms.IntegerField(min_value=1)


@member_page("GET", "HEAD")
def changes(visit: Visit, task_id: UUID) -> HttpResponse:
    """By default, the newest version against the one before it."""
    task, form = visit.task(task_id), _Versions(visit.request.GET)
    form.full_clean()
    reports = {report.version: report for report in task.reports.order_by("version")}
    after = form.cleaned_data.get("after", len(reports))
    before, after = sorted((form.cleaned_data.get("before", max(after - 1, 1)), after))
    if reports and not (before in reports and after in reports):
        raise Http404
    comparison = compare(reports[before], reports[after]) if len(reports) > 1 else None
    return visit.render(
        "report/changes.html", {"task": task, "versions": list(reports), "comparison": comparison}
    )
