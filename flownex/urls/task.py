"""The addresses under /t/TENANT/tasks/ID/."""

from django.urls import include, path

from flownex.web import sharing
from flownex.web.report import changes, editor, provenance, refresh
from flownex.web.review import arbitration, calls
from flownex.web.task import actions, exports, files, page, replay_tab

urlpatterns = [
    path("", page.task, name="task"),
    path("", include("flownex.urls.plans")),
    path("cancel/", actions.cancel, name="cancel"),
    path("resume/", actions.resume, name="resume"),
    path("share/", sharing.task, name="share_task"),
    path("budget/", actions.budget, name="budget"),
    path("nodes/<uuid:node_id>/retry/", actions.retry, name="retry"),
    path("attempts/<uuid:attempt_id>/", replay_tab.attempt, name="attempt"),
    path("changes/", changes.changes, name="report_changes"),
    path("provenance/", provenance.provenance, name="provenance"),
    path("sentences/<uuid:sentence_id>/why/", provenance.why, name="why"),
    path("edit/", editor.editor, name="edit_report"),
    path("refresh/", refresh.refresh, name="refresh"),
    path("nodes/<uuid:node_id>/roll-back/", actions.roll_back, name="roll_back"),
    path("nodes/<uuid:node_id>/skip/", actions.skip, name="skip"),
    path("nodes/<uuid:node_id>/decision/", arbitration.node, name="decision"),
    path("claims/<uuid:claim_id>/", arbitration.claim, name="claim"),
    path("file", files.download, name="download"),
    path("file/restore/", files.restore, name="restore_file"),
    path("keep/", files.keep, name="keep_results"),
    path("export", exports.download, name="export"),
    path("feishu/", exports.feishu, name="send_to_feishu"),
    path("calls/<uuid:call_id>/", calls.decide, name="decide_call"),
]
