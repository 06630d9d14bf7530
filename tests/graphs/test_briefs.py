"""An audience, a length, a tone, an as-of date and a language each change the report."""

from datetime import date

import pytest

from agents.extractive.tailoring import known_by
from agents.policies import word_count
from graphs.briefs import read_brief, read_language
from graphs.models import Sentence
from graphs.tasks import create_task
from tenants.refusal import Refusal
from tests.support.tasks import finish, report_text, start, upload

GOAL = "Write a briefing on the harbour, covering cranes, steel and staff."
HARBOUR = """# Cranes

The harbour replaced 12 cranes in March 2024 after 3 of them broke down.
The cranes contract with Liftco ended in a dispute over 2 late deliveries.
The new cranes cost $2,450,000, which was paid in 4 instalments.
Two cranes collapsed in a storm on 9 November 2025.

# Steel

Steel prices rose by 18% during 2024, according to the purchasing office.
The harbour bought 900 tonnes of steel from Norsk Metal in April 2024.
A steel shipment of 140 tonnes rusted on the quay in June 2024.

# Staff

Staff numbers grew from 310 to 340 during 2024.
The staff union signed a 3-year wage deal in May 2024.
Staff worked 12,000 hours of overtime in the summer of 2024.
"""


def written(goal=GOAL, files=None, **wishes):
    return finish(start(goal, files or {"harbour.md": HARBOUR}, brief=read_brief(**wishes)))


def body(task):
    lines = Sentence.objects.filter(section__report__task=task, section__kind="body")
    return list(lines.order_by("section__position", "position"))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *(
            ({"length": text}, {"words": 1200})
            for text in ("1200", " 1,200 Words", "１２００字", "about 1 200")
        ),
        ({"length": "Short"}, {"words": 400}),
        ({"tone": " Formal", "audience": " the\n board "}, {"tone": "formal", "audience": "the board"}),
        *(
            ({"as_of": text}, {"as_of": date(2025, 6, 30)})
            for text in ("2025-06-30", "30 June 2025", "June 30, 2025", "2025年6月30日", "30/06/2025")
        ),
    ],
)
def test_a_brief_is_read_as_people_type_it(typed, meant):
    assert read_brief(**typed).model_dump(exclude_defaults=True) == meant


@pytest.mark.parametrize(
    "typed",
    [
        *({"length": text} for text in ("3 pages", "10", "99999999999999", "-500")),
        *({"as_of": text} for text in ("03/04/2025", "2025-02-30", "June 2025", "soon")),
        {"tone": "angry"},
        {"audience": "x" * 201},
    ],
)
def test_what_has_no_one_meaning_is_refused(typed):
    with pytest.raises(Refusal):
        read_brief(**typed)


def test_a_length_shortens_the_report_and_silences_no_section(working):
    whole, short = body(written()), body(written(length="70"))

    assert sum(word_count(line.text) for line in short) <= 70 < sum(word_count(line.text) for line in whole)
    assert {line.section.title for line in short} == {line.section.title for line in whole}


def test_a_tone_sets_the_layout(working):
    assert {line.bullet for line in body(written(tone="formal"))} == {False}
    assert {line.bullet for line in body(written(tone="brisk"))} == {True}


def test_an_audience_gets_what_it_looks_for_first(working):
    def opening(audience):
        return body(written(audience=audience))[0].text

    assert "dispute" in opening("our lawyers")
    assert "cost" in opening("the finance team")
    task = written(audience="the board")
    assert body(task)[0].section.title == "Summary"
    assert "Written for the board." in report_text(task)


def test_an_as_of_date_leaves_out_later_documents_events_and_years(working):
    files = {"harbour.md": HARBOUR, "later.md": "Steel imports were banned for 6 months by the ministry."}
    files["costs.csv"] = "Year,Cost\n2023,100\n2024,150\n2025,777\n"
    sources = upload(files)
    sources[1].document.date = date(2025, 8, 1)
    sources[1].document.save()
    goal = GOAL.replace("cranes", "costs, cranes")

    def text(sources, **wishes):
        return report_text(
            finish(create_task(creator=None, goal=goal, sources=sources, brief=read_brief(**wishes)))
        )

    now, then = text(sources), text(sources, as_of="2025-06-30")
    for later in ("collapsed", "banned", "777"):
        assert later in now
        assert later not in then
    assert "150" in then
    assert "As of 2025-06-30. Left out, being dated later: later.md." in then
    with pytest.raises(Refusal, match="Every document is dated after"):
        text(sources[1:2], as_of="2025-06-30")


def test_last_year_is_counted_from_the_as_of_date(working):
    files = {"costs.csv": "Year,Cost\n2023,100\n2024,150\n2025,777\n"}

    (answer,) = body(written("What was the total cost last year?", files, as_of="2024-05-01"))
    assert "100" in answer.text


@pytest.mark.parametrize(
    ("text", "known"),
    [
        ("The plant closed in July 2025.", False),
        ("工厂于2025年7月关闭。", False),
        ("The plant closed in 2026.", False),
        ("The plant closed in June 2025.", True),
        ("The plant closed on 03/08/2025.", True),
        ("The lease expires in July 2027.", True),
        ("The plant will close in 2026.", True),
        ("工厂计划于2026年关闭。", True),
    ],
)
def test_only_hindsight_is_left_out(text, known):
    assert known_by(date(2025, 6, 30), text) == known


def test_a_model_is_told_the_brief_and_held_to_its_length(model):
    brief = read_brief(audience="the board", length="50", tone="plain", as_of="2025-06-30")
    task = finish(start(GOAL, {"harbour.md": HARBOUR}, brief=brief, language=read_language("zh-CN")))

    for role in ("planner", "researcher", "reviewer", "synthesizer"):
        told = model.asked(role)[0].brief
        assert (told["audience"], told["as_of"], told["language"]) == (
            "the board",
            "2025-06-30",
            "Simplified Chinese",
        )
    first, last = model.asked("synthesizer")[0].brief, model.asked("synthesizer")[-1].brief
    assert first["tone"].startswith("plain")
    assert first["most_words"] <= 50 / 2
    assert "全文不超过50字" in last["feedback"][0]
    assert "读者：the board。" in report_text(task)


def test_a_task_with_the_web_can_do_without_its_later_documents(working, settings):
    settings.FLOWNEX_SEARXNG_URL = "http://127.0.0.1:9"  # the task is not run
    [later] = upload({"later.md": HARBOUR})
    later.document.date = date(2025, 8, 1)
    later.document.save()

    task = create_task(
        creator=None, goal=GOAL, sources=[later], web=True, brief=read_brief(as_of="2025-06-30")
    )
    assert (task.brief["later"], task.sources.count()) == (["later.md"], 0)
