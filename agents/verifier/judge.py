"""A chat model as judge. It sees claims and their evidence, and nothing of the goal or the author."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Literal

from pydantic import BeforeValidator

from agents.failures import BadReply
from agents.journal import Journal
from agents.llm.asking import Asker, TooLarge
from agents.protocol import Message, ProfileTerms
from agents.verifier.exhibits import text_of, trimmed
from agents.verifier.trial import FALSE_CASES
from agents.verifier.verdicts import Case, Ruling
from knowledge.search.words import terms

BATCH = 12
MOST_TOKENS_A_CASE = 2_500
UNANSWERED = Ruling("pending", "unjudged", "The judge gave no usable ruling on it.", 0.3)
UNTRUSTED = Ruling("weak", "unjudged", "The judge accepted it, but failed a trial on false claims.", 0.3)
_NOTHING = ("", "none", "n/a", "nothing", "null", "-", "无", "没有")


class Answer(Message):
    id: int
    parts: tuple[str, ...] = ()  # written first, so that the verdict follows from them
    unsupported_part: str = ""
    verdict: Annotated[
        Literal["supported", "indirect", "unsupported", "contradicted"],
        BeforeValidator(lambda word: str(word).strip().lower()),
    ]
    chance_supported: float | None = None


class Answers(Message):
    rulings: tuple[Answer, ...]


class ChatJudge:
    def __init__(self, profile: ProfileTerms, journal: Journal) -> None:
        self._asker = Asker(profile, journal)
        self._passed_trial: bool | None = None

    def rule(self, cases: Sequence[Case]) -> list[Ruling]:
        """The first rewordings take the trial's false claims along, which saves a call."""
        passed = self._passed_trial
        trial = FALSE_CASES if passed is None and any(map(_is_reworded, cases)) else ()
        rulings = self._ask("judge", [*cases, *trial])
        verdicts = {ruling.verdict for ruling in rulings[len(cases) :]}
        if trial:
            passed = verdicts <= {"weak", "rejected"}
            self._passed_trial = None if "pending" in verdicts else passed
        return [
            UNTRUSTED if ruling.verdict == "verified" and _is_reworded(case) and not passed else ruling
            for case, ruling in zip(cases, rulings, strict=False)
        ]

    def states_no_fact(self, cases: Sequence[Case]) -> list[bool]:
        """Whether each claim is opinion alone, apart from what its exhibits say."""
        return [ruling.verdict == "verified" for ruling in self._ask("judge_opinions", cases)]

    def _ask(self, prompt: str, cases: Sequence[Case]) -> list[Ruling]:
        rulings: list[Ruling] = []
        while rest := cases[len(rulings) :]:
            batch = rest if len(rest) <= BATCH + len(FALSE_CASES) else rest[:BATCH]
            window = self._asker.window
            tokens = min(window // 4, MOST_TOKENS_A_CASE)
            material = [
                {"id": number, "claim": case.claim, "evidence": trimmed(case, tokens)}
                for number, case in enumerate(batch, start=1)
            ]
            try:
                reply, shown = self._asker.ask(prompt, Answers, {}, material, whole=True)
            except TooLarge:
                if self._asker.window < window:
                    continue  # to trim the evidence to the window that the model really has
                reply, shown = Answers(rulings=()), 1
            except BadReply:
                reply, shown = Answers(rulings=()), len(batch)
            for number in range(1, shown + 1):
                given = (_ruling(answer) for answer in reply.rulings if answer.id == number)
                rulings.append(min(given, key=lambda ruling: ruling.confidence, default=UNANSWERED))
        return rulings


def _is_reworded(case: Case) -> bool:
    """A claim in its evidence's own words and order rests on the exact checks, and is worth no trial."""
    pairs = set(pairwise(terms(case.claim)))
    return len(pairs.difference(pairwise(terms(text_of(case.exhibits))))) > 1 or len(pairs) < 2


def _ruling(answer: Answer) -> Ruling:
    doubt = answer.unsupported_part.strip()[:500]
    if doubt.lower().rstrip(".。") in _NOTHING:
        doubt = ""
    chance = answer.chance_supported
    if chance is not None:
        chance = (chance / 100 if chance > 1 else chance) if 0 <= chance <= 100 else None

    def confidence(low: float, usual: float, high: float) -> float:
        return usual if chance is None else min(max(chance, low), high)

    if answer.verdict == "contradicted":
        return Ruling("rejected", "judge", doubt or "The evidence says otherwise.", confidence(0, 0.02, 0.05))
    if answer.verdict == "indirect":
        reason = f"The evidence is only indirect. {doubt}".strip()
        return Ruling("weak", "judge", reason, confidence(0.1, 0.4, 0.49))
    # A judge that says "supported" and still has a doubt is taken at its doubt.
    if answer.verdict == "unsupported" or doubt or confidence(0, 1, 1) < 0.5:
        reason = doubt or "The evidence does not show this."
        return Ruling("weak", "judge", reason, confidence(0.03, 0.15, 0.45))
    return Ruling(
        "verified", "judge", "The judge found every part in the evidence.", confidence(0.5, 0.9, 0.99)
    )
