"""The messages between the scheduler and an agent: an assignment, and its outcome."""

from datetime import date, datetime
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import SkipJsonSchema

PROTOCOL_VERSION = 1

Role = Literal["planner", "researcher", "executor", "reasoner", "reviewer", "synthesizer"]
WorkRole = Literal["researcher", "executor", "reasoner"]
Engine = Literal["extractive", "model"]
ChartKind = Literal["bar", "line"]
Language = Literal["en", "zh"]
Tone = Literal["formal", "plain", "brisk"]


class Message(BaseModel):
    model_config = ConfigDict(frozen=True)


# Plans


class Topic(Message):
    """One part of a playbook's outline. Its texts are keyed by language."""

    key: str
    title: dict[Language, str]
    intent: dict[Language, str]
    queries: dict[Language, tuple[str, ...]] = {}
    roles: tuple[WorkRole, ...] = ("researcher",)
    depends_on: tuple[str, ...] = ()  # the keys of other topics


class Playbook(Message):
    name: str
    title: dict[Language, str]
    description: str
    cues: tuple[str, ...] = ()  # words of a goal that suggest this playbook
    needs: Literal["policy", "draft", "web"] | None = None  # beside the sources
    topics: tuple[Topic, ...] = ()
    acceptance: dict[Language, tuple[str, ...]] = {}


class SubTask(Message):
    key: str
    role: WorkRole
    title: str
    intent: str
    queries: tuple[str, ...] = ()
    depends_on: tuple[str, ...] = ()
    critical: bool = False
    skill: str = ""  # the name of one of the tenant's


class SkillTerms(Message):
    name: str
    description: str
    instructions: str = ""  # the Planner is not given them
    tools: tuple[str, ...] | None = None


class Heading(Message):
    """A section of the report to be, or of a template."""

    title: str
    intent: str = ""
    subtasks: tuple[str, ...] = ()  # whose claims it draws on; with none, it sums up the other sections
    optional: SkipJsonSchema[bool] = False  # nobody asked for it, so it is left out if it has nothing to say


class Rule(Message):
    """Words that a policy requires in the report, or forbids."""

    kind: Literal["required", "forbidden"]
    text: str


class Question(Message):
    """What the Planner would ask the analyst, and what it assumes if they do not answer."""

    text: str
    assumption: str


class Plan(Message):
    """The work to do. The scheduler adds what a policy or a draft calls for, the review and the writing."""

    playbook: str
    title: str
    subtasks: tuple[SubTask, ...]
    outline: tuple[Heading, ...]
    acceptance: tuple[str, ...]
    questions: tuple[Question, ...] = ()
    assumptions: tuple[str, ...] = ()


class Addition(Message):
    """A sub-task that the Planner adds in mid-task, and the title of the section that it feeds."""

    role: Literal["researcher", "executor"]
    title: str
    intent: str = ""
    queries: tuple[str, ...] = ()
    section: str


class Brief(Message):
    """What the analyst asked for beside the goal, and what the Planner settled with them or assumed."""

    version: int = 1
    audience: str = ""
    words: int | None = None  # the most that the report's own sections may take
    tone: Tone | None = None
    as_of: date | None = None
    later: tuple[str, ...] = ()  # the documents that were left out, being dated after `as_of`
    answers: dict[str, str] = {}  # by the Planner's question
    assumptions: tuple[str, ...] = ()
    conversation: tuple[str, ...] = ()  # the goals that this one follows, oldest first


# Claims


class Quote(Message):
    passage: str  # an id that a tool gave, such as "p12"
    text: str


class Figure(Message):
    name: str
    written: str  # as it stands in one of the claim's quotes or premises
    period: str = ""


class Formula(Message):
    expression: str  # such as "(new - old) / old * 100"
    figures: tuple[Figure, ...]


class DraftClaim(Message):
    """A statement on its way to the verifier. It rests on a query, or on quotes and premises."""

    text: str
    key: str = ""  # the author's own name for it, until the ledger gives it an id
    quotes: tuple[Quote, ...] = ()
    query: str | None = None
    premises: tuple[str, ...] = ()
    formula: Formula | None = None  # over figures in the quotes and premises
    # Draw the query's result, under `text` as its caption: a column of labels, then columns of values.
    chart: ChartKind | None = None
    # Code wrote `text` from the query's result. No model's reply has this field.
    worded_by_code: bool = False


class Doubt(Message):
    """A weak claim on its way back to its author."""

    claim: DraftClaim
    reason: str


class Refused(Message):
    """A claim that a person rejected."""

    text: str
    reason: str


class Ground(Message):
    version: UUID
    document: str
    locator: str
    passage: str | None = None
    quote: str | None = None
    query: str | None = None


class Finding(Message):
    """A claim that has passed the gate, as later nodes read it."""

    id: str  # such as "finances.3"
    node: str
    text: str
    kind: Literal["quoted", "computed", "inferred"]
    grounds: tuple[Ground, ...]
    premises: tuple[str, ...] = ()
    verdict: Literal["verified", "weak"] = "verified"
    chart: ChartKind | None = None  # a sentence that rests on it is followed by the chart


class Notes(Message):
    """An agent's own words to the next ones. They are unverified, and never reach a report."""

    conclusions: tuple[str, ...] = ()
    open_questions: tuple[str, ...] = ()
    risks: tuple[str, ...] = ()


