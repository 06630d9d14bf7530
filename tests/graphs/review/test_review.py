"""Review modes, approvals of nodes and reports, and a tenant's rules on them."""

import pytest
from django.db import connection

from agents.desk import Desk
from agents.failures import ToolError
from agents.tools.files import READ_FILE, ReadFiles
from agfs import spaces
from graphs.changes import changing
from graphs.control import cancel_task, resume_task, retry_node
from graphs.models import Approval, Claim, TaskNode
from graphs.preferences import set_review_rules
from graphs.removal.purging import purge_document
from graphs.review.approvals import approval_of, standing_of
from graphs.review.arbitration import decide_all, waiting_nodes
from graphs.review.choices import Choice
from graphs.review.node_decisions import node_stamp
from graphs.tasks import create_task
from graphs.workers.worker import Worker
from tenants.members import add_member
from tenants.refusal import Refusal
from tenants.scope import across_tenants
from tests.graphs.claims.test_gate import CRANES, STEEL, researching
from tests.support.reviewing import approve, approve_until, current, held, reject
from tests.support.tasks import GOAL, NOTES, events, finish, node, report_text, start, statuses, upload


@pytest.fixture(autouse=True)
def _facts(model):
    researching(model, (CRANES, CRANES), (STEEL, STEEL))


def newest(task):
    return task.reports.latest("version")


def test_with_no_review_nothing_waits(rita):
    task = finish(start())
    assert (task.status, standing_of(newest(task))) == ("completed", "unreviewed")
    with pytest.raises(Refusal, match="not waiting for review"):
        approve(rita, node(task, "facts"))


def test_a_final_review_holds_the_checked_report_and_no_worker(rita):
    task = finish(start(review="final"))
    assert (task.status, held(task), statuses(task)["final-check"]) == (
        "awaiting_review",
        ["report"],
        "completed",
    )
    assert not TaskNode.objects.exclude(lease_until=None)
    assert standing_of(newest(task)) == "draft"

    approve(rita, node(task, "report"))
    task.refresh_from_db()
    assert (task.status, standing_of(newest(task))) == ("completed", "approved")
    assert approval_of(newest(task)).email == "rita@example.com"


def test_each_node_waits_before_anything_reads_it(model, rita):
    task = finish(start(review="each"))
    assert held(task) == ["facts", "risks"]
    approve(rita, node(task, "facts"))
    assert (held(finish(task)), model.asked("reasoner")) == (["risks"], [])
    assert approve_until(rita, task) == ["risks", "meaning", "review", "report"]
    assert finish(task).status == "completed"


def test_only_a_chosen_node_waits_while_its_siblings_go_on(model, rita):
    def choose(asked):
        across_tenants(TaskNode).filter(key="risks").update(needs_review=True)
        connection.close()

    model.script["*"] = choose
    task = finish(start())
    assert (held(task), statuses(task)["facts"]) == (["risks"], "completed")
    assert approve_until(rita, task) == ["risks"]
    assert finish(task).status == "completed"


def test_the_reason_reaches_the_next_attempt_which_waits_again(model, rita):
    task = finish(start(review="each"))
    with pytest.raises(Refusal, match="Say why"):
        reject(rita, node(task, "facts"), "  ")
    reject(rita, node(task, "facts"), "Leave out the cranes.")
    researching(model, (STEEL, STEEL))

    assert held(finish(task)) == ["facts", "risks"]
    assert model.asked("researcher")[-1].brief["feedback"] == ["Leave out the cranes."]
    assert node(task, "risks").fence == 1
    approve_until(rita, task)
    assert "cranes" not in report_text(task)
    assert "Leave out" not in str(events(task))


def test_a_rejected_report_is_redone_from_its_own_sentences(model, rita):
    task = finish(start(review="final"))
    before, asked = report_text(task), len(model.asked("synthesizer"))
    reject(rita, node(task, "report"), "Shorten the risks, and leave the rest.")
    finish(task)

    again = model.asked("synthesizer")[asked]
    assert again.brief["feedback"] == ["Shorten the risks, and leave the rest."]
    assert again.brief["earlier_wording"][0]["sentences"][0]["text"] in before


def test_an_approval_stands_for_the_same_content_and_lapses_for_another(model, rita):
    task = start(review="each")
    approve_until(rita, task)

    retry_node(node=node(task, "facts"), actor=None)
    assert (finish(task).status, node(task, "facts").fence) == ("completed", 2)
    assert standing_of(newest(task)) == "approved"

    researching(model, (STEEL, STEEL))
    retry_node(node=node(task, "facts"), actor=None)
    assert held(finish(task)) == ["facts"]
    assert approve_until(rita, task, stop="report")[:2] == ["facts", "meaning"]
    assert standing_of(newest(task)) == "draft"


def test_what_changed_after_it_was_shown_cannot_be_approved(rita, raj):
    task = finish(start(review="each"))
    seen = node_stamp(node(task, "facts"))
    reject(raj, current(STEEL))
    with pytest.raises(Refusal, match="changed since you opened it"):
        approve(rita, node(task, "facts"), seen=seen)
    approve(rita, node(task, "facts"), seen=node_stamp(node(task, "facts")))


