"""Keep what still stands of a node's earlier work, when the node runs again because its inputs may differ.

If it has lost no claim and has nothing new to look at, its agent is not asked at all. Otherwise the agent is
told which claims it has already, and adds to them. A kept claim keeps its id in the task and its verdict.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from agents.protocol import Assignment, Conflict, Finding, Handoff, Notes, Outcome, Refused, Review, Work
from agents.skills import SKILLS
from agents.skills.recall import RECALL
from agents.tools.files import HANDOFF_FILE, RESERVED, REVIEW_FILE
from agents.tools.folders import SHARED
from agents.verifier import Evidence
from agfs import spaces
from graphs.assignments import readable_sources
from graphs.changes import Change
from graphs.claims import ledger
from graphs.files.outputs import findings_in, stored_files
from graphs.leases import Lease
from graphs.localising.counts import counted
from graphs.models import Claim, Source, Step, TaskGraph, TaskNode, Verdict
from graphs.models.claims import Method
from graphs.repair.renewal import Renewal
from graphs.review.overrides import rejected_by_people

Role = TaskNode.Role
MOST_QUERIES = 20


@dataclass(frozen=True)
class Kept:
    claim: Claim
    premises: Sequence[Claim]  # current rows
    evidence: Sequence[Evidence]  # with its premises', in the versions that the task reads now

    @property
    def unchanged(self) -> bool:
        before = [ledger.evidence_of(citation) for citation in self.claim.citations.all()]
        return before == list(self.evidence) and set(self.premises) == set(self.claim.premises.all())


@dataclass(frozen=True, kw_only=True)
class Carried:
    kept: Sequence[Kept] = ()
    findings: Sequence[Finding] = ()  # those of the kept claims that go on
    start: int = 0  # how many of the node's claim numbers are taken
    enough: bool = False
    notes: Notes = field(default_factory=Notes)
    files: Sequence[spaces.Staged] = ()
    conflicts: Sequence[Conflict] = ()
    refused: Sequence[Refused] = ()

    def brief(self, assignment: Assignment) -> Assignment:
        kept = tuple(finding.text for finding in self.findings)
        return assignment.model_copy(update={"kept": kept, "refused": tuple(self.refused)})

    def outcome(self, assignment: Assignment) -> Outcome:
        work = Work(notes=self.notes)
        return Outcome(assignment_id=assignment.id, fingerprint=assignment.fingerprint, work=work)

    def reinstate(self, change: Change, lease: Lease) -> None:
        """A claim whose grounds moved gets a new row, as earlier reports still show the old one."""
        same = [each.claim.pk for each in self.kept if each.unchanged]
        if same:
            Claim.objects.filter(pk__in=same).update(current=True)
        copies = [
            ledger.copy_claim(
                each.claim, attempt=lease.attempt, evidence=each.evidence, premises=each.premises
            )
            for each in self.kept
            if each.claim.pk not in same
        ]
        back = [*(each.claim for each in self.kept if each.claim.pk in same), *copies]
        change.note_claims({claim.pk: claim.verdict for claim in back}, node=lease.node)
        if lease.node.earlier and lease.node.role != Role.SYNTHESIZER:
            TaskNode.objects.filter(pk=lease.node.pk).update(earlier=None)
        if self.kept or self.enough:
            summary = f"{counted(len(self.kept), 'claim')} kept" + (", so no agent was asked" * self.enough)
            data = {"whole": self.enough}
            change.record("work_kept", summary, node=lease.node, data=data)


def carry_over(lease: Lease) -> Carried:
    node = lease.node
    refused = _refused(lease)
    if lease.attempt.fence == 1:
        return Carried(refused=refused)
    # A procedure's files name its claims by number, so it is only ever replayed whole.
    if (
        not node.earlier
        or "claims" not in node.earlier
        or node.role == Role.SYNTHESIZER
        or (SKILLS.keys() - {RECALL}) & set(node.skills)
    ):
        return Carried(refused=refused)
    rows = ledger.with_grounds(Claim.objects.filter(pk__in=node.earlier["claims"])).order_by("position")
    claims = list(rows.prefetch_related("premises__citations__version__document"))
    handed = ledger.passed_on(lease.upstream, task=lease.task)
    renewal = Renewal(readable_sources(lease))
    kept = _standing(lease.task, claims, handed, renewal)
    files = stored_files(lease.task, node.earlier["files"])
    shown = findings_in(lease.task, node.earlier["inputs"])
    standing = {each.claim.pk for each in kept}
    enough = (
        node.role != Role.REVIEWER
        and len(files) == len(node.earlier["files"])  # a purge rewrites them
        and not any(path.startswith(f"{SHARED}/") for path in files)  # a sibling may have written there since
        and all(claim.pk in standing or claim.verdict == Verdict.REJECTED for claim in claims)
        and {(c.text, c.verdict) for c in handed} <= {(finding.text, finding.verdict) for finding in shown}
        and not _sources_add(lease, kept, renewal)
    )
    findings = [
        ledger.as_finding(each.claim, each.evidence, each.premises)
        for each in kept
        if ledger.goes_on(each.claim.verdict, each.claim.method, lease.task)
    ]
    start = max((claim.position for claim in claims), default=0)
    carried = Carried(kept=kept, findings=findings, start=start, refused=refused)
    if RECALL in node.skills:
        return replace(carried, enough=True)  # it has no search of its own, so nothing can be added
    if not enough and lease.task.engine == TaskGraph.Engine.EXTRACTIVE:
        return Carried(refused=refused)  # it costs nothing, and ranks its claims against each other
    named = {path.removeprefix(f"{node.folder}/"): file for path, file in files.items()}
    if review := named.get(REVIEW_FILE):
        before = {finding.id: finding.text for finding in shown} | {c.ref: c.text for c in claims}
        now = {c.text: c.ref for c in handed} | {finding.text: finding.id for finding in findings}
        return replace(
            carried, conflicts=_conflicts(Review.model_validate_json(spaces.read(review)), before, now)
        )
    if not enough:
        return carried
    handoff = Handoff.model_validate_json(spaces.read(named[HANDOFF_FILE]))
    own = [file for name, file in named.items() if name not in RESERVED]
    return replace(
        carried,
        enough=True,
        notes=Notes(**handoff.model_dump(include=set(Notes.model_fields))),
        files=[spaces.Staged(f.path, f.digest, f.size, f.inline and bytes(f.inline)) for f in own],
    )


def _refused(lease: Lease) -> list[Refused]:
    """The Reviewer hears of every node's, or it would take a rejected fact for an omission."""
    node = lease.node
    reviews = node.role == Role.REVIEWER and not node.skills and lease.task.engine == TaskGraph.Engine.MODEL
    if lease.attempt.fence == 1 and not reviews:
        return []
    made = Claim.objects.filter(task=lease.task) if reviews else Claim.objects.filter(node=node)
    rejected = made.filter(method=Method.PERSON, verdict=Verdict.REJECTED).order_by("text", "reason")
    return [
        Refused(text=text, reason=why) for text, why in dict(rejected.values_list("text", "reason")).items()
    ]


