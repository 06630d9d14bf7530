"""What a task is likely to use, before it starts. It is a guide; only a budget is a bound."""

from decimal import Decimal
from math import ceil

from agents.endpoints import NO_MODEL, choose_model
from agents.journal import Usage
from agents.protocol import Message
from graphs.limits.budgets import cost_of
from graphs.models import Price

BYTES_A_TOKEN = 4
PROMPT_TOKENS = 1_000  # instructions and brief
EVIDENCE_TOKENS = 9_000  # what one round of searches brings, if the sources hold that much
USUAL_WORDS = 1_500  # the Planner fits a smaller plan to a shorter report
SECONDS_A_CALL, OUTPUT_TOKENS_A_SECOND = 2, 50

# For a plan of usual size: calls, each one's share of EVIDENCE_TOKENS, and its output tokens.
WORK = {
    "plan": (1, 0.4, 1_800),
    "research": (12, 1, 1_200),
    "reason": (5, 0.1, 400),  # a call for each batch that streams in, and one to merge them
    "review": (2, 1.4, 1_200),
    "write": (7, 0.3, 700),
}
VERIFICATION = {"claims": (10, 0.5, 300), "sentences": (7, 0.25, 200)}


class Estimate(Message):
    model_calls: int
    tokens: int
    verification_tokens: int  # included in `tokens`
    cost: Decimal | None  # None if the model has no price
    seconds: int  # of working time


def estimate_task(*, source_bytes: int, choice: str = "", words: int | None = None) -> Estimate | None:
    """None on the extractive engine, which uses no tokens. `words` is the length asked for, if any."""
    model = choose_model(choice)
    if choice == NO_MODEL or not model.name:
        return None
    evidence = min(EVIDENCE_TOKENS, model.context_tokens // 2, source_bytes // BYTES_A_TOKEN)
    scale = min(words or USUAL_WORDS, USUAL_WORDS) / USUAL_WORDS
    work, verification = (
        [(ceil(calls * scale), share, output) for calls, share, output in part.values()]
        for part in (WORK, VERIFICATION)
    )
    stages = work + verification
    calls = sum(count for count, _, _ in stages)
    whole, checking = _usage(stages, evidence), _usage(verification, evidence)
    price = Price.objects.filter(model=model.name).first()
    return Estimate(
        model_calls=calls,
        tokens=round(whole.input_tokens + whole.output_tokens, -3),
        verification_tokens=round(checking.input_tokens + checking.output_tokens, -3),
        cost=round(cost_of(whole, price), 4) if price else None,
        seconds=calls * SECONDS_A_CALL + whole.output_tokens // OUTPUT_TOKENS_A_SECOND,
    )


def _usage(stages: list[tuple[int, float, int]], evidence: int) -> Usage:
    return Usage(
        input_tokens=sum(calls * (PROMPT_TOKENS + int(share * evidence)) for calls, share, _ in stages),
        output_tokens=sum(calls * output for calls, _, output in stages),
    )
