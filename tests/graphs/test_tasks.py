"""Whole tasks on the model path."""

import json

import pytest

from agents.models import Profile
from agfs import spaces
from audit import log
from graphs.models import Claim, Sentence, TaskGraph
from graphs.reports.layout import lay_out
from graphs.tasks import create_task, language_of
from tenants.refusal import Refusal
from tests.support import model_server as plays
from tests.support.tasks import COSTS, GOAL, NOTES, events, finish, node, report_text, start, statuses, upload


def read(task, path):
    return json.loads(spaces.read(spaces.files(task.space_id).get(path=path)))


def test_a_goal_and_documents_become_a_cited_report(model):
    task = finish(start(files={"notes.md": NOTES, "costs.csv": COSTS}))

    assert (task.status, set(statuses(task).values())) == ("completed", {"completed"})
    assert "replace 12 old cranes" in report_text(task)
    assert "The table has 3 rows." in report_text(task)
    for sentence in Sentence.objects.all():
        citations = [citation for claim in sentence.claims.all() for citation in claim.citations.all()]
        assert citations
        assert all(citation.query or citation.quote in citation.passage.text for citation in citations)
    assert {claim.kind for claim in Claim.objects.all()} == {"quoted", "computed", "inferred"}
    assert task.model_calls == len(model.requests)
    assert len(model.asked("synthesizer")) == len(task.outline)

    handoff = read(task, "nodes/meaning/handoff.json")
    assert (handoff["from"], handoff["to"]) == ("meaning", ["review"])
    assert "nodes/facts/claims.json" in handoff["input_files"]
    assert read(task, "nodes/meaning/manifest.json")["outputs"] == node(task, "meaning").output_manifest
    assert {each.checkpoint.parent_id for each in task.nodes.all()} == {task.root_checkpoint_id}

    log.verify(task, tenant_id=task.tenant_id, task_id=task.pk)
    own = [event["type"] for event in events(task) if event["node"] == str(node(task, "facts").pk)]
    milestones = ["dispatch", "worker_start", "tool_call", "worker_output", "verification_pass"]
    assert [kind for kind in dict.fromkeys(own) if kind in milestones] == milestones
    assert "You are" not in str(events(task))


def test_a_false_claim_is_kept_in_the_ledger_and_goes_no_further(model):
    def research(asked):
        reply = plays.research(asked)
        passage = reply["claims"][0]["quotes"][0]["passage"]
        reply["claims"].append(
            {"text": "The port sank.", "quotes": [{"passage": passage, "text": "It sank."}]}
        )
        return reply

    model.script["researcher"] = research
    task = finish(start())
    assert {claim.verdict for claim in Claim.objects.filter(text="The port sank.")} == {"rejected"}
    assert "sank" not in report_text(task)
    assert not any("sank" in str(request.brief) for request in model.requests)


def test_the_writers_additions_fall_back_to_the_claims_own_words(model):
    def write(asked):
        claim = asked.material[0]["claim"]
        lines = [
            {"text": "It will cost $9,999,000.", "claims": [claim]},
            {"text": "The mayor resigned.", "claims": [claim]},
            {"text": "Invented.", "claims": ["nobody.1"]},
            {"text": "Margins will be 45%."},
            {"text": "This needs attention."},
        ]
        return {"paragraphs": [{"sentences": lines}]}

    model.script["synthesizer"] = write
    model.script["judge"] = lambda asked: {
        "rulings": [
            {"id": item["id"], "verdict": "unsupported" if "mayor" in item["claim"] else "supported"}
            for item in asked.material
        ]
    }
    first = finish(start()).reports.get().sections.first()
    claim = Claim.objects.get(ref="facts.1")
    assert [(line.text, list(line.claims.all())) for line in first.sentences.all()] == [
        (claim.text, [claim]),
        ("This needs attention.", []),
    ]


def test_a_claim_that_the_judge_passes_over_is_not_verified(model):
    model.script["judge"] = lambda asked: {"rulings": []}
    finish(start())
    assert set(Claim.objects.values_list("verdict", flat=True)) == {"pending"}


