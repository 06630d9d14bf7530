"""What models and their providers are known to do to a whole task."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support import providers
from tests.support.asking import error
from tests.support.model_server import plan, synthesize
from tests.support.tasks import GOAL, NOTES, events, finish, report_text, start

INTRODUCTIONS = {"en": "Here is what deserves a closer look.", "zh": "以下几点值得进一步关注。"}


def test_sources_that_a_model_invents_when_search_finds_nothing_reach_no_report(model):
    invented = {"text": "Okafor (2021) found a leak.", "quotes": [{"passage": "p999999", "text": "a leak"}]}
    model.script["researcher"] = lambda asked: {"claims": [invented]}
    task = finish(start("Quasars?", {"notes.md": "Nothing of note."}))
    assert task.status == "completed" and "Okafor" not in report_text(task)
    assert [gap["title"] for gap in task.reports.get().missing] == ["Facts", "Risks"]


@pytest.mark.parametrize(("goal", "own", "other"), [(GOAL, "en", "zh"), ("港口项目有哪些风险？", "zh", "en")])
def test_an_introduction_in_another_language_is_written_again(model, goal, own, other):
    def introduce(asked):
        opening = {"sentences": [{"text": INTRODUCTIONS[own if "feedback" in asked.brief else other]}]}
        return {"paragraphs": [opening, *synthesize(asked)["paragraphs"]]}

    model.script["synthesizer"] = introduce
    text = report_text(finish(start(goal, {"notes.md": NOTES})))
    assert INTRODUCTIONS[own] in text and INTRODUCTIONS[other] not in text


def test_a_long_rate_limit_pauses_the_task_for_as_long_as_it_says(model):
    model.script["*"] = lambda asked: error(429, headers={"retry-after": "900"})
    before = timezone.now()
    task = finish(start())
    assert (task.status, task.pause_reason, len(model.requests)) == ("paused", "outage", 1)
    assert task.resume_at > before + timedelta(seconds=899)


@pytest.mark.parametrize("provider", [*providers.PROVIDERS, providers.qwen_streaming])
def test_a_whole_task_runs_on_each_provider_without_its_tool_calls_or_a_strict_schema(model, provider):
    """Each provider limits those two in a way of its own."""
    model.script["*"] = provider
    task = finish(start())
    assert (task.status, events(task, "remedy")) == ("completed", []) and "On record" in report_text(task)
    for request in model.requests:
        assert request.body.keys().isdisjoint({"tools", "tool_choice", "top_p", "frequency_penalty"})
        assert "strict" not in request.body.get("response_format", {}).get("json_schema", {})
        instructions = request.body["messages"][0]["content"]
        assert "JSON" in instructions and '{"' in instructions  # DeepSeek needs the word and an example


def titled(language_of):
    def play(asked):
        made, word = plan(asked), {"en": "Findings", "zh": "发现"}[language_of(asked)]
        for letter, part in zip("ABCDEFG", [made, *made["subtasks"], *made["outline"]], strict=True):
            part["title"] = f"{word} {letter}"
        made["subtasks"][0]["title"] = "EBITDA"
        return made

    return play


@pytest.mark.parametrize(("goal", "own", "other"), [(GOAL, "en", "zh"), ("港口项目有哪些风险？", "zh", "en")])
@pytest.mark.parametrize("slips", [False, True])
def test_headings_in_another_language_are_planned_again(model, goal, own, other, slips):
    model.script["planner"] = titled(lambda asked: other if slips and "feedback" not in asked.brief else own)
    task = finish(start(goal, {"notes.md": NOTES}))
    assert (task.status, task.outline[0]["title"]) == ("completed", {"en": "Findings E", "zh": "发现 E"}[own])
    assert len(model.asked("planner")) == 1 + slips


def test_a_planner_that_keeps_to_the_wrong_language_is_asked_only_twice(model):
    model.script["planner"] = titled(lambda asked: "zh")
    assert (finish(start()).status, len(model.asked("planner"))) == ("completed", 2)
