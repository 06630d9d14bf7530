"""Templates, policies and drafts."""

import pytest

from agents.policies import length_limit, obligations_in, rules_in
from graphs.models import Sentence
from graphs.samples import create_sample_task
from tenants.refusal import Refusal
from tests.graphs.claims.test_gate import CRANES, STEEL, doubting, markdown, quoting, researching
from tests.support import model_server as plays
from tests.support.tasks import NOTES, finish, remedies, start, upload

POLICY = """# Purchasing policy

1. A supplier must confirm a delivery date.
2. The old cranes must be replaced before the winter season.
3. Staff shall hold a diving licence.

Required: This is not an offer.

The report must not say "main risk".
"""
UNCONFIRMED = "The supplier did not confirm a date."


def obligations(task):
    lines = Sentence.objects.filter(
        section__report=task.reports.latest("version"), section__kind="obligations"
    )
    return [line for line in lines if line.flag]


def checklist(task):
    return {item["item"]: item["result"] for item in task.reports.latest("version").appraisal.checklist}


def test_a_policy_is_read_as_obligations_and_as_rules_for_the_report():
    assert [
        (rule.kind, rule.text)
        for rule in rules_in([POLICY, "禁用表述：“保证收益”、“零风险”\n报告必须写明“仅供内部使用”。"])
    ] == [
        ("required", "This is not an offer."),
        ("forbidden", "main risk"),
        ("forbidden", "保证收益"),
        ("forbidden", "零风险"),
        ("required", "仅供内部使用"),
    ]
    assert len(obligations_in(POLICY)) == 3
    assert obligations_in("Hello. Staff must not:\nlie\nsteal\n员工无须登记。账期不得超过60天。") == [
        "Staff must not:\nlie\nsteal",
        "账期不得超过60天。",
    ]


@pytest.mark.parametrize(
    ("guidance", "limit"),
    [
        ("In no more than 150 words.", 150),
        ("1,000 words or fewer", 1000),
        ("不超过300字", 300),
        ("200字以内", 200),
        ("Use plain words", None),
    ],
)
def test_a_templates_length_is_read_as_people_write_it(guidance, limit):
    assert length_limit(guidance) == limit


def test_each_obligation_is_met_breached_or_without_evidence(model):
    model.script["assessor"] = lambda asked: {
        "claims": [
            quoting(asked, "The supplier did not confirm a date.", UNCONFIRMED, key="a"),
            quoting(asked, "The old cranes will be replaced before winter.", CRANES, key="b"),
            quoting(asked, "The harbour project's divers are licensed.", CRANES, key="c"),
        ],
        "assessments": [
            {"obligation": "o1", "status": "breached", "claim": "a"},
            {"obligation": "o2", "status": "met", "claim": "b"},
            {"obligation": "o3", "status": "met", "claim": "c"},
        ],
    }
    doubting(model, "divers")
    files = {"notes.md": NOTES, "scan.pdf": b"%PDF-1.7 broken"}
    task = finish(start(files=files, policies=upload({"policy.md": POLICY}), playbook="compliance"))
    assert [line.flag for line in obligations(task)] == ["breached", "met", "no_evidence"]
    assert "In: notes.md. Unread: scan.pdf" in obligations(task)[2].note
    assert "- **Breached**: A supplier must confirm a delivery date." in markdown(task)


def test_the_checklist_drives_one_rewrite_and_then_says_what_still_fails(model):
    researching(model, (CRANES, CRANES), (STEEL, STEEL))

    def write(asked):
        reply = plays.synthesize(asked)
        if "feedback" in asked.brief:
            reply["paragraphs"][0]["sentences"] = [
                {"text": CRANES, "claims": ["facts.1"]},
                *({"text": t} for t in asked.brief["required"]),
            ]
        return reply

    model.script["synthesizer"] = write
    [template] = upload({"template.md": "# Findings\n\nAt most 5 words.\n"})
    task = finish(start(template=template, policies=upload({"policy.md": POLICY})))
    assert (task.status, remedies(task), task.reports.count()) == ("completed", ["roll_back"], 2)
    assert "does not say “main risk”" in model.asked("synthesizer")[-1].brief["feedback"][0]
    assert checklist(task) == {
        "The template's sections, in order": "passed",
        "“Findings” has at most 5 words": "failed",
        "The report says “This is not an offer.”": "passed",
        "The report does not say “main risk”": "passed",
        "Cited": "passed",
        "The policy’s obligations are all met": "not_checkable",
    }
    assert "4/6 checks passed" in markdown(task)


def test_with_no_model_the_rules_are_kept_and_nothing_is_called_met(working):
    task = finish(start("Summarise the harbour project.", policies=upload({"policy.md": POLICY})))
    assert checklist(task)["The report says “This is not an offer.”"] == "passed"
    assert checklist(task)["The report does not say “main risk”"] == "passed"
    assert [line.flag for line in obligations(task)] == ["unassessed", "unassessed", "no_evidence"]


@pytest.mark.parametrize(
    ("language", "title"), [("en", "Template and policy checklist"), ("zh", "模板与政策核对表")]
)
def test_the_samples_report_shows_its_checklist_and_its_planted_breach(working, language, title):
    task = finish(create_sample_task(creator=None, language=language))
    [breach] = [line for line in obligations(task) if line.flag == "over_limit"]
    assert "60" in breach.text
    assert "90" in Sentence.objects.get(section=breach.section, position=breach.position + 1).text
    assert f"## {title}" in markdown(task)
    assert list(checklist(task).values())[-1] == "failed"


@pytest.mark.parametrize("with_model", [True, False])
def test_a_draft_comes_back_with_a_verdict_and_evidence_for_each_sentence(model, settings, with_model):
    settings.FLOWNEX_MODEL = "scripted" if with_model else ""
    sentences = [
        STEEL,
        "Late delivery of steel is the main risk.",
        CRANES.replace("2,450", "2,950"),
        "Penguins adore jazz.",
    ]
    [draft] = upload({"draft.md": "# Memo\n\n" + " ".join(sentences)})
    task = finish(start("Check my draft.", draft=draft))
    lines = list(Sentence.objects.filter(section__report=task.reports.get()))
    assert (task.playbook, [line.text for line in lines]) == ("check-draft", sentences)
    assert [line.flag == "verified" for line in lines] == [True, with_model, False, False]
    assert [line.claims.get().citations.count() for line in lines] == [1, 1, 1, 0]
    assert "2,950,000" in lines[2].note
    assert {c.version.document.name for line in lines for c in line.claims.get().citations.all()} == {
        "notes.md"
    }


@pytest.mark.parametrize(
    ("playbook", "cause"), [("compliance", "as a policy"), ("check-draft", "as the draft")]
)
def test_a_playbook_says_what_it_lacks(scoped, playbook, cause):
    with pytest.raises(Refusal, match=cause):
        start(playbook=playbook)


@pytest.mark.parametrize("key", ["", "a"])
def test_a_sources_own_sentence_cannot_make_an_obligation_met_behind_the_judges_back(model, key):
    model.script["assessor"] = lambda asked: {
        "claims": [quoting(asked, UNCONFIRMED, UNCONFIRMED, key=key)],
        "assessments": [{"obligation": "o1", "status": "met", "claim": key}],
    }
    doubting(model, "meets the rule", "contradicted")
    task = finish(start(policies=upload({"policy.md": POLICY})))
    assert [line.flag for line in obligations(task)] == ["no_evidence", "unassessed", "unassessed"]
