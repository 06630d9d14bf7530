"""A small local entailment model as judge, helped by the cheap signals. It is too unsure ever to reject."""

import math
import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from django.conf import settings

from agents.failures import ModelRefused
from agents.verifier.exhibits import excerpt, text_of
from agents.verifier.likelihood import NO_TELLING, can_compare_words, combine, signals
from agents.verifier.verdicts import Case, Ruling

# A logistic regression, and the confidence that lets a tenth of unsupported claims through.
# `benchmarks/claims.py --fit` gives these, and cross-validates them.
WEIGHTS = {
    "bias": 0,
    "one_sentence": 1,
    "pairs": 1,
    "longest_gap": -1,
    "new_negation": -1,
    "new_cause": -1,
    "entailed": 0.3,
}
THRESHOLD = 0.7
PREMISE_TOKENS = 260
BEYOND_IT = Ruling(
    "weak", "unjudged", "The local model cannot judge a computation or a translation.", NO_TELLING
)

_one_at_a_time = threading.Lock()


class EntailmentJudge:
    def __init__(self, check: Callable[[], None]) -> None:
        """`check` is called between claims, and raises if the work must stop."""
        self._check = check

    def rule(self, cases: Sequence[Case]) -> list[Ruling]:
        return [self._rule(case) if can_compare_words(case) else BEYOND_IT for case in cases]

    def _rule(self, case: Case) -> Ruling:
        self._check()
        values = signals_with_entailment(case)
        confidence = combine(values, WEIGHTS)
        if confidence >= THRESHOLD and values["entailed"] > 0:
            return Ruling(
                "verified", "entailment", "The local model finds that the evidence says this.", confidence
            )
        return Ruling(
            "weak", "entailment", "The local model is not sure that the evidence says this.", confidence
        )


def signals_with_entailment(case: Case) -> dict[str, float]:
    premise = excerpt(text_of(case.exhibits), about=case.claim, tokens=PREMISE_TOKENS)
    with _one_at_a_time:
        chance = min(max(_entailment(premise, case.claim), 0.001), 0.999)
    return signals(case) | {"entailed": math.log(chance / (1 - chance))}


def _entailment(premise: str, claim: str) -> float:
    model, label = _load(settings.FLOWNEX_LOCAL_ENTAILMENT_MODEL)
    return float(model.predict([(premise, claim)], apply_softmax=True, show_progress_bar=False)[0][label])


@cache
def _load(name: str) -> tuple[Any, int]:
    try:
        from sentence_transformers import CrossEncoder
    except ImportError:
        raise ModelRefused(
            "FLOWNEX_LOCAL_MODELS is set, but FlowNex was installed without its “local” extra."
        ) from None
    try:
        # Half precision is slow on a processor, and quantising changes the answers.
        model = CrossEncoder(name, max_length=512, model_kwargs={"dtype": "float32"})
    except (OSError, ValueError) as error:
        raise ModelRefused(f"The entailment model {name} cannot be loaded: {str(error)[:200]}") from None
    labels = {label.lower(): place for place, label in model.config.id2label.items()}
    if "entailment" not in labels:
        raise ModelRefused(f"The model {name} has no label “entailment”.")
    return model, labels["entailment"]
