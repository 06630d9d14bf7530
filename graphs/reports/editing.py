"""Take a person's edit of a report. The gate verifies it and makes the next version, as in any repair."""

from collections import Counter
from uuid import uuid4

from django.utils.translation import gettext as _

from agents.protocol import DraftClaim
from agents.verifier import verify
from graphs.access import check_steers_task
from graphs.changes import changing
from graphs.claims import ledger
from graphs.models import Claim, Manuscript, Report, Section, TaskGraph, TaskNode
from graphs.repair.impact import DELIVERED
from graphs.repair.invalidation import dependents_of, go_on, note_cause, reconsider
from graphs.repair.refresh import AT_REST
from graphs.reports.merging import refutes
from graphs.reports.wanted import Wanted, WantedSection, WantedSentence, as_wanted, body_of, key_of
from knowledge.storable import typed_line
from tenants.models import Member
from tenants.refusal import Refusal

SENTENCE_LENGTH = 2_000
TITLE_LENGTH = 200
MOST_SECTIONS = 60
MOST_SENTENCES = 2_000


class Overtaken(Refusal):
    """The report has a newer version than the one that was edited."""


class Faults(Refusal):
    """Sentences that cannot be taken as they are: why, by their text."""

    def __init__(self, faults: dict[str, str]) -> None:
        super().__init__(" ".join(f"“{text[:80]}”: {why}" for text, why in list(faults.items())[:5]))
        self.faults = faults


def check_editable(task: TaskGraph, member: Member) -> Report:
    """Returns the newest version."""
    check_steers_task(member, task)
    report = task.latest_report()
    if not report or not report.sections.filter(kind=Section.Kind.BODY).exists():
        raise Refusal(_("This task has no report that can be edited."))
    return report


def citable_claims(task: TaskGraph) -> list[Claim]:
    return ledger.passed_on(task.nodes.all(), task=task)


def edit_report(*, task: TaskGraph, base: int, wanted: Wanted, member: Member) -> bool:
    """`wanted` replaces the body of version `base`, which must be the newest. False if nothing differs."""
    report = _at_rest(task, member, base)
    before = as_wanted(report)
    wanted = _cleaned(wanted, before)
    if _shape(wanted) == _shape(before) and not report.conflicts:
        return False
    _check_sentences(task, wanted, before)
    with changing(task.pk) as change:
        _at_rest(change.task, member, base)
        writer = task.nodes.filter(role=TaskNode.Role.SYNTHESIZER, status__in=DELIVERED).last()
        assert writer
        editor = member.user.email
        manuscript = Manuscript.objects.create(
            task=task, base=report, editor=editor, content=wanted.model_dump(mode="json")
        )
        stay = {(section.key, line.text) for section in wanted.sections for line in section.sentences}
        manuscript.removed.set(
            sentence
            for section, sentences in body_of(report)
            for sentence in sentences
            if (key_of(section), sentence.text) not in stay
        )
        data = {"report": report.pk, "manuscript": manuscript.pk}
        change.record("report_edited", f"Version {base}", node=writer, agent=editor, data=data)
        note_cause(change, "edit", by=editor)
        reconsider(change, [writer, *dependents_of(writer)], agent=editor)
        go_on(change, agent=editor)
    return True


def _at_rest(task: TaskGraph, member: Member, base: int) -> Report:
    report = check_editable(task, member)
    if report.version != base:
        raise Overtaken(_("The report has changed since: it is at version %(n)s.") % {"n": report.version})
    resting = task.nodes.filter(role=TaskNode.Role.SYNTHESIZER, status__in=DELIVERED).exists()
    if not (resting and TaskGraph.objects.filter(pk=task.pk, status__in=AT_REST).exists()):
        raise Refusal(_("The report is being worked on. Save again when the task has finished."))
    return report


def _cleaned(wanted: Wanted, before: Wanted) -> Wanted:
    """An emptied sentence is a deleted one."""
    sections, known = [], Counter(section.key for section in before.sections)
    for section in wanted.sections:
        lines = [line.model_copy(update={"text": typed_line(line.text)}) for line in section.sentences]
        title, key = typed_line(section.title), section.key if known[section.key] > 0 else uuid4().hex
        known[section.key] -= 1
        if not title or len(title) > TITLE_LENGTH:
            raise Refusal(_("Each section needs a title of at most 200 characters."))
        sections.append(WantedSection(key=key, title=title, sentences=tuple(s for s in lines if s.text)))
    if not 1 <= len(sections) <= MOST_SECTIONS or sum(len(s.sentences) for s in sections) > MOST_SENTENCES:
        raise Refusal(_("A report has 1 to 60 sections, and at most 2,000 sentences."))
    # Spacing is no edit, so a sentence that differs only in that keeps the stored words.
    stored = {typed_line(line.text): line.text for section in before.sections for line in section.sentences}

    def as_stored(line: WantedSentence) -> WantedSentence:
        return line.model_copy(update={"text": stored.get(line.text, line.text)})

    return Wanted(
        sections=tuple(
            s.model_copy(update={"sentences": tuple(map(as_stored, s.sentences))}) for s in sections
        )
    )


def _check_sentences(task: TaskGraph, wanted: Wanted, before: Wanted) -> None:
    """The exact checks need no model, so the person hears of those at once."""
    old = {(line.text, frozenset(line.claims)) for section in before.sections for line in section.sentences}
    lines = [line for section in wanted.sections for line in section.sentences]
    typed = [line for line in lines if (line.text, frozenset(line.claims)) not in old]
    refs = {claim.pk: claim.ref for claim in citable_claims(task)}
    faults = {}
    for line in typed:
        if len(line.text) > SENTENCE_LENGTH:
            faults[line.text] = _("A sentence has at most 2,000 characters.")
        elif not refs.keys() >= set(line.claims):
            faults[line.text] = _("It names a claim that does not stand in this task.")
    cited = [line for line in typed if line.claims and line.text not in faults]
    drafts = [DraftClaim(text=line.text, premises=tuple(refs[pk] for pk in line.claims)) for line in cited]
    findings = ledger.findings_of(task.nodes.all(), task=task) if drafts else {}
    weak = {ref for ref, finding in findings.items() if finding.verdict == "weak"}
    for checked in verify(drafts, sources=[], findings=findings, judge=None):
        if refutes(checked.ruling) and weak.isdisjoint(checked.claim.premises):
            faults[checked.claim.text] = checked.ruling.reason
    if faults:
        raise Faults(faults)


def _shape(wanted: Wanted) -> object:
    return [
        (
            section.key,
            section.title,
            [
                (s.text, set(s.claims), s.bullet, s.starts_paragraph or not n)
                for n, s in enumerate(section.sentences)
            ],
        )
        for section in wanted.sections
    ]
