"""The sections that code writes, so that no writer can leave them out: conflicts, obligations and doubts."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import TypeVar

from agents.policies import keeps
from agents.protocol import Assessments, Conflict, Draft, Message, Review, Rule
from agents.tools.files import ANNOTATED_FILE, ASSESSMENTS_FILE, REVIEW_FILE
from agfs import spaces
from graphs.models import Claim, Section, Sentence, Source, TaskGraph, TaskNode, Verdict
from graphs.models.claims import Method
from graphs.reports.basis import basis_section
from graphs.reports.disputes import mark_disputes
from graphs.reports.phrases import PHRASES, Phrases
from graphs.reports.wording import CheckedSection, CheckedSentence
from knowledge.models import DocumentVersion

MOST_UNCONFIRMED = 12
NAMES_LISTED = 8
Flag, Kind = Sentence.Flag, Section.Kind
Left = TypeVar("Left", bound=Message)


def complete_report(
    task: TaskGraph, body: Sequence[CheckedSection], *, upstream: Sequence[TaskNode], rules: Sequence[Rule]
) -> list[CheckedSection]:
    phrases = PHRASES[task.language]
    claims = {
        claim.ref: claim
        for claim in Claim.objects.filter(node__in=upstream, current=True).order_by(
            "node__position", "position"
        )
    }
    if drafts := _read(task, upstream, ANNOTATED_FILE, Draft):
        return list(_checked_draft(drafts, claims, phrases))
    named = (
        conflict for review in _read(task, upstream, REVIEW_FILE, Review) for conflict in review.conflicts
    )
    conflicts = [standing for conflict in named if (standing := _still_standing(conflict, claims))]
    assessments = _read(task, upstream, ASSESSMENTS_FILE, Assessments)
    added = (
        CheckedSection(phrases.conflicts, list(_conflicts(conflicts, claims, phrases)), Kind.CONFLICTS),
        CheckedSection(
            phrases.obligations, list(_obligations(task, assessments, claims, phrases)), Kind.OBLIGATIONS
        ),
        CheckedSection(phrases.unconfirmed, list(_unconfirmed(task, claims, rules)), Kind.UNCONFIRMED),
        basis_section(task, rules),
    )
    return mark_disputes(body, conflicts, claims) + [section for section in added if section.sentences]


def _read(task: TaskGraph, nodes: Sequence[TaskNode], name: str, kind: type[Left]) -> list[Left]:
    paths = [
        path
        for node in nodes
        for file in node.output_manifest
        if (path := file["path"]) == f"{node.folder}/{name}"
    ]
    files = {file.path: file for file in spaces.files(task.space_id).filter(path__in=paths)}
    return [kind.model_validate_json(spaces.read(files[path])) for path in paths if path in files]


def _still_standing(conflict: Conflict, claims: Mapping[str, Claim]) -> Conflict | None:
    """A person may have rejected a side since the Reviewer named it."""
    sides = tuple(ref for ref in conflict.sides if claims[ref].verdict == Verdict.VERIFIED)
    whole = len(sides) > 1 and (conflict.kind != "overtaken" or conflict.sides[-1] in sides)
    return conflict.model_copy(update={"sides": sides}) if whole else None


def _conflicts(
    conflicts: Sequence[Conflict], claims: Mapping[str, Claim], phrases: Phrases
) -> Iterator[CheckedSentence]:
    for number, conflict in enumerate(conflicts):
        yield CheckedSentence(number, True, conflict.topic or phrases.differing, (), flag=Flag.TOPIC)
        for ref in conflict.sides:
            early = conflict.kind == "overtaken" and ref != conflict.sides[-1]
            documents = claims[ref].citations.values_list("version__document__name", flat=True)
            basis = phrases.comma.join(dict.fromkeys(documents))
            yield CheckedSentence(
                number, True, claims[ref].text, (ref,), flag=Flag.OVERTAKEN if early else "", note=basis
            )


def _obligations(
    task: TaskGraph, files: Sequence[Assessments], claims: Mapping[str, Claim], phrases: Phrases
) -> Iterator[CheckedSentence]:
    for number, each in enumerate(assessment for file in files for assessment in file.assessments):
        if claims[each.obligation].verdict == Verdict.REJECTED:
            continue
        # A finding that is not verified is neither a pass nor a breach.
        evidence = [ref for ref in each.evidence if claims[ref].verdict == Verdict.VERIFIED]
        status = each.status if evidence or each.status == "unassessed" else Flag.NO_EVIDENCE
        note = _searched(task, each.searched, phrases) if status == Flag.NO_EVIDENCE else ""
        yield CheckedSentence(
            number, True, claims[each.obligation].text, (each.obligation,), flag=status, note=note
        )
        yield from (CheckedSentence(number, True, claims[ref].text, (ref,)) for ref in evidence)


def _searched(task: TaskGraph, queries: Sequence[str], phrases: Phrases) -> str:
    sources = Source.objects.filter(task=task, use=Source.Use.SOURCE).order_by("version__document__name")
    rows = list(sources.values_list("version__document__name", "version__status"))

    def listed(names: Sequence[str]) -> str:
        more = [f"+{len(names) - NAMES_LISTED}"] if len(names) > NAMES_LISTED else []
        return phrases.comma.join([*names[:NAMES_LISTED], *more]) or phrases.none

    return phrases.searched.format(
        queries=listed([phrases.own_words, *(f"“{query}”" for query in queries)]),
        read=listed([name for name, status in rows if status == DocumentVersion.Status.READY]),
        unread=listed([name for name, status in rows if status != DocumentVersion.Status.READY]),
    )


def _unconfirmed(
    task: TaskGraph, claims: Mapping[str, Claim], rules: Sequence[Rule]
) -> Iterator[CheckedSentence]:
    """What an exact check caught is wrong on its face, and stays out even of this list."""
    weak = [c for c in claims.values() if c.verdict == Verdict.WEAK and c.method != Method.EXACT]
    weak = [c for c in weak if all(keeps(rule, c.text) for rule in rules if rule.kind == "forbidden")]
    likeliest = sorted(weak, key=lambda claim: -claim.confidence)[:MOST_UNCONFIRMED]
    for number, claim in enumerate(likeliest if task.weak_claims == TaskGraph.WeakClaims.APART else ()):
        yield CheckedSentence(
            number, True, claim.text, (claim.ref,), flag=Flag.UNCONFIRMED, note=claim.reason
        )


def _checked_draft(
    drafts: Sequence[Draft], claims: Mapping[str, Claim], phrases: Phrases
) -> Iterator[CheckedSection]:
    parts = (section for draft in drafts for section in draft.sections)
    for title, sections in groupby(parts, key=lambda section: section.title):
        lines = (line for section in sections for each in section.paragraphs for line in each.sentences)
        own = [claims[line.claims[0]] for line in lines]
        checked = [
            CheckedSentence(
                n,
                True,
                c.text,
                (c.ref,),
                flag=c.verdict,
                note=_remark(c, phrases),
            )
            for n, c in enumerate(own)
        ]
        yield CheckedSection(title or phrases.draft, checked, Kind.CHECKED_DRAFT)


def _remark(claim: Claim, phrases: Phrases) -> str:
    if claim.method == Method.PERSON:
        return f"{phrases.overruled}{phrases.colon}{claim.reason}"
    return "" if claim.verdict == Verdict.VERIFIED else claim.reason
