"""An agent's desk for one assignment: its tools, its model, and the count of its steps."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from pydantic import JsonValue, TypeAdapter

from agents.failures import StepLimit
from agents.journal import AttemptJournal
from agents.llm.asking import Asker, Reply
from agents.protocol import Assignment, Conflict, DraftClaim, Finding, Handoff, Review
from agents.sandbox.proxy import Sandbox
from agents.tools.files import CLAIMS_FILE, HANDOFF_FILE, READ_FILE, REVIEW_FILE, ReadFiles
from agents.tools.sources import LIST_SOURCES, NoArguments, Sources
from agents.tools.sql import SQL
from agents.tools.tool import Answer, Arguments, Tool

FINDINGS = TypeAdapter(tuple[Finding, ...])

# Passes on the claims of a round that another will follow. The outcome must still hold them all.
HandOver = Callable[[Sequence[DraftClaim]], None]


class Desk:
    def __init__(
        self, assignment: Assignment, journal: AttemptJournal, hand_over: HandOver | None = None
    ) -> None:
        self.assignment = assignment
        self.hand_over: HandOver = hand_over or (lambda claims: None)
        self.sandbox = Sandbox(assignment, journal)
        self.steps_left = assignment.profile.max_steps
        self._asker = Asker(assignment.profile, journal)

    def use(self, tool: Tool[Arguments, Answer], arguments: Arguments) -> Answer:
        self._spend_step()
        return tool.answer.model_validate(self.sandbox.call(tool.name, arguments.model_dump(), whole=True))

    def call(self, name: str, arguments: Mapping[str, object]) -> JsonValue:
        """A tool call as a model wrote it. A large answer comes back as a reference."""
        self._spend_step()
        return self.sandbox.call(name, arguments)

    def ask(
        self, prompt: str, reply: type[Reply], brief: Mapping[str, object], material: Sequence[object] = ()
    ) -> tuple[Reply, int]:
        """The model's reply, and how many items of `material` fitted its context window."""
        self._spend_step()
        return self._asker.ask(prompt, reply, brief, material)

    @cached_property
    def findings(self) -> list[Finding]:
        """The claims that this node was handed, in the plan's order."""
        if self.assignment.batch:
            return list(self.assignment.batch)
        handed = (finding for text in self.inputs(CLAIMS_FILE) for finding in FINDINGS.validate_json(text))
        return [finding for finding in handed if finding.text not in self.assignment.unwanted]

    @cached_property
    def handoffs(self) -> list[Handoff]:
        return [Handoff.model_validate_json(text) for text in self.inputs(HANDOFF_FILE)]

    @cached_property
    def conflicts(self) -> list[Conflict]:
        return [
            each for text in self.inputs(REVIEW_FILE) for each in Review.model_validate_json(text).conflicts
        ]

    def computable(self) -> Sources:
        """The sources, with only the tables that SQL may read."""
        sources = self.use(LIST_SOURCES, NoArguments())
        access = self.sandbox.access(SQL.name) if SQL.name in self.sandbox.tools() else None
        if not (access and access.limited):
            return sources
        allowed = access.tables()
        return sources.model_copy(update={"tables": tuple(t for t in sources.tables if t.name in allowed)})

    def inputs(self, name: str) -> list[str]:
        """The text of each input file of that name."""
        paths = tuple(ref.path for ref in self.assignment.inputs if ref.path.endswith(f"/{name}"))
        return list(self.use(READ_FILE, ReadFiles(paths=paths)).files.values()) if paths else []

    def _spend_step(self) -> None:
        if self.steps_left <= 0:
            profile = self.assignment.profile
            raise StepLimit(f"The profile {profile.name} allows {profile.max_steps} steps, and all are used.")
        self.steps_left -= 1
