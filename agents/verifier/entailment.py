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
    "bias": 0.05,
    "one_sentence": 1.77,
    "pairs": 1.69,
    "longest_gap": -0.93,
    "new_negation": -0.9,
    "new_cause": -1.13,
    "entailment": 0.05,
    "contradiction": -0.09,
}
THRESHOLD = 0.64
LABELS = ("entailment", "contradiction")  # their log-odds are signals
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
        if confidence >= THRESHOLD and values["contradiction"] < 0:
            return Ruling(
                "verified",
                "entailment",
                "Its words follow the evidence, and the local model sees no conflict.",
                confidence,
            )
        return Ruling(
            "weak", "entailment", "The local model is not sure that the evidence says this.", confidence
        )


def signals_with_entailment(case: Case) -> dict[str, float]:
    premise = excerpt(text_of(case.exhibits), about=case.claim, tokens=PREMISE_TOKENS)
    with _one_at_a_time:
        chances = _chances(premise, case.claim)
    clipped = {label: min(max(chances[label], 0.001), 0.999) for label in LABELS}
    return signals(case) | {label: math.log(chance / (1 - chance)) for label, chance in clipped.items()}


def _chances(premise: str, claim: str) -> dict[str, float]:
    model, labels = _load(settings.FLOWNEX_LOCAL_ENTAILMENT_MODEL)
    [chances] = model.predict([(premise, claim)], apply_softmax=True, show_progress_bar=False)
    return {label: float(chances[place]) for label, place in labels.items()}


@cache
def _load(name: str) -> tuple[Any, dict[str, int]]:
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
    if not labels.keys() >= set(LABELS):
        raise ModelRefused(f"The model {name} lacks the labels “entailment” and “contradiction”.")
    return model, labels
