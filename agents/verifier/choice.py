"""Choose who judges the claims that exact checks cannot settle."""

from django.conf import settings

from agents.journal import Journal
from agents.protocol import ProfileTerms
from agents.verifier.entailment import EntailmentJudge
from agents.verifier.judge import ChatJudge
from agents.verifier.verdicts import Judge


def choose_judge(profile: ProfileTerms, journal: Journal, *, model: str = "") -> Judge | None:
    """A profile with no model is on the extractive engine, where FLOWNEX_MODEL is never asked."""
    operators = (model or settings.FLOWNEX_JUDGE_MODEL) if profile.operators_judges else ""
    if name := operators or profile.model:
        return ChatJudge(profile.model_copy(update={"model": name}), journal)
    return EntailmentJudge(journal.check) if settings.FLOWNEX_LOCAL_MODELS else None
