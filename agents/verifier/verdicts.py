"""What the verifier says of a claim, and the evidence that it found to be real."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol
from uuid import UUID

from pydantic import JsonValue

from agents.protocol import ChartKind, DraftClaim, Ground

Verdict = Literal["verified", "weak", "rejected", "pending"]
Method = Literal["exact", "sentence", "recomputed", "judge", "entailment", "unjudged", "person"]


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    method: Method
    reason: str
    confidence: float  # that the claim is supported


@dataclass(frozen=True)
class Case:
    """All that a judge is told."""

    claim: str
    exhibits: Sequence[dict[str, Any]]


class Judge(Protocol):
    def rule(self, cases: Sequence[Case]) -> list[Ruling]:
        """One ruling for each case, in order."""


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """A quote as it stands in its passage, or a query with what it gave when run again."""

    version_id: UUID
    document: str
    locator: str
    passage_id: int | None = None
    quote: str = ""
    query: str = ""
    result: JsonValue = None

    def ground(self) -> Ground:
        return Ground(
            version=self.version_id,
            document=self.document,
            locator=self.locator,
            passage=f"p{self.passage_id}" if self.passage_id else None,
            quote=self.quote or None,
            query=self.query or None,
        )


@dataclass(frozen=True, kw_only=True)
class Cited:
    """A quote that is really there, or a premise that was really handed over."""

    words: str
    setting: str  # the text around it, which may say who, what and when it is about
    exhibit: dict[str, Any]  # what a judge is shown
    evidence: Evidence  # for a premise, the place of its first ground
    before: str = ""  # the rest of the sentences that a quote was cut from
    after: str = ""


class Unsound(Exception):
    """The claim's grounds are false. The message says how."""


@dataclass(frozen=True)
class Examined:
    """The end of the exact checks: a ruling, or else the exhibits that a judge needs."""

    evidence: tuple[Evidence, ...] = ()
    ruling: Ruling | None = None
    exhibits: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Checked:
    claim: DraftClaim
    ruling: Ruling
    evidence: tuple[Evidence, ...]  # its own, without what its premises rest on

    @property
    def kind(self) -> Literal["quoted", "computed", "inferred"]:
        if self.claim.query or self.claim.formula:
            return "computed"
        return "inferred" if self.claim.premises else "quoted"

    @property
    def chart(self) -> ChartKind | None:
        """None if an exact check failed: a person may approve the claim, but its rows cannot be drawn."""
        return self.claim.chart if self.claim.query and self.ruling.method != "exact" else None

    @property
    def verified(self) -> bool:
        return self.ruling.verdict == "verified"


def rejected(reason: str, *evidence: Evidence) -> Examined:
    return Examined(evidence, Ruling("rejected", "exact", reason, 0))


def weak(reason: str, *evidence: Evidence) -> Examined:
    return Examined(evidence, Ruling("weak", "exact", reason, 0.1))
