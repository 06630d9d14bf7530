"""Turn the open feedback on a report into a revision of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.utils.translation import gettext as _

from agents.policies import length_limit, word_count
from agents.protocol import Addition
from agents.verifier.cues import any_of
from graphs.briefs import FEWEST_WORDS, MOST_WORDS, amend_brief
from graphs.changes import changing
from graphs.localising.counts import counted
from graphs.models import Feedback, Report, Section, Sentence, TaskGraph
from graphs.plans.actions import Heard
from graphs.plans.edits import searches_for
from graphs.plans.growth import add_children
from graphs.plans.planning import PLANNER, REVIEWER, SYNTHESIZER
from graphs.plans.words import clauses, topic_to_add
from graphs.repair.invalidation import invalidate, redo
from graphs.reports.wanted import key_of
from graphs.review.feedback import open_feedback
from graphs.states import TaskStatus
from graphs.tasks import actor_name
from tenants.models import User
from tenants.refusal import Refusal

MOST_A_REVISION, SHORTER = 20, 0.6
_NOT = any_of(r"not never no don['’]t", "不要 别 不用 无需")
_SHORTER = any_of("shorter shorten too_long briefer", "太长 短一[点些] 缩短 精简")
_TONES = {
    "formal": any_of("more_formal formal_tone in_paragraphs fewer_bullets", "更正式 正式一[点些] 正式语气"),
    "brisk": any_of("brisk brisker (?:use|as|in)_bullets? (?:use|as|in)_a_list", "分条 要点形式 列表形式"),
    "plain": any_of("plainer simpler plain_(?:tone|words|language)", "通俗 浅显"),
}
_NEW_GROUND = any_of("section chapter more_(?:on|about)", "一节 章节 部分")


@dataclass
class _Revision:
    """What the feedback comes to."""

    heard: Heard = field(default_factory=Heard)
    notes: list[str] = field(default_factory=list)  # for the Synthesizer
    brief: dict[str, Any] = field(default_factory=dict)
    topics: list[str] = field(default_factory=list)


def start_revision(*, task: TaskGraph, actor: User | None) -> Heard:
    """Have the report written again from the open feedback. What cannot be acted on stays open."""
    agent = actor_name(actor)
    with changing(task.pk) as change:
        if change.task.status != TaskStatus.COMPLETED:
            raise Refusal(_("A revision needs a finished task. Wait until this one has ended."))
        if not task.nodes.filter(key=REVIEWER).exists():
            raise Refusal(_("A checked draft is not FlowNex’s writing, so it cannot be revised."))
        revision = _Revision()
        taken = [one for one in open_feedback(task)[:MOST_A_REVISION] if _take(revision, one, change.task)]
        if not (used := [one.pk for one in taken]):
            causes = revision.heard.not_done or [
                _("Comment on the report, or rate a sentence as not helpful.")
            ]
            raise Refusal(" ".join([_("There is nothing to revise."), *causes[:5]]))
        Feedback.objects.filter(pk__in=used).update(used_at=change.now)
        change.record(
            "revision_started",
            f"{counted(len(used), 'piece')} of feedback",
            agent=agent,
            data={"feedback": used},
        )
        if revision.brief:
            amend_brief(change, **revision.brief)
        if revision.topics:
            invalidate(change, task.nodes.get(key=REVIEWER), agent=agent)
            added = add_children(change, task.nodes.get(key=PLANNER), _additions(revision.topics))
            beyond = _("“%(topic)s”: It would pass the limit on added nodes (FLOWNEX_MAX_ADDED_NODES).")
            revision.heard.not_done.extend(
                beyond % {"topic": topic} for topic in revision.topics[len(added) :]
            )
        # Feedback on sentences alone leaves the other sections as they are.
        places = [one.sentence and key_of(one.sentence.section) for one in taken]
        sections = [place for place in places if place] if all(places) else []
        writer, reason = task.nodes.get(key=SYNTHESIZER), "\n".join(revision.notes)
        redo(change, writer, reason=reason, agent=agent, sections=sections)
    return revision.heard


def _take(revision: _Revision, feedback: Feedback, task: TaskGraph) -> bool:
    """Add what the feedback asks for to the revision. False if none of it can be done."""
    by_model, done, sentence = task.engine == TaskGraph.Engine.MODEL, revision.heard.done, feedback.sentence
    before, shown = len(done), feedback.comment[:120]
    if sentence and sentence.section.kind != Section.Kind.BODY:
        cause = _("Code writes that section from the claims. To change it, ask a reviewer to reject a claim.")
        revision.heard.not_done.append(f"“{sentence.text[:120]}”: {cause}")
    elif sentence and sentence.edit:
        cause = _("A person edited this sentence, and a revision keeps edits. Change it in the editor.")
        revision.heard.not_done.append(f"“{sentence.text[:120]}”: {cause}")
    elif sentence and by_model:
        wish = feedback.comment or "Leave it out."
        revision.notes.append(
            f"A reader, on “{sentence.text}” in the section “{sentence.section.title}”: {wish}"
        )
        done.append(shown or _("Leave out “%(text)s”") % {"text": sentence.text[:120]})
    elif sentence and feedback.rating == Feedback.Rating.UNHELPFUL:
        done.append(_("Leave out “%(text)s”") % {"text": sentence.text[:120]})
    elif sentence:
        cause = _("With no model, a sentence cannot be reworded. Rate it as not helpful to leave it out.")
        revision.heard.not_done.append(f"“{shown}”: {cause}")
    elif by_model:
        revision.notes.append(f"A reader, on the whole report: {feedback.comment}")
        done.append(shown)
        for clause in clauses(feedback.comment):
            # "Add a line on..." is for the writer. Only new ground calls for research.
            if _NEW_GROUND.search(clause) or not topic_to_add(clause):
                _read(revision, clause, feedback.report)
    else:
        cause = _("With no model, a revision can only shorten the report, change its tone, or add a topic.")
        for clause in clauses(feedback.comment):
            if _read(revision, clause, feedback.report):
                done.append(clause)
            else:
                revision.heard.not_done.append(f"“{clause[:120]}”: {cause}")
    return len(done) > before


def _read(revision: _Revision, clause: str, report: Report) -> bool:
    """Whether the clause is one of the requests that code can carry out."""
    if topic := topic_to_add(clause):
        revision.topics.append(topic)
        return True
    wishes: dict[str, Any] = {}
    if limit := length_limit(re.sub(r"\b(?:to|in) (?=[\d,]+ words)", "at most ", clause)):
        wishes["words"] = min(max(limit, FEWEST_WORDS), MOST_WORDS)
    elif _NOT.search(clause):
        return False
    elif _SHORTER.search(clause):
        texts = Sentence.objects.filter(section__report=report, section__kind=Section.Kind.BODY)
        words = sum(map(word_count, texts.values_list("text", flat=True)))
        wishes["words"] = max(int(words * SHORTER), FEWEST_WORDS)
    if tone := next((tone for tone, cues in _TONES.items() if cues.search(clause)), None):
        wishes["tone"] = tone
    revision.brief |= wishes
    return bool(wishes)


def _additions(topics: Sequence[str]) -> list[Addition]:
    return [
        Addition(
            role="researcher", title=topic, intent=topic, queries=tuple(searches_for(topic)), section=topic
        )
        for topic in topics
    ]
