"""Keep what a model writes for the report in the report's language."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from agents.desk import Desk
from agents.extractive.text import HAN, length
from agents.llm.asking import Reply
from agents.llm.fitting import as_json
from agents.protocol import Language

WRONG_HEADINGS = "You wrote titles or assumptions in another language. Write all of them in `language`."
_WORD = re.compile(r"\b[A-Za-z][a-z]{2,}\b")  # not "ROI", nor "OpenAI"


def is_foreign_sentence(text: str, language: Language) -> bool:
    """A few words may be a name, and names are often in the other language."""
    if language == "zh":
        return length(text) > 4 and not HAN.search(text)
    return 2 * length("".join(HAN.findall(text))) > max(length(text), 8)


def is_foreign_heading(text: str, language: Language) -> bool:
    if language == "zh":
        return bool(_WORD.search(text)) and not HAN.search(text)
    return bool(HAN.search(text)) and not _WORD.search(text)


def ask_for_headings(
    desk: Desk,
    prompt: str,
    shape: type[Reply],
    brief: Mapping[str, object],
    material: Sequence[object],
    *,
    headings: Callable[[Reply], Iterable[str]],
) -> Reply:
    """Ask once more if one is in the other language, unless it is a template's or the analyst's own."""
    job = desk.assignment
    reply, _shown = desk.ask(prompt, shape, brief, material)
    given = as_json([brief.get(field) for field in ("template", "plan", "request")])
    if desk.steps_left and any(
        is_foreign_heading(text, job.language) and as_json(text)[1:-1] not in given
        for text in headings(reply)
    ):
        again = {**brief, "feedback": (*job.feedback, WRONG_HEADINGS)}
        reply, _shown = desk.ask(prompt, shape, again, material)
    return reply