class Handoff(Notes):
    sender: str = Field(serialization_alias="from", validation_alias="from")
    to: tuple[str, ...]
    reason: str
    input_files: tuple[str, ...]
    output_files: tuple[str, ...]


# Reviews and drafts


class CheckItem(Message):
    group: Literal["template", "policy", "acceptance"] = "acceptance"
    item: str
    result: Literal["passed", "failed", "not_checkable"]
    note: str = ""


class Rework(Message):
    subtask: str
    reason: str
    sections: SkipJsonSchema[tuple[str, ...]] = ()  # of the report; the writer keeps the others


class Conflict(Message):
    """Claims that cannot simply stand side by side. If one overtakes the others, it comes last."""

    topic: str = ""
    kind: Literal["disagreement", "overtaken"] = "disagreement"
    sides: tuple[str, ...]


class Assessment(Message):
    """How the subject stands to one obligation. Only a model's verified claim makes it met or breached."""

    obligation: str  # the claim that quotes it
    status: Literal["met", "breached", "no_evidence", "over_limit", "unassessed"]
    evidence: tuple[str, ...] = ()
    searched: tuple[str, ...] = ()  # beside the obligation's own words


class Assessments(Message):
    assessments: tuple[Assessment, ...]


class Review(Message):
    conflicts: tuple[Conflict, ...] = ()
    checklist: tuple[CheckItem, ...] = ()
    rework: tuple[Rework, ...] = ()
    gaps: tuple[str, ...] = ()  # what the goal needs, and no sub-task has looked for


class DraftSentence(Message):
    text: str
    claims: tuple[str, ...] = ()  # findings' ids; with none, it is marked as the writer's judgement


class DraftParagraph(Message):
    sentences: tuple[DraftSentence, ...]
    bullet: bool = False


class DraftSection(Message):
    title: str
    paragraphs: tuple[DraftParagraph, ...] = ()  # with none, the report says that the sources are silent


class Draft(Message):
    sections: tuple[DraftSection, ...]


# The exchange


class FileRef(Message):
    path: str
    digest: str


class ProfileTerms(Message):
    """What the assigned profile allows an attempt."""

    name: str
    model: str  # empty on the extractive engine
    timeout: float
    max_steps: int
    context_tokens: int
    chunk_tokens: int = 0  # of material in one request; 0 for all that the window holds
    endpoint: int | None = None  # the tenant's own, if the model is not the operator's
    operators_judges: bool = True  # whether claims may go to the judge and arbiter that the operator names


class Assignment(Message):
    version: int = PROTOCOL_VERSION
    id: UUID
    sender: str = "scheduler"
    receiver: Role
    sent_at: datetime
    node_id: UUID
    node_key: str
    engine: Engine
    profile: ProfileTerms
    token: str = Field(repr=False)

    goal: str
    language: Language
    title: str
    intent: str
    queries: tuple[str, ...] = ()
    acceptance: tuple[str, ...] = ()
    feedback: tuple[str, ...] = ()  # why earlier results were sent back
    inputs: tuple[FileRef, ...] = ()  # earlier nodes' claims.json and handoff.json
    missing: tuple[str, ...] = ()  # titles of earlier nodes that were skipped
    fingerprint: str
    skills: tuple[str, ...] = ()  # built-in procedures
    skill: SkillTerms | None = None  # the tenant's own, that this node carries
    skills_offered: tuple[SkillTerms, ...] = ()  # for the Planner to assign
    brief: Brief = Brief()
    plan: Plan | None = None  # for the Planner: a saved playbook's, or the one that `request` is to change
    request: str = ""
    earlier: tuple[Finding, ...] = ()  # for a follow-up's Planner: the claims that it may reuse
    unwanted: tuple[str, ...] = ()  # for the Synthesizer: the texts of claims that a reader asked to drop
    doubts: tuple[Doubt, ...] = ()  # if given, the whole job is to mend these
    # For a Reasoner on a `streams` edge: one batch to work on alone, or at last what it drew from each.
    batch: tuple[Finding, ...] = ()
    drafts: tuple[DraftClaim, ...] = ()

    # In a repair.
    kept: tuple[str, ...] = ()  # the node's claims that still stand
    refused: tuple[Refused, ...] = ()
    written: tuple[DraftSection, ...] = ()  # the report's sentences that still stand
    settled: tuple[str, ...] = ()  # the titles of the sections that are not to be written again

    rules: tuple[Rule, ...] = ()
    playbook: str = ""  # the task's, once it is chosen
    web: bool = False  # the analyst has turned it on
    templated: bool = False  # the outline is a template's
    playbooks: tuple[Playbook, ...] = ()  # the Planner's choice
    outline: tuple[Heading, ...] = ()  # the template for the Planner; the plan's outline for the last two


class Work(Message):
    """What a role made."""

    claims: tuple[DraftClaim, ...] = ()
    notes: Notes = Notes()
    plan: Plan | None = None
    additions: tuple[Addition, ...] = ()
    review: Review | None = None
    draft: Draft | None = None
    assessments: tuple[Assessment, ...] = ()
    annotated: Draft | None = None  # someone else's draft, each sentence tied to the claim that it makes


class Outcome(Message):
    version: int = PROTOCOL_VERSION
    assignment_id: UUID
    fingerprint: str
    work: Work
    steps: int = 0
    files: dict[str, str] = {}  # text written in the node's own folder, by path
