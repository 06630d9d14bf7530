import pytest

from graphs.arbitration import decide_claim, track_records, waiting_claims
from graphs.models import Claim
from tenants.members import add_member
from tenants.refusal import Refusal
from tests.graphs.test_gate import CRANES, STEEL, doubting, quoting
from tests.support.tasks import finish, node, report_text, start

CONTESTED = "Late delivery of steel is the main risk."


@pytest.fixture
def reviewer(working):
    return add_member(tenant=working, email="reviewer@example.com", role="reviewer")


@pytest.fixture
def task(model):
    false = {"text": "It sank.", "quotes": [{"passage": "p0", "text": "sank"}]}
    model.script["researcher"] = lambda asked: {
        "claims": [quoting(asked, CRANES, CRANES), quoting(asked, CONTESTED, STEEL), false]
        if asked.brief["subtask"]["title"] == "Facts"
        else []
    }
    doubting(model, "Late delivery", "contradicted")
    return finish(start())


def claim(text):
    return Claim.objects.get(text=text, node__key="facts")


def test_an_overturned_rejection_enters_the_next_version_of_the_report(model, task, reviewer):
    assert list(waiting_claims(reviewer)) == [claim(CONTESTED), claim("It sank.")]
    assert CONTESTED not in report_text(task)
    decide_claim(claim=claim(CONTESTED), member=reviewer, approve=True, reason="It says so.")
    task = finish(task)
    assert (task.status, task.reports.count(), CONTESTED in report_text(task)) == ("completed", 2, True)
    assert (claim(CONTESTED).method, node(task, "facts").fence, node(task, "risks").fence) == ("person", 1, 1)
    assert list(waiting_claims(reviewer)) == [claim("It sank.")]
    judge = next(record for record in track_records() if record.method == "judge")
    assert (judge.reviewed, judge.overturned) == (1, 1)


def test_rejecting_a_verified_claim_takes_all_that_was_inferred_from_it(task, reviewer):
    assert report_text(task).count("12 old cranes") == 2
    decide_claim(claim=claim(CRANES), member=reviewer, approve=False)
    assert "cranes" not in report_text(finish(task))


def test_upholding_a_rejection_redoes_nothing_and_a_second_reviewer_is_told(task, reviewer):
    decide_claim(claim=claim(CONTESTED), member=reviewer, approve=False)
    assert finish(task).reports.count() == 1
    with pytest.raises(Refusal, match=r"reviewer@example\.com has already decided"):
        decide_claim(claim=claim(CONTESTED), member=reviewer, approve=True)


def test_nobody_can_approve_a_false_citation_and_an_analyst_can_decide_nothing(task, reviewer, working):
    with pytest.raises(Refusal, match="no true citation"):
        decide_claim(claim=claim("It sank."), member=reviewer, approve=True)
    analyst = add_member(tenant=working, email="analyst@example.com", role="analyst")
    with pytest.raises(Refusal, match="Only a reviewer"):
        decide_claim(claim=claim(CONTESTED), member=analyst, approve=True)