def _standing(
    task: TaskGraph, claims: Sequence[Claim], handed: Sequence[Claim], renewal: Renewal
) -> list[Kept]:
    grounds, barred = renewal.own_grounds(claims), rejected_by_people(task)
    by_text = {(claim.node_id, claim.text, claim.verdict): claim for claim in handed}
    kept = []
    for claim in claims:
        own = grounds[claim.pk]
        premises = [by_text.get((old.node_id, old.text, old.verdict)) for old in claim.premises.all()]
        if own is None or not all(premises) or (claim.text in barred and claim.verdict != Verdict.REJECTED):
            continue
        carried = [
            ledger.evidence_of(c) for premise in filter(None, premises) for c in premise.citations.all()
        ]
        evidence = list({item.ground(): item for item in (*own, *carried)}.values())
        before = [ledger.evidence_of(citation) for citation in claim.citations.all()]
        if {item.ground() for item in before} == {item.ground() for item in evidence}:
            evidence = before
        elif (claim.verdict, claim.method) == (Verdict.WEAK, Method.EXACT):
            continue  # its fault may have been the outdated source itself
        kept.append(Kept(claim, list(filter(None, premises)), evidence))
    return kept


def _sources_add(lease: Lease, kept: Sequence[Kept], renewal: Renewal) -> bool:
    """Whether the versions that a refresh brought in hold something that this node would have used."""
    node = lease.node
    assert node.earlier
    brought = Source.objects.filter(task=lease.task, since__gt=node.earlier["report"], use=Source.Use.SOURCE)
    new = {version for version in brought.values_list("version", flat=True) if version in lease.sources}
    evidence = [item for each in kept for item in each.evidence]
    if not new or node.role == Role.REASONER:
        return False
    if node.role == Role.EXECUTOR:
        return renewal.adds_tables(new, cited={item.version_id for item in evidence})
    searched = Step.objects.filter(node=node, kind="tool", name="search").values_list("summary", flat=True)
    queries = list(dict.fromkeys([*node.queries, *searched])) or [node.title]
    cited = {item.passage_id for item in evidence if item.passage_id}
    return renewal.adds_passages(new, queries=queries[:MOST_QUERIES], cited=cited)


def _conflicts(review: Review, before: Mapping[str, str], now: Mapping[str, str]) -> list[Conflict]:
    """A conflict stands for as long as all its sides do, whether or not the Reviewer names it again."""
    renamed = [(each, [now.get(before.get(ref, "")) for ref in each.sides]) for each in review.conflicts]
    return [each.model_copy(update={"sides": tuple(sides)}) for each, sides in renamed if all(sides)]
