"""Follow-ups reuse what was verified, and feedback starts a revision."""

import pytest

from agents.policies import word_count
from graphs.conversations import follow_up, thread_of, undermined
from graphs.models import Feedback, Sentence
from graphs.plans.saved import save_playbook
from graphs.removal.purging import purge_document
from graphs.review.feedback import feedback_on, give_feedback
from graphs.review.revision import start_revision
from graphs.sharing import share_task
from graphs.tasks import create_task
from knowledge.access import NotAllowed
from knowledge.documents import create_collection
from knowledge.ingest import read_version
from tenants.members import add_member
from tenants.refusal import Refusal
from tests.graphs.test_briefs import GOAL, HARBOUR
from tests.support.library import upload as shelve
from tests.support.reviewing import reject
from tests.support.tasks import events, finish, report_text, upload

QUESTION = "How much did the new cranes cost?"
COST = "The new cranes cost $2,450,000, which was paid in 4 instalments."
FERRY = "\n# Ferries\n\nThe ferry terminal handled 80,000 passengers in 2024.\n"


@pytest.fixture
def ann(working):
    return add_member(tenant=working, email="ann@example.com", role="analyst")


def first_task(ann, text=HARBOUR + FERRY, goal=GOAL, sources=None):
    return finish(create_task(creator=ann.user, goal=goal, sources=sources or upload({"harbour.md": text})))


def ask(task, member, goal=QUESTION):
    return finish(follow_up(task=task, goal=goal, member=member))


def sentences(task):
    latest = task.reports.latest("version")
    return Sentence.objects.filter(section__report=latest, section__kind="body").order_by(
        "section__position", "position"
    )


def say(task, ann, **words):
    return give_feedback(report=task.reports.latest("version"), author=ann.user, **words)


def test_a_question_gets_a_plain_reply_from_a_reused_claim(ann):
    task = first_task(ann)
    reply = ask(task, ann)

    (line,) = sentences(reply)
    claim = line.claims.get()
    assert (line.text, reply.reports.get().sections.count()) == (COST, 1)
    assert (claim.origin.task, claim.citations.get().quote) == (task, COST)
    assert list(thread_of(task, ann)) == [task, reply]
    assert sentences(ask(reply, ann)).get().claims.get().origin == claim.origin


def test_what_was_not_found_before_is_searched_for(ann):
    task = first_task(ann, goal=QUESTION)

    (line,) = sentences(ask(task, ann, "How many passengers did the ferry terminal handle?"))
    assert ("80,000" in line.text, line.claims.get().origin) == (True, None)


def test_a_follow_up_in_chinese(ann):
    fact = "新起重机的造价为245万元，分4期付清。"
    task = first_task(
        ann, f"# 起重机\n\n{fact}港口于2024年3月更换了12台起重机。\n", "撰写港口简报，包括起重机和钢材。"
    )

    line = sentences(ask(task, ann, "新起重机的造价是多少？")).first()
    assert (line.text, line.claims.get().origin.task) == (fact, task)


def test_a_model_may_answer_from_earlier_claims_with_no_research(model, ann):
    task = first_task(ann)
    researched, known = len(model.asked("researcher")), task.claims.filter(kind="quoted").first()

    def reuse(asked):
        name = next(item["claim"] for item in asked.material if item.get("text") == known.text)
        plan = {"playbook": "general", "title": "Reply", "subtasks": [], "acceptance": []}
        return plan | {
            "outline": [{"title": "Answer"}],
            "reuse": [{"section": "Answer", "claims": [name, "e999"]}],
        }

    model.script["planner"] = reuse
    reply = ask(task, ann)

    assert model.asked("planner")[-1].brief["earlier_goals"] == [GOAL]
    assert (report_text(reply), len(model.asked("researcher"))) == (known.text, researched)
    assert reply.claims.get().origin.text == known.text


def test_a_claim_that_a_person_rejected_does_not_come_back(ann, rita):
    task = first_task(ann)
    earlier_reply = ask(task, ann)
    share_task(task=task, audience="tenant", members=[], actor=ann)
    reject(
        rita,
        earlier_reply.claims.get(text=COST, origin__isnull=False).origin,
        reason="The invoice says otherwise.",
    )

    assert [claim.text for claim in undermined(earlier_reply)] == [COST]
    for before in (finish(task), earlier_reply):
        reply = ask(before, ann)
        assert "2,450,000" not in report_text(reply)
        assert not reply.claims.filter(text=COST, verdict="verified").exists()


