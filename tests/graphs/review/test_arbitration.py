import pytest

from graphs.models import Claim
from graphs.review.arbitration import decide_claim, track_records, waiting_claims
from tenants.members import add_member
from tenants.refusal import Refusal
from tests.graphs.claims.test_gate import CRANES, STEEL, doubting, markdown, quoting, researching
from tests.support.tasks import NOTES, finish, node, report_text, start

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


def test_a_rejected_inference_does_not_come_back_when_its_node_is_redone(task, reviewer):
    inferred = Claim.objects.get(ref="meaning.1")
    decide_claim(claim=inferred, member=reviewer, approve=False)
    decide_claim(claim=claim(CONTESTED), member=reviewer, approve=True)
    assert node(finish(task), "meaning").fence > 1
    assert inferred.text not in report_text(task)
    assert list(waiting_claims(reviewer)) == [claim("It sank.")]


def test_a_rejected_side_takes_its_conflict_out_of_the_report(model, reviewer):
    later = "The harbour project will replace the old cranes for $3,100,000 after the winter season."
    researching(model, (CRANES, CRANES))
    model.script["reviewer"] = lambda asked: {
        "claims": [quoting(asked, later, later, key="r1")],
        "conflicts": [{"topic": "The supplier committed fraud", "sides": ["facts.1", "r1"]}],
    }
    task = finish(start(files={"notes.md": NOTES, "update.md": later}))
    assert ("Accounts differ" in markdown(task), "fraud" in markdown(task)) == (True, False)
    decide_claim(claim=Claim.objects.get(ref="review.1"), member=reviewer, approve=False)
    assert not [words for words in ("3,100,000", "disagree") if words in markdown(finish(task))]


def test_claims_reach_arbitration_even_if_none_of_their_nodes_passed(model, reviewer):
    researching(model, (CONTESTED, STEEL))
    doubting(model, "Late delivery", "contradicted")
    finish(start())
    assert [each.text for each in waiting_claims(reviewer)] == [CONTESTED]
