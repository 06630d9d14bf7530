import pytest

from graphs.models import Claim
from graphs.review.arbitration import waiting_claims
from graphs.review.track_records import track_records
from tenants.members import add_member
from tenants.refusal import Refusal
from tests.graphs.claims.test_gate import CRANES, STEEL, doubting, markdown, quoting, researching
from tests.support.reviewing import approve, reject
from tests.support.tasks import NOTES, finish, node, report_text, start

CONTESTED = "Late delivery of steel is the main risk."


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


def test_an_overturned_rejection_enters_the_next_version_of_the_report(model, task, rita):
    assert list(waiting_claims(rita)) == [claim(CONTESTED), claim("It sank.")]
    assert CONTESTED not in report_text(task)
    approve(rita, claim(CONTESTED), reason="It says so.")
    task = finish(task)
    assert (task.status, task.reports.count(), CONTESTED in report_text(task)) == ("completed", 2, True)
    assert (claim(CONTESTED).method, node(task, "facts").fence, node(task, "risks").fence) == ("person", 1, 1)
    assert list(waiting_claims(rita)) == [claim("It sank.")]
    judge = next(record for record in track_records() if record.method == "judge")
    assert (judge.reviewed, judge.overturned) == (1, 1)


def test_rejecting_a_verified_claim_takes_all_that_was_inferred_from_it(task, rita):
    assert report_text(task).count("12 old cranes") == 2
    reject(rita, claim(CRANES))
    assert "cranes" not in report_text(finish(task))


def test_upholding_a_rejection_redoes_nothing_and_a_second_reviewer_is_told(task, rita):
    reject(rita, claim(CONTESTED))
    assert finish(task).reports.count() == 1
    with pytest.raises(Refusal, match=r"rita@example\.com has already decided"):
        approve(rita, claim(CONTESTED))


def test_nobody_can_approve_a_false_citation_and_an_analyst_can_decide_nothing(task, rita, working):
    with pytest.raises(Refusal, match="no true citation"):
        approve(rita, claim("It sank."))
    analyst = add_member(tenant=working, email="analyst@example.com", role="analyst")
    with pytest.raises(Refusal, match="Only a reviewer"):
        approve(analyst, claim(CONTESTED))


def test_a_rejected_inference_does_not_come_back_when_its_node_is_redone(task, rita):
    inferred = Claim.objects.get(ref="meaning.1")
    reject(rita, inferred)
    approve(rita, claim(CONTESTED))
    assert node(finish(task), "meaning").fence > 1
    assert inferred.text not in report_text(task)
    assert list(waiting_claims(rita)) == [claim("It sank.")]


def test_a_rejected_side_takes_its_conflict_out_of_the_report(model, rita):
    later = "The harbour project will replace the old cranes for $3,100,000 after the winter season."
    researching(model, (CRANES, CRANES))
    model.script["reviewer"] = lambda asked: {
        "claims": [quoting(asked, later, later, key="r1")],
        "conflicts": [{"topic": "The supplier committed fraud", "sides": ["facts.1", "r1"]}],
    }
    task = finish(start(files={"notes.md": NOTES, "update.md": later}))
    assert ("Accounts differ" in markdown(task), "fraud" in markdown(task)) == (True, False)
    reject(rita, Claim.objects.get(ref="review.1"))
    assert not [words for words in ("3,100,000", "disagree") if words in markdown(finish(task))]


def test_claims_reach_arbitration_even_if_none_of_their_nodes_passed(model, rita):
    researching(model, (CONTESTED, STEEL))
    doubting(model, "Late delivery", "contradicted")
    finish(start())
    assert [each.text for each in waiting_claims(rita)] == [CONTESTED]