def test_the_second_reviewer_is_told_even_if_the_redo_is_already_back(rita, raj):
    task = finish(start(review="each"))
    seen = node_stamp(node(task, "facts"))
    reject(raj, node(task, "facts"))
    with pytest.raises(Refusal, match=r"raj@example\.com has already rejected"):
        approve(rita, node(task, "facts"))
    assert "facts" in held(finish(task))
    with pytest.raises(Refusal, match=r"raj@example\.com has already rejected"):
        approve(rita, node(task, "facts"), seen=seen)


def test_an_approval_is_overruled_only_on_purpose_and_then_counts_no_more(rita, raj):
    task = start(review="final")
    approve_until(rita, task)
    with pytest.raises(Refusal, match=r"rita@example\.com has already approved"):
        reject(raj, node(task, "report"))
    reject(raj, node(task, "report"), overrule=True)
    assert (held(finish(task)), approval_of(newest(task))) == (["report"], None)


def test_rejecting_a_claim_makes_the_approved_report_a_draft_but_not_its_node(rita):
    task = start(review="each")
    approve_until(rita, task)
    first = newest(task)
    reject(rita, current(STEEL))

    assert standing_of(first) == "draft"
    assert "facts" not in approve_until(rita, task, stop="report")
    assert STEEL not in report_text(task)
    assert [word.outcome for word in node(task, "facts").approvals.all()] == ["approved", "amended"]


def test_a_batch_starts_one_repair_and_a_refusal_holds_up_nothing(rita):
    task = finish(start(review="final"))
    subjects = [current(STEEL), node(task, "plan"), node(task, "risks"), Claim.objects.get(ref="meaning.1")]
    choices = [Choice(subject=subject, decision="reject", reason="No.") for subject in subjects]

    assert [bool(refusal) for refusal in decide_all(member=rita, choices=choices)] == [
        False,
        True,
        False,
        False,
    ]
    assert (finish(task).reports.count(), node(task, "report").fence, report_text(task)) == (2, 2, CRANES)


def test_the_synthesizer_reads_only_what_was_approved(model, rita, monkeypatch):
    task = finish(start(review="each"))
    reject(rita, node(task, "facts"))
    researching(model, (STEEL, STEEL))
    approve_until(rita, task, stop="review")
    assert model.asked("synthesizer") == []

    facts, read, use = node(task, "facts"), {}, Desk.use
    approved = spaces.read(spaces.files(task.space_id).get(path="nodes/facts/claims.json")).decode()
    late = [spaces.stage(f"nodes/facts/{name}", b"[]") for name in ("claims.json", "late.md")]
    with changing(task.pk) as change:
        revision = spaces.commit(base=facts.checkpoint, author="facts", files=late)
        change.record("note_written", "", node=facts, data={"revision": revision})

    def snooping(desk, tool, arguments):
        for name in ("claims.json", "late.md") if desk.assignment.receiver == "synthesizer" else ():
            try:
                [read[name]] = use(desk, READ_FILE, ReadFiles(paths=[f"nodes/facts/{name}"])).files.values()
            except ToolError:
                read[name] = None
        return use(desk, tool, arguments)

    monkeypatch.setattr(Desk, "use", snooping)
    approve_until(rita, task)
    assert read == {"claims.json": approved, "late.md": None}
    assert (STEEL in report_text(task), "cranes" in report_text(task)) == (True, False)


def test_a_cancelled_task_leaves_the_inbox_and_comes_back_as_it_was(rita):
    task = finish(start(review="each"))
    cancel_task(task=task, actor=None)
    assert not waiting_nodes(rita)
    with pytest.raises(Refusal, match="cancelled"):
        approve(rita, node(task, "facts"))
    resume_task(task=task, actor=None)
    Worker(task_id=task.pk).work()
    assert (finish(task).status, len(waiting_nodes(rita)), task.claims.count()) == ("awaiting_review", 2, 2)


def test_a_purge_takes_the_reasons_and_the_approval_of_the_report(rita, working):
    admin = add_member(tenant=working, email="admin@example.com", role="admin")
    task = finish(start(review="final"))
    approve(rita, node(task, "report"), reason="The 12 old cranes are right.")
    purge_document(document=task.sources.get().version.document, actor=admin)
    assert (Approval.objects.get().reason, held(task)) == ("", ["report"])


def test_the_minimum_raises_a_tasks_mode_and_never_lowers_it(rita):
    set_review_rules(minimum="final", self_approval=True, actor=rita.user)
    assert [start(review=mode).review for mode in ("none", "final", "each")] == ["final", "final", "each"]


def test_under_the_ban_a_creator_may_reject_but_not_approve(rita, working):
    def begin():
        return create_task(creator=rita.user, goal=GOAL, sources=upload({"a.md": NOTES}), review="each")

    set_review_rules(minimum="none", self_approval=False, actor=rita.user)
    with pytest.raises(Refusal, match="besides its creator"):
        begin()
    other = add_member(tenant=working, email="other@example.com", role="admin")
    task = finish(begin())
    assert not waiting_nodes(rita)
    for subject in (node(task, "facts"), current(STEEL)):
        with pytest.raises(Refusal, match="someone else must approve"):
            approve(rita, subject)
    reject(rita, node(task, "risks"))
    approve(other, node(task, "facts"))
