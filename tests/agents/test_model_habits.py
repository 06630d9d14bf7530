"""What models and their providers are known to do to a whole task."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tests.support.asking import error
from tests.support.model_server import synthesize
from tests.support.tasks import GOAL, NOTES, finish, report_text, start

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
