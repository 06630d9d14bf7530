"""Check that a sentence marked as the writer's judgement carries no fact of its own."""

from collections.abc import Sequence

from agents.protocol import Finding
from agents.verifier.agreement import additions
from agents.verifier.edits import changes
from agents.verifier.judge import ChatJudge
from agents.verifier.verdicts import Case, Judge


def check_opinions(sentences: Sequence[str], *, beside: Sequence[Finding], judge: Judge | None) -> list[bool]:
    """Whether each sentence adds no number, name, date, assertion or cause to the findings beside it."""
    known = "\n".join(finding.text for finding in beside)
    passed = [
        sentence
        for sentence in sentences
        if not any(additions(sentence, known)) and not any(changes(sentence, quoted=known, setting=known))
    ]
    if passed and isinstance(judge, ChatJudge):
        answers = judge.states_no_fact([Case(sentence, [{"quote": known}]) for sentence in passed])
        passed = [sentence for sentence, clean in zip(passed, answers, strict=True) if clean]
    return [sentence in passed for sentence in sentences]
