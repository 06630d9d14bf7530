"""Repairs, edits and refreshes where they meet purges, scripts, feedback and each other."""

import pytest

from graphs.control import retry_node
from graphs.conversations import follow_up
from graphs.models import Claim, Sentence
from graphs.removal.purging import purge_document
from graphs.repair.impact import impact_of
from graphs.repair.refresh import own_documents
from graphs.repair.staleness import compare_new_versions, stale_claims
from graphs.reports.comparison import compare
from graphs.review.arbitration import decide, decide_all
from graphs.review.choices import Choice
from graphs.review.feedback import give_feedback
from graphs.review.revision import start_revision
from tenants.members import add_member
from tenants.refusal import Refusal
from tests.graphs.claims.test_gate import markdown
from tests.graphs.repair.test_refresh import admin, refreshed, replace
from tests.graphs.repair.test_repair import claim
from tests.graphs.reports.test_editing import OPINION, REWORDED, edit, line
from tests.support import branches
from tests.support.reviewing import reject
from tests.support.tasks import COSTS, NOTES, finish, node, report_text, start

BRIEFING = "Summarise the harbour project."
RISK = "The main risk is the late delivery of steel."


@pytest.fixture
def task(model):
    return branches.run(model, "cranes", "railway")


def sentence(task, words):
    body = Sentence.objects.filter(section__report=task.reports.latest("version"), section__kind="body")
    return body.filter(text__contains=words).order_by("section__position").last()


def purge(task, name):
    purge_document(document=next(d for d in own_documents(task) if d.name == name), actor=admin(task))


def reasons(task):
    """Each sentence that the last version changed or removed, with why."""
    new, old = task.reports.order_by("-version")[:2]
    return [
        (line.before, line.why) for part in compare(old, new).sections for line in part.lines if line.before
    ]


def rate_down(task, words):
    author, wrong = admin(task).user, sentence(task, words)
    give_feedback(report=wrong.section.report, sentence=wrong, rating="unhelpful", author=author)
    start_revision(task=task, actor=author)
    return finish(task)


def test_a_scripts_figure_is_stale_only_if_the_script_now_gives_something_else(model):
    script = "result = {'n': len(tables['costs'])}"

    def play(asked):
        if computed := [item for item in asked.material if "script" in item]:
            return {"claims": [{"text": "There are 3 cost entries.", "result": computed[0]["result"]}]}
        return {"calls": [{"tool": "run_script", "arguments": {"script": script}}]}

    model.script["executor"] = play
    task = finish(start(files={"notes.md": NOTES, "costs.csv": COSTS}))
    assert "There are 3 cost entries." in report_text(task)
    replace(task, "costs.csv", COSTS.replace("150", "155"))
    compare_new_versions()
    assert not stale_claims(task).filter(kind="computed")
    replace(task, "costs.csv", COSTS + "2026,Steel,80\n")
    compare_new_versions()
    assert [each.text for each in stale_claims(task).filter(kind="computed")] == ["There are 3 cost entries."]


def test_a_node_that_is_sent_back_reads_the_newer_version_even_before_the_first_report(working):
    reviewer = add_member(tenant=working, email="reviewer@example.com", role="reviewer")
    task = finish(start(BRIEFING, review="each"))
    made = Claim.objects.filter(text__contains="12 old").first().node
    replace(task, "notes.md", NOTES.replace("12 old", "14 old"))
    assert impact_of(task, nodes=[made]).newer == ["notes.md"]

    decide(member=reviewer, choice=Choice(subject=made, decision="reject", reason="It is corrected now."))
    finish(task)

    assert node(task, made.key).status == "awaiting_review"
    assert made.claims.filter(current=True, verdict="verified", text__contains="14 old")
    assert not Claim.objects.filter(current=True, citations__version__number=1)


def test_a_report_on_an_outdated_source_can_still_be_edited_and_repaired(task):
    replace(task, "railway.md", branches.document("railway", first_cost=175))
    compare_new_versions()
    task = edit(task, admin(task), lambda s: line(s["Railway"], "wagon").update(text=REWORDED))
    reject(admin(task), claim(task, "railway-b.1"))
    task = finish(task)
    assert (REWORDED in report_text(task), task.reports.latest("version").conflicts) == (True, [])
    assert (sentence(task, "ballast").flag, "railway signal" in report_text(task)) == ("", False)
    assert "its source has changed since" in markdown(task)


def test_a_rejected_claim_does_not_come_back_after_another_source_is_purged(working):
    task = finish(start(BRIEFING, {"notes.md": NOTES, "other.md": "The harbour project employs 40 divers."}))
    wrong = Claim.objects.filter(text=RISK).first()
    reject(admin(task), wrong, reason="It is settled.")
    purge(task := finish(task), "other.md")
    retry_node(node=wrong.node, actor=None)
    assert RISK not in report_text(finish(task))


