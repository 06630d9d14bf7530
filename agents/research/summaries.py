"""A Researcher's summary, as Markdown. Code lists its sources, so none of them can be invented."""

from collections.abc import Mapping, Sequence

from agents.extractive.text import figures
from agents.protocol import Assignment, DraftClaim, Language, Notes

SUMMARY = "summary"
ROUND = "round-"

_HEADINGS: dict[Language, tuple[str, ...]] = {
    "en": ("Main points", "Key figures", "Still unknown", "Sources", "Searched for"),
    "zh": ("要点", "关键数据", "尚不清楚", "来源", "检索词"),
}


def round_name(number: int) -> str:
    return f"{ROUND}{number}"


def write_summary(
    job: Assignment,
    claims: Sequence[DraftClaim],
    notes: Notes,
    documents: Mapping[str, str],
    *,
    queries: Sequence[str],
) -> str:
    """`documents` names the document of each passage that the rounds gathered."""
    numbers: dict[str, int] = {}
    points: list[str] = list(notes.conclusions if claims else ())
    amounts: list[str] = []
    for claim in claims:
        cited = dict.fromkeys(
            documents[quote.passage] for quote in claim.quotes if quote.passage in documents
        )
        marks = "".join(f"[{numbers.setdefault(name, len(numbers) + 1)}]" for name in cited)
        (amounts if figures(claim.text) else points).append(f"{claim.text} {marks}")
    sources = [f"[{number}] {name}" for name, number in numbers.items()]
    lines = [f"# {_one_line(job.title)}"]
    parts = (points, amounts, notes.open_questions, sources, queries)
    for heading, items in zip(_HEADINGS[job.language], parts, strict=True):
        lines += ["", f"## {heading}", "", *(f"- {_one_line(item)}" for item in items)] if items else []
    return "\n".join([*lines, ""])


def parts_of_summary(text: str) -> list[tuple[str, list[str]]]:
    """Its headings with their items, as plain text. The queries are left out."""
    queries = {headings[-1] for headings in _HEADINGS.values()}
    parts = (part.strip().split("\n") for part in text.split("\n## ")[1:])
    return [
        (heading, [line.removeprefix("- ") for line in lines if line])
        for heading, *lines in parts
        if heading not in queries
    ]


def _one_line(text: str) -> str:
    return " ".join(text.split())
