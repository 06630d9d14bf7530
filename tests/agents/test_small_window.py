"""Whole tasks on a model whose window holds a small part of what they find."""

import random
import re
from functools import partial

from tests.support import providers
from tests.support.files import make_pdf
from tests.support.model_server import PLAYS, Text, judge, plan
from tests.support.tasks import GOAL, events, finish, report_text, start, upload

WINDOW = 8_000
TOPICS = ("cranes", "dredging", "customs", "pilots", "rail")
WORDS = ("berth", "cargo", "tide", "quay", "vessel", "tender", "audit", "permit", "tariff", "shift", "depot")
NEEDLE = "The lighthouse keeper resigned after the storm."
POLICY = "".join(f"The port must inspect its {word} records every month.\n\n" for word in WORDS)
LEDGER = ",".join(f"{word} cost {n}" for word in WORDS for n in range(4)) + "\n"
LEDGER += "".join(",".join(str(1_000 + row * n) for n in range(44)) + "\n" for row in range(40))


def page(number):
    words = random.Random(number).choices
    lines = (
        f"The {TOPICS[number % 5]} office logged {number * 7 + line} {' '.join(words(WORDS, k=9))} items."
        for line in range(6)
    )
    return " ".join(lines) + (f" {NEEDLE}" if number == 871 else "")


def broad_plan(asked):
    made = plan(asked)
    made["subtasks"] = [
        *(
            {"key": topic, "role": "researcher", "title": topic, "intent": topic, "queries": [topic, "tide"]}
            for topic in TOPICS
        ),
        {"key": "figures", "role": "executor", "title": "Figures", "intent": "Totals"},
        {"key": "meaning", "role": "reasoner", "title": "Meaning", "intent": "All", "depends_on": TOPICS},
    ]
    keys = [subtask["key"] for subtask in made["subtasks"]]
    return made | {"outline": [{"title": "Summary"}, {"title": "Findings", "subtasks": keys}]}


def thorough(asked):
    """Takes a claim from every passage, and searches once more."""
    passages = [item for item in asked.material if "passage" in item]
    sentences = [(item["passage"], re.findall(r"The [^.]+\.", item["text"])) for item in passages]
    quotes = [
        {"passage": name, "text": NEEDLE if NEEDLE in found else found[0]}
        for name, found in sentences
        if found
    ]
    again = {"tool": "search", "arguments": {"query": "lighthouse keeper"}}
    return {
        "claims": [{"text": f"On record: {quote['text']}", "quotes": [quote]} for quote in quotes],
        "calls": [] if again in asked.brief["calls_made"] else [again],
        "open_questions": [" ".join(WORDS)] * 12,
    }


def doubting(asked):
    rulings = judge(asked)["rulings"]
    return {"rulings": [each | {"verdict": "unsupported"} if each["id"] == 5 else each for each in rulings]}


def test_a_task_over_a_thousand_pages_completes_and_no_request_exceeds_the_window(model, settings):
    settings.FLOWNEX_MODEL_CONTEXT = WINDOW
    model.script = {"planner": broad_plan, "researcher": thorough, "judge": doubting}
    model.script["synthesizer"] = lambda asked: (
        Text("港口" * 2_000) if len(asked.body["messages"]) == 2 else None
    )
    files = {"annals.pdf": make_pdf(*map(page, range(1_000))), "ledger.csv": LEDGER}
    goal = f"{GOAL} {' '.join(map(page, range(25)))}"

    task = finish(start(goal, files, policies=upload({"policy.md": POLICY})))

    assert (task.status, events(task, "node_failure"), events(task, "context_shrunk")) == (
        "completed",
        [],
        [],
    )
    sizes = [providers.request_tokens(request.body) for request in model.requests]
    assert WINDOW * 0.7 < max(sizes) <= WINDOW
    assert {request.role for request in model.requests} == {
        *("planner", "researcher", "executor", "reasoner", "reviewer"),
        *("synthesizer", "author", "assessor", "proofreader", "judge"),
    }
    assert task.claims.filter(text__contains=NEEDLE, citations__locator__contains="872").exists()
    # The chunks together hold every finding, and the report draws on every sub-task.
    found = set(task.claims.filter(node__key__in=TOPICS, verdict="verified").values_list("ref", flat=True))
    for role in ("reasoner", "reviewer"):
        chunks = [{item.get("claim") for item in request.material} for request in model.asked(role)]
        assert found <= set().union(*chunks) and not any(found <= chunk for chunk in chunks)
    assert all(f"The {topic} office" in report_text(task) for topic in TOPICS)


def test_a_task_completes_on_an_ollama_that_has_less_room_than_was_set(model):
    model.script = dict.fromkeys(PLAYS, partial(providers.ollama, window=4_096, keeps=0.5))
    model.script["planner"] = broad_plan
    task = finish(
        start(files={"annals.md": "\n\n".join(f"# Day {n}\n\n{page(n)} Signed." for n in range(90))})
    )
    assert task.status == "completed" and "office logged" in report_text(task)
    assert "silently cut a prompt" in events(task, "context_shrunk")[0]["summary"]


def test_a_report_that_the_model_cannot_read_whole_is_not_judged_on_a_part(model, settings):
    settings.FLOWNEX_MODEL_CHUNK = 20
    task = finish(start())
    assert [item["result"] for item in task.reports.get().appraisal.checklist] == ["not_checkable"]
