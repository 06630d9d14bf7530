"""What stands of a task's report when its writer runs again, people's edits included."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from itertools import accumulate, groupby
from uuid import UUID

from django.db.models import Q

from agents.protocol import Assignment, DraftParagraph, DraftSection, DraftSentence, Heading
from agents.verifier import Ruling
from graphs.claims import ledger
from graphs.files.outputs import findings_in
from graphs.leases import Lease
from graphs.models import Claim, Manuscript, Report, Section, Sentence, Source, TaskNode, Verdict
from graphs.models.claims import Method
from graphs.removal.traces import MARKS
from graphs.reports.wanted import Wanted, WantedSection, body_of, key_of
from graphs.reports.wording import CheckedSentence, Wording

Edit, Flag = Sentence.Edit, Sentence.Flag
Refs = Mapping[UUID, str]  # from a claim of any version, to the current one that says the same


@dataclass(frozen=True)
class Line:
    sentence: CheckedSentence  # its claims are those of its own that still stand
    stands: bool
    unchecked: bool = False  # a person has just typed it
    replaces: "Line | None" = None


@dataclass(frozen=True)
class Part:
    key: str
    title: str
    lines: Sequence[Line]
    settled: bool = False  # the writer is not asked for it


@dataclass(frozen=True, kw_only=True)
class Standing:
    parts: Sequence[Part] = ()
    deleted: frozenset[str] = frozenset()  # the keys of sections that people deleted
    removed: Sequence[tuple[str, CheckedSentence]] = ()  # sentences that they deleted or changed, by section
    conflicts: Sequence[dict[str, str]] = field(default_factory=list)  # that nobody has seen to yet
    afresh: bool = True  # it was sent back with no reason, so the writer is not shown its earlier words

    @property
    def settled(self) -> set[str]:
        return {part.key for part in self.parts if part.settled} | self.deleted

    @property
    def rulings(self) -> dict[Wording, Ruling]:
        standing = (line.sentence for part in self.parts for line in part.lines if line.stands)
        return {line.wording: line.ruling for line in standing if line.ruling and not line.flag}

    def brief(self, assignment: Assignment) -> Assignment:
        written = () if self.afresh else tuple(map(_as_draft, self.parts))
        return assignment.model_copy(update={"written": written, "settled": tuple(sorted(self.settled))})


def standing_report(lease: Lease) -> Standing:
    task, node = lease.task, lease.node
    report = task.latest_report() if node.role == TaskNode.Role.SYNTHESIZER else None
    if not report:
        return Standing()
    handed = ledger.passed_on(lease.upstream, task=task)
    refs, weak = _refs(report, handed), {claim.ref for claim in handed if claim.verdict == Verdict.WEAK}
    stored = body_of(report)
    parts = [Part(key_of(s), s.title, [_line(each, refs, weak) for each in own]) for s, own in stored]
    manuscript = Manuscript.objects.filter(task=task, content__isnull=False).last()
    if manuscript:
        parts = _edited(parts, Wanted.model_validate(manuscript.content), refs, editor=manuscript.editor)
    unsettled = _unsettled(lease, report, handed, parts)
    outlined = {heading["title"] for heading in task.outline}
    ever = Section.objects.filter(report__task=task, kind=Section.Kind.BODY).only("key", "title")
    return Standing(
        parts=[replace(p, settled=p.key not in outlined or p.key not in unsettled) for p in parts],
        deleted=frozenset(map(key_of, ever)) - {part.key for part in parts},
        removed=[
            (key_of(each.section), _line(each, refs, weak).sentence) for each in _removed(report, parts)
        ],
        conflicts=[] if manuscript else report.conflicts,
        afresh=not (node.earlier or node.feedback),
    )


def _removed(report: Report, parts: Sequence[Part]) -> list[Sentence]:
    """A sentence that was only reworded may return once the new wording has lost its grounds."""
    manuscripts = Manuscript.objects.filter(task=report.task_id)
    removed = Sentence.objects.filter(pk__in=manuscripts.values("removed"))
    in_force = [line.sentence.text for part in parts for line in part.lines if line.stands]
    lapsed = Sentence.objects.filter(section__report__task=report.task_id, edit=Edit.REWORDED).exclude(
        Q(text__in=in_force) | Q(text__in=removed.values("text"))
    )
    rows = lapsed.values_list("section__key", "claims__text", "section__report__version")
    freed = {(key, text): version for key, text, version in rows.order_by("section__report__version")}

    def barred(each: Sentence) -> bool:
        key, version = key_of(each.section), each.section.report.version
        return all(freed.get((key, claim.text), 0) <= version for claim in each.claims.all())

    return list(filter(barred, removed.select_related("section__report").prefetch_related("claims")))


def _refs(report: Report, handed: Sequence[Claim]) -> dict[UUID, str]:
    by_text = {claim.text: claim.ref for claim in reversed(handed)}
    by_node = {(claim.node_id, claim.text): claim.ref for claim in handed}
    cited = Claim.objects.filter(sentences__section__report__task=report.task_id).distinct()
    refs = {c.pk: by_node.get((c.node_id, c.text)) or by_text.get(c.text) for c in cited}
    return {pk: ref for pk, ref in refs.items() if ref} | {claim.pk: claim.ref for claim in handed}


def _line(sentence: Sentence, refs: Refs, weak: set[str]) -> Line:
    claims = sorted(sentence.claims.all(), key=lambda claim: claim.ref)
    standing = tuple(dict.fromkeys(refs[claim.pk] for claim in claims if claim.pk in refs))
    unconfirmed = sentence.flag == Flag.UNCONFIRMED
    verdict = "weak" if unconfirmed else "verified"
    checked = CheckedSentence(
        sentence.paragraph,
        sentence.bullet,
        sentence.text,
        standing,
        ruling=Ruling(verdict, sentence.method, sentence.reason, 1) if sentence.method else None,  # type: ignore[arg-type]
        flag=sentence.flag if sentence.flag in (Flag.UNCONFIRMED, Flag.NOTICE) else "",
        note=sentence.note if sentence.edit else "",
        edit=sentence.edit,
        editor=sentence.editor,
    )
    whole = all(claim.pk in refs for claim in claims) and sentence.text not in MARKS.values()
    return Line(checked, stands=whole and (unconfirmed or weak.isdisjoint(standing)))


def _edited(parts: Sequence[Part], wanted: Wanted, refs: Refs, *, editor: str) -> list[Part]:
    """The person's own arrangement, in which each sentence is known as kept, moved, reworded or added."""
    known = {line.sentence.text: line for part in parts for line in part.lines}
    before = {part.key: part.lines for part in parts}
    had = {(part.key, line.sentence.text) for part in parts for line in part.lines}
    has = {(section.key, sentence.text) for section in wanted.sections for sentence in section.sentences}
    moved = {text for _key, text in has - had}
    gone = [
        line
        for part in parts
        for line in part.lines
        if (part.key, line.sentence.text) not in has and line.sentence.text not in moved
    ]

    def part(section: WantedSection) -> Part:
        old = before.get(section.key, ())
        here = known | {line.sentence.text: line for line in old}
        texts = [line.sentence.text for line in old], [sentence.text for sentence in section.sentences]
        blocks = SequenceMatcher(None, *texts, autojunk=False).get_matching_blocks()
        unmoved = {place for block in blocks for place in range(block.b, block.b + block.size)}
        paragraphs = accumulate(int(sentence.starts_paragraph) for sentence in section.sentences)
        lines = []
        for place, (each, paragraph) in enumerate(zip(section.sentences, paragraphs, strict=True)):
            claims = tuple(dict.fromkeys(refs[pk] for pk in each.claims if pk in refs))
            line = here.get(each.text)
            if not line or set(line.sentence.claims) != set(claims):
                source = line or next((g for g in gone if set(g.sentence.claims) & set(claims)), None)
                edit = Edit.REWORDED if source else Edit.ADDED
                typed = CheckedSentence(0, False, each.text, claims, edit=edit, editor=editor)
                line = Line(typed, all(pk in refs for pk in each.claims), unchecked=True, replaces=source)
            elif place not in unmoved and not line.sentence.edit:
                line = replace(line, sentence=replace(line.sentence, edit=Edit.MOVED, editor=editor))
            lines.append(
                replace(line, sentence=replace(line.sentence, paragraph=paragraph, bullet=each.bullet))
            )
        return Part(section.key, section.title, lines)

    return list(map(part, wanted.sections))


