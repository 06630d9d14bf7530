"""The model judge. It sees claims and their evidence, and nothing of the goal or the author."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import JsonValue

from agents.llm.asking import Asker
from agents.protocol import Message
from agents.verifier.verdicts import Ruling

BATCH = 20
UNANSWERED = Ruling("weak", "unjudged", "The judge gave no ruling on it.", 0.3)


@dataclass(frozen=True)
class Case:
    claim: str
    exhibits: Sequence[JsonValue]


class Opinion(Message):
    id: int
    unsupported_part: str = ""
    verdict: Literal["supported", "unsupported", "contradicted"]


class Opinions(Message):
    rulings: tuple[Opinion, ...]


class Judge:
    def __init__(self, asker: Asker) -> None:
        self._asker = asker

    def rule(self, cases: Sequence[Case]) -> list[Ruling]:
        rulings: list[Ruling] = []
        while batch := cases[len(rulings) : len(rulings) + BATCH]:
            material = [
                {"id": number, "claim": case.claim, "evidence": case.exhibits}
                for number, case in enumerate(batch, start=1)
            ]
            reply, shown = self._asker.ask("judge", Opinions, {}, material)
            opinions = {opinion.id: opinion for opinion in reply.rulings}
            rulings += [_ruling(opinions[n]) if n in opinions else UNANSWERED for n in range(1, shown + 1)]
        return rulings


def _ruling(opinion: Opinion) -> Ruling:
    doubt = opinion.unsupported_part.strip()[:500]
    if doubt.lower().rstrip(".") in ("none", "n/a", "nothing", "无"):
        doubt = ""
    if opinion.verdict == "supported" and not doubt:
        return Ruling("verified", "judge", "The judge found every part in the evidence.", 0.9)
    if opinion.verdict == "contradicted":
        return Ruling("rejected", "judge", doubt or "The evidence says otherwise.", 0.02)
    # A judge that names an unsupported part and still says "supported" is taken at its doubt.
    return Ruling("weak", "judge", doubt or "The evidence does not show this.", 0.2)
