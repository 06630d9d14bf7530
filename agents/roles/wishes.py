"""How the analyst's brief is put to a model. Each role is told the parts that bear on its work."""

from agents.protocol import Assignment

TONES = {
    "formal": "formal: full paragraphs, no bullets, no contractions",
    "plain": "plain: short sentences and everyday words, no jargon",
    "brisk": "brisk: one point a bullet, the result first",
}


def wishes(job: Assignment) -> dict[str, object]:
    """A change of tone or length so leaves the stored steps of the research valid."""
    brief = job.brief
    told = {
        "audience": brief.audience,
        "as_of": brief.as_of and brief.as_of.isoformat(),
        "earlier_goals": brief.conversation,
        "analysts_answers": brief.answers,
        "assumed": brief.assumptions,
    }
    if job.receiver == "synthesizer":
        return told | {"tone": brief.tone and TONES[brief.tone]}
    return told | {"report_words": brief.words} if job.receiver == "planner" else dict(told)