def _unsettled(lease: Lease, report: Report, handed: Sequence[Claim], parts: Sequence[Part]) -> set[str]:
    """A section is written again if it has lost a claim, or if its sub-tasks have a new one."""
    task, earlier = lease.task, lease.node.earlier
    outline = [Heading.model_validate(heading) for heading in task.outline]
    everything = {heading.title for heading in outline}
    if not earlier or "inputs" not in earlier:
        return everything
    shown = {(finding.text, finding.verdict) for finding in findings_in(task, earlier["inputs"])}
    new = [claim for claim in handed if (claim.text, claim.verdict) not in shown]
    planned = {key for heading in outline for key in heading.subtasks}
    policies = Source.objects.filter(task=task, use=Source.Use.POLICY, since__gt=earlier["report"])
    if policies.exists() or any(c.method == Method.PERSON and c.node.key not in planned for c in new):
        return everything  # either could belong in any section
    fed = planned.intersection(claim.node.key for claim in new)
    # The Reviewer's last look may send back what this repair wrote, but not what it left alone.
    since = Section.objects.filter(report__task=task, report__version__gt=earlier["report"], kept=False)
    return {
        *earlier.get("rewrite", ()),
        *map(key_of, since),
        *(h.title for h in outline if (fed.intersection(h.subtasks) if h.subtasks else fed)),
        *(part.key for part in parts if not all(line.stands for line in part.lines)),
    }


def _as_draft(part: Part) -> DraftSection:
    lines = (line.sentence for line in part.lines if line.stands)
    paragraphs = (
        DraftParagraph(
            sentences=tuple(DraftSentence(text=each.text, claims=each.claims) for each in own), bullet=bullet
        )
        for (_paragraph, bullet), own in groupby(lines, lambda each: (each.paragraph, each.bullet))
    )
    return DraftSection(title=part.key, paragraphs=tuple(paragraphs))
