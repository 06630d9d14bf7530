"""Download a report in any format, or send it to Feishu."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect

from flownex.downloads import attachment
from flownex.web.visits import Visit, member_page
from graphs.exports.feishu.sending import document_of, dropped_from, send_to_feishu
from graphs.exports.storing import export_report, report_of
from graphs.models import FeishuApp, Report
from tenants.refusal import Refusal


class _Wanted(forms.Form):
    version = forms.IntegerField(required=False)


@member_page("GET", "HEAD")
def download(visit: Visit, task_id: UUID) -> HttpResponse:
    report, name = _report(visit, task_id), visit.request.GET.get("format", "md")
    try:
        export = export_report(task=report.task, format=name, version=report.version, actor=visit.member.user)
    except Refusal as refusal:
        messages.error(visit.request, str(refusal))
        return redirect(visit.url("task", task_id) + "?tab=report")
    return attachment(export.name, export.content, export.content_type)


@member_page("GET", "HEAD", "POST")
def feishu(visit: Visit, task_id: UUID) -> HttpResponse:
    report, user, problem = _report(visit, task_id), visit.member.user, ""
    if visit.posted is not None:
        try:
            send_to_feishu(report=report, requester=user, again="again" in visit.posted)
            return redirect(f"{visit.url('send_to_feishu', task_id)}?version={report.version}")
        except Refusal as refusal:
            problem = str(refusal)
    document = document_of(report)
    context = {
        "report": report,
        "connected": FeishuApp.objects.exists(),
        "document": document,
        "shared": document and str(user.pk) in document.shared_with,
        "dropped": dropped_from(document) if document else [],
        "problem": problem,
    }
    return visit.render("task/feishu.html", context, status=409 if problem else 200)


def _report(visit: Visit, task_id: UUID) -> Report:
    task, wanted = visit.task(task_id), _Wanted(visit.request.GET)
    if not wanted.is_valid():
        raise Http404
    try:
        return report_of(task, wanted.cleaned_data["version"])
    except Refusal:
        raise Http404 from None
