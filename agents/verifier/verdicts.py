"""What the verifier says of a claim, and the evidence that it found to be real."""

from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from pydantic import JsonValue

from agents.protocol import DraftClaim, Ground

Verdict = Literal["verified", "weak", "rejected"]
Method = Literal["exact", "sentence", "recomputed", "judge", "unjudged"]


@dataclass(frozen=True)
class Ruling:
    verdict: Verdict
    method: Method
    reason: str
    confidence: float  # that the claim is supported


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
            document=self.document,
            locator=self.locator,
            passage=f"p{self.passage_id}" if self.passage_id else None,
            quote=self.quote or None,
            query=self.query or None,
        )


@dataclass(frozen=True)
class Examined:
    """The end of the exact checks: a ruling, or else the exhibits that a judge needs."""

    evidence: tuple[Evidence, ...] = ()
    ruling: Ruling | None = None
    exhibits: tuple[JsonValue, ...] = ()


@dataclass(frozen=True)
class Checked:
    claim: DraftClaim
    ruling: Ruling
    evidence: tuple[Evidence, ...]  # empty for an inferred claim, which rests on its premises'

    @property
    def kind(self) -> Literal["quoted", "computed", "inferred"]:
        return "computed" if self.claim.query else "inferred" if self.claim.premises else "quoted"

    @property
    def verified(self) -> bool:
        return self.ruling.verdict == "verified"


def rejected(reason: str, *evidence: Evidence) -> Examined:
    return Examined(evidence, Ruling("rejected", "exact", reason, 0))


def weak(reason: str, *evidence: Evidence) -> Examined:
    return Examined(evidence, Ruling("weak", "exact", reason, 0.2))
