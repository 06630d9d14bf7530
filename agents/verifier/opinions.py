"""Check that a sentence marked as the writer's judgement carries no fact of its own."""

from collections.abc import Sequence

from agents.protocol import Finding
from agents.verifier.agreement import additions
from agents.verifier.edits import changes
from agents.verifier.judge import ChatJudge
from agents.verifier.names import names_in
from agents.verifier.verdicts import Case, Judge

Opinion = tuple[str, Sequence[Finding]]  # a sentence, and the findings of its section


def check_opinions(opinions: Sequence[Opinion], *, judge: Judge | None, goal: str = "") -> list[bool]:
    """Whether each sentence adds no number, name, date, assertion or cause to the findings beside it.

    It may name whom the `goal` names, since findings often leave their subject unsaid. Nothing else of
    the goal counts, as nobody has verified it.
    """
    passed, names = {}, " ".join(dict.fromkeys(names_in(goal)))
    subject = [f"The report is about: {names}."] if names else []
    for place, (sentence, beside) in enumerate(opinions):
        known = "\n".join([*(finding.text for finding in beside), *subject])
        if not any(additions(sentence, known)) and not any(changes(sentence, quoted=known, setting=known)):
            passed[place] = Case(sentence, [{"quote": known}])
    clean = dict.fromkeys(passed, True)
    if isinstance(judge, ChatJudge):
        clean = dict(zip(passed, judge.states_no_fact(list(passed.values())), strict=True))
    return [clean.get(place, False) for place in range(len(opinions))]
