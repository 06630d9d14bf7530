import pytest

from graphs.control import retry_node, roll_back_node
from graphs.models import Claim
from graphs.repair.impact import impact_of
from graphs.reports.comparison import compare
from tenants.refusal import Refusal
from tests.graphs.claims.test_gate import CRANES, researching
from tests.support import branches
from tests.support.branches import sections
from tests.support.model_server import research
from tests.support.reviewing import reject
from tests.support.tasks import events, finish, node, report_text, start


@pytest.fixture
def task(model):
    return branches.run(model, "cranes", "railway")


def claim(task, ref):
    return Claim.objects.get(task=task, ref=ref, current=True)


def changed(task):
    first, last = task.reports.earliest("version"), task.reports.latest("version")
    return {title for title, lines in sections(last).items() if lines != sections(first).get(title)}


def test_rejecting_a_claim_redoes_only_what_rests_on_it_as_the_preview_said(model, rita):
    task = branches.run(model)
    assert task.nodes.count() == 20
    wrong, sibling, calls = claim(task, "railway-a.1"), claim(task, "railway-a.2"), len(model.requests)
    impact = impact_of(task, claims=[wrong])
    assert [each.ref for each in impact.claims] == ["railway-a.1", "railway-why.1"]
    assert [each.key for each in impact.nodes] == ["railway-why", "review", "report", "final-check"]

    reject(rita, wrong, reason="That was last year.")
    task = finish(task)

    assert {each.key for each in task.nodes.filter(fence__gt=1)} == {each.key for each in impact.nodes}
    assert changed(task) <= {"Railway", "Summary"}
    assert {section.title for section in impact.sections} <= changed(task)
    assert len(model.requests) - calls <= calls / 4
    assert wrong.text not in report_text(task)
    assert claim(task, "railway-a.2") == sibling
    first, second = task.reports.order_by("version")
    assert wrong.text in str(sections(first))
    comparison = compare(first, second)
    assert [(cause.kind, cause.by) for cause in comparison.causes] == [("claim", "rita@example.com")]
    gone = [line for part in comparison.sections for line in part.lines if wrong.text in line.before]
    assert ("rejected", "That was last year.") in {(line.why, line.detail) for line in gone}


def test_a_node_that_rested_nothing_on_the_rejected_claim_is_left_alone(model, task, rita):
    calls = len(model.requests)
    reject(rita, claim(task, "railway-b.2"))
    task = finish(task)
    assert {each.key for each in task.nodes.filter(fence__gt=1)} == {"report", "final-check"}
    assert {asked.role for asked in model.requests[calls:]} == {"synthesizer", "judge", "proofreader"}


def test_a_reasoner_keeps_the_claims_that_did_not_rest_on_the_rejected_one(model, rita):
    model.script["reasoner"] = lambda asked: {
        "claims": [
            {"text": f"So: {item['text']}", "premises": [item["claim"]]} for item in asked.material[:2]
        ]
    }
    task = branches.run(model, "railway")
    lost, kept = claim(task, "railway-why.1"), claim(task, "railway-why.2")
    reject(rita, claim(task, "railway-a.1"))
    finish(task)
    own = Claim.objects.filter(node__key="railway-why", current=True).order_by("position")
    assert [each.ref for each in own] == ["railway-why.2", "railway-why.3"]
    assert (own[0], lost.text in report_text(task)) == (kept, False)
    assert model.asked("reasoner")[-2].brief["claims_kept"] == [kept.text]


def test_followers_of_a_node_that_is_redone_to_the_same_effect_ask_no_model(model, task):
    calls = len(model.requests)
    retry_node(node=node(task, "cranes-a"), actor=None, reason="Look again.")
    task = finish(task)
    assert not {asked.role for asked in model.requests[calls:]} & {"reasoner", "synthesizer"}
    assert (changed(task), task.reports.count()) == (set(), 2)
    premise = claim(task, "cranes-why.1").premises.get()
    assert premise == claim(task, "cranes-a.1")
    assert claim(task, "cranes-next.1").premises.get() == claim(task, "cranes-why.1")


def test_a_rejected_claim_does_not_come_back_in_other_words(model, task, rita):
    wrong = claim(task, "railway-a.1")
    quote = wrong.citations.get()
    reject(rita, wrong, reason="Out of date.")
    finish(task)
    assert model.asked("reviewer")[-1].brief["claims_rejected"] == [
        {"text": wrong.text, "reason": "Out of date."}
    ]
    quotes = [{"passage": f"p{quote.passage_id}", "text": quote.quote}]
    again = [wrong.text.upper(), f"It is noted that {quote.quote}"]
    model.script["researcher"] = lambda asked: {
        "claims": [{"text": text, "quotes": quotes} for text in again] + research(asked)["claims"][1:]
    }
    retry_node(node=node(task, "railway-a"), actor=None)
    finish(task)
    assert model.asked("researcher")[-1].brief["claims_rejected"] == [
        {"text": wrong.text, "reason": "Out of date."}
    ]
    assert [claim(task, f"railway-a.{n}").verdict for n in (1, 2)] == ["rejected", "pending"]
    assert quote.quote.lower() not in report_text(task).lower()


def test_a_node_rolled_back_for_good_stays_out_of_later_repairs(model, task, rita):
    inferred = claim(task, "cranes-next.1").text
    roll_back_node(node=node(task, "cranes-next"), actor=rita.user, reason="Not needed.", again=False)
    task = finish(task)
    assert (task.status, inferred in report_text(task)) == ("completed", False)
    assert task.reports.latest("version").missing[0]["title"] == "cranes-next"
    [started] = events(task, "repair_started")
    assert len(started["data"]["claims"]) == 1
    retry_node(node=node(task, "cranes-a"), actor=None)
    assert node(finish(task), "cranes-next").status == "skipped"
    with pytest.raises(Refusal, match="cannot do without"):
        roll_back_node(node=node(task, "report"), actor=None, again=False)


@pytest.mark.parametrize(("section", "rewritten"), [("Facts", ["Facts"]), ("Risks", [])])
def test_the_last_look_sends_back_only_the_section_that_it_names_and_never_an_empty_one(
    model, section, rewritten
):
    researching(model, (CRANES, CRANES))
    model.script["proofreader"] = lambda asked: {
        "checklist": [],
        "changes": [{"section": section, "change": "Be brief."}],
    }
    assert finish(start()).reports.count() == 1 + len(rewritten)
    asked = [each.brief for each in model.asked("synthesizer")]
    assert [brief["section"]["title"] for brief in asked] == ["Facts", "Meaning", *rewritten]
    assert asked[1]["already_written"] == {"Facts": CRANES}


def test_the_reviewers_last_look_cannot_rewrite_sections_that_a_repair_left_alone(model, task, rita):
    model.script["proofreader"] = lambda asked: {"checklist": [], "changes": [{"change": "Be brief."}]}
    reject(rita, claim(task, "railway-b.2"))
    task = finish(task)
    assert (task.status, task.reports.count()) == ("completed", 3)
    assert changed(task) <= {"Railway", "Summary"}
    assert task.reports.get(version=3).causes[0]["kind"] == "reviewer"