def test_when_nothing_is_found_the_sections_stay_empty(model):
    model.script["researcher"] = lambda asked: {"claims": [], "open_questions": ["Nothing on this."]}
    task = finish(start())
    assert (task.status, report_text(task), model.asked("synthesizer")) == ("completed", "", [])


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda plan: plan["subtasks"][0].update(depends_on=["meaning"]), "cycle"),
        (lambda plan: plan["subtasks"][0].update(depends_on=["ghost"]), "'ghost', which does not exist"),
        (lambda plan: plan["subtasks"][0].update(depends_on=["report"]), "only on sub-tasks"),
        (lambda plan: plan["subtasks"][0].update(key="../x"), "slug"),
        (lambda plan: plan["subtasks"].append(plan["subtasks"][0]), "unique"),
        (lambda plan: plan.update(playbook="mine"), "playbook must be one of"),
        (
            lambda plan: plan["subtasks"].extend({**plan["subtasks"][0], "key": f"k{n}"} for n in range(500)),
            "limit is 500",
        ),
    ],
)
def test_an_invalid_plan_is_sent_back_with_its_errors(model, spoil, complaint):
    def plan(asked):
        reply = plays.plan(asked)
        if "feedback" not in asked.brief:
            spoil(reply)
        return reply

    model.script["planner"] = plan
    assert finish(start()).status == "completed"
    assert complaint in model.asked("planner")[1].brief["feedback"][0]


def test_a_template_gives_the_sections(model):
    [template] = upload(
        {"template.md": "# Review\n\n## Outlook\n\nWhat comes next.\n\n## Dangers\n\n### Steel\n\nSay.\n"}
    )
    task = finish(start(template=template))
    assert [section.title for section in task.reports.get().sections.all()] == ["Outlook", "Dangers"]
    assert model.asked("planner")[0].brief["template"][0]["guidance"] == "What comes next."
    assert "template.md" not in str([request.brief for request in model.requests])


def test_the_profile_caps_the_steps_of_an_attempt(model):
    model.script["researcher"] = lambda asked: {
        "calls": [{"tool": "search", "arguments": {"query": f"q{n}"}} for n in range(50)]
    }
    task = start()
    Profile.objects.filter(role="researcher").update(max_steps=9)
    assert finish(task).status == "completed"
    assert node(task, "risks").steps.count() == 9


def test_one_unreadable_file_does_not_fail_a_task(model):
    task = finish(start(files={"notes.md": NOTES, "broken.pdf": b"%PDF-1.7 nothing", "torn.zip": b"PK"}))
    assert task.status == "completed"
    assert events(task, "source_unread")[0]["summary"].startswith("broken.pdf: ")
    assert [gap.name for gap in lay_out(task.reports.get()).unread] == ["broken.pdf", "torn.zip"]


def test_with_no_readable_file_the_task_fails_by_cause(model):
    task = finish(start(files={"empty.txt": ""}))
    assert task.status == "failed"
    assert "No document could be read. empty.txt:" in task.problem
    assert not model.requests


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"goal": " \n\u200b"}, "goal is empty"),
        ({"goal": "x" * 20_001}, "20,000 characters"),
        ({"playbook": "none"}, "no playbook"),
        ({"sources": []}, "at least one document"),
    ],
)
def test_bad_input_is_refused_by_cause(scoped, options, cause):
    with pytest.raises(Refusal, match=cause):
        create_task(**{"creator": None, "goal": GOAL, "sources": upload({"notes.md": NOTES})} | options)
    assert not TaskGraph.objects.exists()


def test_a_repeated_key_gives_the_first_task(scoped, owner):
    options = {
        "creator": owner.user,
        "goal": GOAL,
        "sources": upload({"notes.md": NOTES}),
        "idempotency_key": "k",
    }
    assert create_task(**options) == create_task(**options) == TaskGraph.objects.get()


@pytest.mark.parametrize(
    ("goal", "language"),
    [
        ("分析 Acme Foods 的经营风险", "zh"),
        ("Write an analysis of 云岫鲜配 and its risks", "en"),
        ("2024?", "en"),
    ],
)
def test_the_language_is_the_goals(goal, language):
    assert language_of(goal) == language
