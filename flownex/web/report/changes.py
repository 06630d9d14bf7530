"""The page that compares two versions of a report."""

from uuid import UUID

from django import forms
from django.http import Http404, HttpResponse

from flownex.web.addresses import valid_values
from flownex.web.visits import Visit, member_page
from graphs.reports.comparison import compare


class _Versions(forms.Form):
    before = forms.IntegerField(min_value=1)
    after = forms.IntegerField(min_value=1)


@member_page("GET", "HEAD")
def changes(visit: Visit, task_id: UUID) -> HttpResponse:
    """By default, the newest version against the one before it."""
    task, asked = visit.task(task_id), valid_values(_Versions(visit.request.GET))
    reports = {report.version: report for report in task.reports.order_by("version")}
    after = asked.get("after", len(reports))
    before, after = sorted((asked.get("before", max(after - 1, 1)), after))
    if reports and not (before in reports and after in reports):
        raise Http404
    comparison = compare(reports[before], reports[after]) if len(reports) > 1 else None
    return visit.render(
        "report/changes.html", {"task": task, "versions": list(reports), "comparison": comparison}
    )