def test_a_claim_from_a_replaced_version_is_not_reused(ann):
    shelf = create_collection(name="Harbour", owner=ann)
    task = first_task(ann, sources=[shelve("harbour.md", HARBOUR.encode(), shelf)])
    read_version(shelve("harbour.md", HARBOUR.replace("2,450,000", "2,990,000").encode(), shelf).pk)

    text = report_text(ask(task, ann))
    assert ("2,990,000" in text, "2,450,000" in text) == (True, False)


def test_a_follow_up_gives_nobody_new_access(ann, rita):
    task = first_task(ann)
    share_task(task=task, audience="tenant", members=[], actor=ann)
    reply = ask(task, ann)

    with pytest.raises(NotAllowed, match="uploads"):
        follow_up(task=task, goal=QUESTION, member=rita)
    assert list(thread_of(task, rita)) == [task]
    with pytest.raises(Refusal, match="finished"):
        follow_up(task=follow_up(task=reply, goal=QUESTION, member=ann), goal=QUESTION, member=ann)


def test_a_purge_reaches_reused_claims_comments_and_saved_plans(ann):
    task = first_task(ann)
    reply = ask(task, ann)
    say(task, ann, comment=COST)
    playbook = save_playbook(task=task, name="Harbour", actor=ann)
    purge_document(document=task.sources.get().version.document, actor=ann)

    playbook.refresh_from_db()
    assert "2,450,000" not in report_text(reply) + Feedback.objects.get().comment
    assert [node["queries"] for node in playbook.content["subtasks"] if node["queries"]] == []


def test_a_rating_replaces_the_last_and_stays_with_its_version(ann):
    task = first_task(ann)
    say(task, ann, rating="helpful")
    say(task, ann, rating="unhelpful", comment="Too long.")
    say(task, ann, rating="unhelpful", comment="Too long.")
    start_revision(task=task, actor=ann.user)
    task = finish(task)

    assert [(one.report.version, one.rating) for one in feedback_on(task)] == [(1, "unhelpful")]
    assert task.reports.count() == 2
    assert "Too long" not in str(events(task))
    for words in ({}, {"comment": " "}, {"comment": "x" * 2001}, {"rating": "great"}):
        with pytest.raises(Refusal):
            say(task, ann, **words)


def test_with_no_model_a_revision_drops_a_sentence_and_keeps_the_other_sections(ann):
    task = first_task(ann)
    line = sentences(task).get(text=COST)
    others = list(sentences(task).exclude(section=line.section).values_list("text", flat=True))
    say(task, ann, sentence=line, rating="unhelpful")
    start_revision(task=task, actor=ann.user)
    task = finish(task)

    assert COST not in report_text(task)
    assert [one.text for one in sentences(task).exclude(section__title=line.section.title)] == others


def test_with_no_model_a_revision_does_what_it_can_and_says_what_it_cannot(ann):
    task = first_task(ann)
    say(task, ann, comment="Be wittier.")
    with pytest.raises(Refusal, match=r"nothing to revise\. “Be wittier”: With no model"):
        start_revision(task=task, actor=ann.user)
    say(task, ann, comment="Cut it to 80 words. Add a section on the ferry terminal.")

    heard = start_revision(task=task, actor=ann.user)
    task = finish(task)

    assert (len(heard.done), len(heard.not_done), task.status) == (2, 1, "completed")
    assert sum(word_count(line.text) for line in sentences(task)) <= 80
    assert "80,000" in sentences(task).get(section__title="Ferry terminal").text


def test_a_model_rewrites_only_the_section_that_was_commented_on(model, ann):
    task = first_task(ann)
    line, before = sentences(task).first(), len(model.asked("synthesizer"))
    say(task, ann, sentence=line, comment="Say this more gently.")
    start_revision(task=task, actor=ann.user)

    assert finish(task).reports.count() == 2
    (asked,) = model.asked("synthesizer")[before:]
    assert asked.brief["section"]["title"] == line.section.title
    assert "Say this more gently." in asked.brief["feedback"][-1]
