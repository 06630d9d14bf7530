"""A reviewer's rewording of a claim, reversals, and how an override is labelled."""

import pytest

from graphs.control import retry_node
from graphs.models import Claim, TaskGraph
from graphs.review.arbitration import decide_all, waiting_claims
from graphs.review.choices import Choice
from graphs.review.claim_decisions import claim_stamp
from graphs.review.claim_edits import Doubted
from tenants.refusal import Refusal
from tests.graphs.claims.test_gate import CRANES, STEEL, doubting, markdown, quoting, researching
from tests.support.model_server import Raw
from tests.support.reviewing import approve, approve_until, current, edit, reject
from tests.support.tasks import COSTS, NOTES, finish, node, report_text, start

BETTER = "Late delivery of steel is the main risk."
LABEL = "accepted by a reviewer"


@pytest.fixture
def task(model, rita):
    researching(model, (CRANES, CRANES), (STEEL, STEEL))
    return finish(start())


def test_an_edit_is_judged_charged_and_written_into_the_next_version(model, task, rita):
    edit(rita, current(STEEL), f"  {BETTER}\r\n")
    assert BETTER in str(model.asked("judge")[-1].material)
    assert TaskGraph.objects.get().model_calls == len(model.requests)
    assert (current(BETTER).method, current(BETTER).citations.get().quote) == ("judge", STEEL)
    assert (BETTER in report_text(finish(task)), STEEL in report_text(task)) == (True, False)
    assert LABEL not in markdown(task)
    assert task.reports.get(version=1).sections.filter(sentences__claims__text=STEEL)


def test_an_edit_outlasts_a_redo_of_its_node(task, rita):
    edit(rita, current(STEEL), BETTER)
    retry_node(node=node(finish(task), "facts"), actor=None)
    assert (BETTER in report_text(finish(task)), STEEL in report_text(task)) == (True, False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CRANES.replace("12", "14"), "did not pass"),
        (" \0", "empty"),
        (f"{CRANES} ", "unchanged"),
        (f"{CRANES} That is good news.", "one sentence"),
        ("x" * 2_001, "2,000"),
    ],
    ids=["figure", "empty", "same", "two", "long"],
)
def test_nobody_can_force_a_bad_edit(task, rita, text, message):
    with pytest.raises(Refusal, match=message):
        edit(rita, current(CRANES), text.replace("\0", ""), overrule=True)
    assert (current(CRANES).verdict, finish(task).reports.count()) == ("verified", 1)


def test_a_doubted_edit_needs_the_reviewers_own_word_and_is_labelled(model, task, rita):
    doubting(model, "Late delivery")
    with pytest.raises(Doubted, match="Not shown"):
        edit(rita, current(STEEL), BETTER)
    edit(rita, current(STEEL), BETTER, overrule=True)
    assert f"{BETTER} [2] *({LABEL})*" in markdown(finish(task))


def test_an_edit_that_cannot_be_verified_changes_nothing(model, task, rita):
    model.script["judge"] = lambda asked: Raw(401, {"error": {"message": "Bad key"}})
    with pytest.raises(Refusal, match="could not be verified"):
        edit(rita, current(STEEL), BETTER)
    TaskGraph.objects.update(max_tokens=10)
    with pytest.raises(Refusal, match="no room"):
        edit(rita, current(STEEL), BETTER)
    assert not Claim.objects.filter(text=BETTER)


def test_queries_formulas_and_premises_are_checked_again_too(model, rita):
    figures = [{"name": "cost", "written": "$2,450,000"}, {"name": "cranes", "written": "12"}]
    each = "Each crane costs about $204,167."
    formula = {"expression": "cost / cranes", "figures": figures}
    model.script["researcher"] = lambda asked: {
        "claims": [quoting(asked, each, CRANES, formula=formula)]
        if "Facts" in str(asked.brief["subtask"])
        else []
    }
    finish(start(files={"notes.md": NOTES, "costs.csv": COSTS}))
    for old, right, wrong in (
        (f"It follows that: {each}", "So a crane costs about $204,167.", "So a crane costs $9,000."),
        (each, "A crane costs about $204,167.", "A crane costs about $304,167."),
        ("The table has 3 rows.", "There are 3 rows of costs.", "There are 77 rows of costs."),
    ):
        with pytest.raises(Refusal, match="did not pass"):
            edit(rita, current(old), wrong, overrule=True)
        edit(rita, current(old), right)