def test_an_edit_survives_the_purge_of_another_source_and_the_report_can_still_be_edited(task):
    task = edit(task, admin(task), lambda s: line(s["Railway"], "wagon").update(text=REWORDED))
    purge(task, "cranes.md")
    task = edit(task, admin(task), lambda s: s["Railway"]["sentences"].append({"text": OPINION}))
    assert (REWORDED in report_text(task), OPINION in report_text(task)) == (True, True)
    assert "cranes gantry" not in report_text(task)
    assert task.reports.latest("version").conflicts == []


def test_a_revision_says_that_it_keeps_a_persons_sentence(working):
    task = finish(start(BRIEFING))
    task = edit(task, admin(task), lambda s: next(iter(s.values()))["sentences"].append({"text": OPINION}))
    with pytest.raises(Refusal, match="Change it in the editor"):
        rate_down(task, OPINION)


def test_a_sentence_rated_unhelpful_stays_out_after_a_refresh(working):
    task = rate_down(finish(start(BRIEFING)), RISK)
    replace(task, "notes.md", NOTES.replace("12 old", "14 old").replace("a date", "any date"))
    text = report_text(refreshed(task))
    assert ("14 old" in text, RISK in text) == (True, False)


def test_a_claims_new_wording_takes_the_place_of_its_twins_and_outlasts_a_refresh(working):
    task = finish(start("Write a report on the harbour project: risks, steel delivery, suppliers."))
    old, twin = Claim.objects.filter(text=RISK)
    text = "Late delivery of steel is the main risk."
    edits = [Choice(subject=each, decision="edit", text=text, overrule=True) for each in (old, twin)]
    assert decide_all(member=admin(task), choices=edits) == [None, None]
    task = finish(task)
    assert (text in report_text(task), RISK in report_text(task)) == (True, False)
    assert {why for before, why in reasons(task) if before == RISK} == {"edited"}
    replace(task, "notes.md", NOTES.replace("12 old", "14 old").replace("a date", "any date"))
    task = refreshed(task)
    assert (text in report_text(task), RISK in report_text(task)) == (True, False)


def test_with_no_model_a_rejection_takes_no_other_sentence_out_of_its_section(working):
    files = {"成本.csv": "年份,项目,成本\n2023,钢材,100\n2024,钢材,150\n2024,人工,70\n"}
    files["经营.md"] = "# 经营情况\n\n华星公司2024年营业收入为1200万元，同比增长8%。"
    task = finish(start("撰写华星公司的尽职调查报告：收入、成本、风险、计划", files))
    for words in ("2024年成本为220", "下图"):
        reject(admin(task), sentence(task, words).claims.first())
        task = finish(task)
        assert [why for _before, why in reasons(task)] == ["rejected"]


def test_a_moved_sentence_whose_source_changes_shows_as_a_conflict(task):
    def move(sections):
        sections["Railway"]["sentences"].remove(moved := line(sections["Railway"], "wagon"))
        sections["Cranes"]["sentences"].append(moved)

    task = edit(task, admin(task), move)
    replace(task, "railway.md", branches.document("railway").replace("210", "215"))
    [conflict] = (task := refreshed(task)).reports.latest("version").conflicts
    assert (conflict["kind"], conflict["section"]) == ("ungrounded", "Cranes")
    assert [why for before, why in reasons(task) if "wagon work cost 210" in before] == ["source_changed"]


def test_a_sentence_that_the_summary_repeats_is_still_known_as_reworded(task):
    text = "In the spring, the railway siding work cost 100 thousand euros."
    task = edit(task, admin(task), lambda s: line(s["Railway"], "siding").update(text=text))
    assert sentence(task, text).edit == "reworded"


def test_a_claim_that_is_approved_after_all_returns_though_its_sentence_was_reworded(task):
    task = edit(task, admin(task), lambda s: line(s["Railway"], "wagon").update(text=REWORDED))
    for decision in ("reject", "approve"):
        choice = Choice(subject=claim(task, "railway-a.2"), decision=decision, overrule=True)
        decide(member=admin(task), choice=choice)
        task = finish(task)
    assert sentence(task, "wagon").section.title == "Railway"


def test_a_refreshed_reply_keeps_the_reused_claims_whose_passages_are_unchanged(model, task):
    def reuse(asked):
        names = [item["claim"] for item in asked.material if "wagon" in item.get("text", "")]
        plan = {"playbook": "general", "title": "Reply", "subtasks": [], "acceptance": []}
        return plan | {"outline": [{"title": "Answer"}], "reuse": [{"section": "Answer", "claims": names}]}

    model.script["planner"] = reuse
    reply = finish(follow_up(task=task, goal="What did the railway wagon work cost?", member=admin(task)))
    before = report_text(reply)
    replace(task, "railway.md", branches.document("railway", first_cost=175))
    assert "210" in before and report_text(refreshed(reply)) == before
    kept = reply.claims.get(current=True)
    assert (kept.origin.task, kept.citations.get().version.number) == (task, 2)
