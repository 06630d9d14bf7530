"""Import a report into Feishu once, however often it is asked for, and share it with whoever asks."""

import time
from typing import TYPE_CHECKING, Any

from django.utils.translation import gettext_lazy as _

from graphs.changes import changing
from graphs.exports.edition import is_draft, outgoing_layout
from graphs.exports.feishu.app import SECRET
from graphs.models import FeishuApp, FeishuDocument, Report
from graphs.reports.markdown import to_markdown
from tenants.models import User
from tenants.refusal import Refusal
from tenants.secrets import read_secret

if TYPE_CHECKING:
    from graphs.exports.feishu.client import Feishu

POLLS, POLL_SECONDS, LARGEST = 20, 1.0, 20 * 1024 * 1024
_DROPPED = {
    "1000": _("Everything after the first 20,000 blocks."),
    "1001": _("A table’s cells after the first 2,000."),
    "1002": _("A table’s columns after the first 100."),
    "1003": _("A paragraph’s text after the first 100,000 characters."),
    "1005": _("Pictures that it could not upload."),
}
_FAILURES = {
    104: _("Its storage is full."),
    108: _("It ran out of time."),
    **dict.fromkeys((110, 116), _("The app may not write in the folder.")),
    **dict.fromkeys((115, 7000, 7001, 7002), _("The report is too large for one document.")),
}


def document_of(report: Report) -> FeishuDocument | None:
    apps = FeishuApp.objects.values("app_id")
    return FeishuDocument.objects.filter(report=report, draft=is_draft(report), app_id__in=apps).first()


def dropped_from(document: FeishuDocument) -> list[str]:
    other = _("Content that it gives the code %(code)s.")
    return [str(_DROPPED.get(code) or other % {"code": code}) for code in document.dropped]


def send_to_feishu(*, report: Report, requester: User, again: bool = False) -> FeishuDocument:
    """With no `token` it is still being imported; ask again. `again` gives up an import of unknown fate."""
    from graphs.exports.feishu.client import signed_in

    if not ((app := FeishuApp.objects.first()) and (secret := read_secret(SECRET))):
        raise Refusal(_("Feishu is not connected. An admin can connect it in Settings."))
    document, _new = FeishuDocument.objects.get_or_create(
        report=report, draft=is_draft(report), app_id=app.app_id
    )
    if document.token and str(requester.pk) in document.shared_with:
        return document
    if again and document.asked and not document.token:
        _advance(document, "feishu_import_given_up", requester, asked=False, ticket="")
    if document.asked and not document.ticket:
        raise _unknown()
    with signed_in(address=app.address, app_id=app.app_id, secret=secret) as feishu:
        if not document.ticket:
            _start(feishu, document, app.folder, requester)
        if not document.token:
            _await(feishu, document, requester)
        if document.token:
            try:
                feishu.share(document.token, requester.email)
            except Refusal as refusal:
                message = _("The document was made, but could not be shared with %(email)s. %(cause)s")
                raise Refusal(message % {"email": requester.email, "cause": refusal}) from None
            shared_with = [*document.shared_with, str(requester.pk)]
            _advance(document, "feishu_document_shared", requester, shared_with=shared_with)
    return document


def _start(feishu: "Feishu", document: FeishuDocument, folder: str, requester: User) -> None:
    from graphs.exports.feishu.client import NoAnswer, Refused

    layout, version = outgoing_layout(document.report), document.report.version
    if len(markdown := to_markdown(layout).encode()) > LARGEST:
        raise Refusal(_("The report is over 20 MB, which is the most that Feishu imports."))
    file_token = feishu.upload(f"report-v{version}.md", markdown)
    # The intent is stored first: the call has no key by which Feishu could tell a repeat.
    _advance(document, "feishu_import_asked", requester, asked=True)
    title = f"{' '.join(layout.title.split())[:200]} (v{version})"
    try:
        ticket = feishu.start_import(file_token, title=title, folder=folder)
    except Refused:
        _advance(document, "feishu_import_failed", requester, asked=False)
        raise
    except NoAnswer:
        raise _unknown() from None
    _advance(document, "feishu_import_started", requester, ticket=ticket[:200])


def _await(feishu: "Feishu", document: FeishuDocument, requester: User) -> None:
    for poll in range(POLLS):
        time.sleep(POLL_SECONDS if poll else 0)
        result = feishu.import_result(document.ticket)
        status, token, url = int(result.get("job_status") or 0), result.get("token"), str(result.get("url"))
        if status == 0 and token:
            url = url[:500] if url.startswith(("https://", "http://")) else ""
            dropped = [str(code)[:20] for code in result.get("extra") or ()]
            _advance(document, "feishu_document_made", requester, token=token, url=url, dropped=dropped)
            return
        if status not in (0, 1, 2):
            _advance(document, "feishu_import_failed", requester, asked=False, ticket="")
            cause = _FAILURES.get(status) or str(result.get("job_error_msg", ""))[:200]
            message = _("Feishu could not import the report (status %(status)d). %(cause)s")
            raise Refusal(message % {"status": status, "cause": cause})


def _advance(document: FeishuDocument, event: str, requester: User, **fields: Any) -> None:
    """Of two requests at once, only one takes each step."""
    report = document.report
    with changing(report.task_id) as change:
        rows = FeishuDocument.objects.filter(pk=document.pk, asked=document.asked, ticket=document.ticket)
        if not rows.update(**fields):
            raise Refusal(_("This report is already being sent to Feishu. Try again in a moment."))
        data = {"report": report.pk, "document": document.pk, "draft": document.draft, **fields}
        change.record(event, f"Version {report.version}", agent=requester.email, data=data)
    vars(document).update(fields)


def _unknown() -> Refusal:
    return Refusal(
        _(
            "Feishu was asked to import this report, and its answer has not come. It may have made the "
            "document. Look in the app’s folder, and send it again only if it is not there."
        )
    )