@pytest.mark.parametrize("edited", [0, 1])
def test_a_batch_may_edit_a_claim_and_reject_its_twin(model, rita, edited):
    model.script["researcher"] = lambda asked: {"claims": [quoting(asked, STEEL, STEEL)]}
    task = finish(start())
    twins = list(Claim.objects.filter(text=STEEL).order_by("node__position"))
    kept, refused = twins[edited], twins[1 - edited]
    choices = [Choice(subject=kept, decision="edit", text=BETTER), Choice(subject=refused, decision="reject")]
    assert decide_all(member=rita, choices=choices) == [None, None]
    standing = Claim.objects.filter(text__in=[STEEL, BETTER], current=True)
    assert set(standing.values_list("ref", "text", "verdict")) == {
        (kept.ref, BETTER, "verified"),
        (refused.ref, STEEL, "rejected"),
    }
    assert (BETTER in report_text(finish(task)), STEEL in report_text(task)) == (True, False)


def test_of_two_edits_the_second_is_told(task, rita, raj):
    claim = current(STEEL)
    edit(rita, claim, BETTER)
    with pytest.raises(Refusal, match=r"rita@example\.com has already edited"):
        reject(raj, claim)


def test_with_no_model_a_chinese_edit_is_checked_exactly_and_labelled(rita):
    said, reworded = (
        "项目的主要风险是钢材交付延迟，预计延迟30天。",
        "钢材交付预计延迟30天，是项目的主要风险。",
    )
    task = finish(start("项目的主要风险是什么？", {"纪要.md": f"# 风险\n\n{said}\n"}, review="final"))
    with pytest.raises(Refusal, match="did not pass"):
        edit(rita, current(said), reworded.replace("30", "60"), overrule=True)
    edit(rita, current(said), reworded, overrule=True)
    approve_until(rita, task)
    assert f"{reworded} [1] *（经审核人认定）*" in markdown(task)


def test_a_decision_is_reversed_only_on_purpose_and_by_one_person(task, rita, raj):
    reject(rita, current(STEEL))
    assert STEEL not in report_text(finish(task))
    seen = claim_stamp(current(STEEL))
    with pytest.raises(Refusal, match="already decided"):
        approve(raj, current(STEEL), seen=seen)
    approve(raj, current(STEEL), seen=seen, overrule=True)
    for second in (approve, reject):
        with pytest.raises(Refusal, match=r"raj@example\.com has already decided"):
            second(rita, current(STEEL), seen=seen, overrule=True)
    retry_node(node=node(finish(task), "facts"), actor=None)
    assert STEEL in report_text(finish(task))


def test_an_override_is_labelled_also_where_it_is_only_a_premise(model, rita):
    researching(model, (BETTER, STEEL))
    doubting(model, "Late delivery", "contradicted")
    task = finish(start())
    del model.script["judge"]
    approve(rita, current(BETTER))
    assert f"It follows that: {BETTER} [1] *({LABEL})*" in markdown(finish(task))


def test_an_upheld_rejection_holds_against_a_kinder_judge(model, rita):
    researching(model, (CRANES, CRANES), (BETTER, STEEL))
    doubting(model, "Late delivery", "contradicted")
    task = finish(start())
    reject(rita, current(BETTER))
    del model.script["judge"]
    retry_node(node=node(task, "facts"), actor=None)
    assert (BETTER in report_text(finish(task)), list(waiting_claims(rita))) == (False, [])
