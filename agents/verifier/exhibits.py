"""Read the evidence that a judge is shown, and trim it to what bears on the claim."""

from collections.abc import Iterator, Sequence
from typing import Any

from agents.llm.fitting import estimate_tokens
from agents.verifier.verdicts import Case
from knowledge.search.words import terms
from knowledge.sentences import split_sentences

GAP = "[…]"
LONGEST_PIECE = 600  # characters; a longer run with no full stop is taken in parts


def text_of(exhibits: Sequence[dict[str, Any]]) -> str:
    """The words of the evidence, each once."""
    return "\n".join(
        ", ".join(map(str, value)) if isinstance(value, list) else str(value)
        for exhibit in exhibits
        for key, value in exhibit.items()
        if value and not (key == "quote" and "passage" in exhibit)
    )


def trimmed(case: Case, tokens: int) -> list[dict[str, Any]]:
    """The exhibits, with their long texts cut down to about `tokens` in all."""
    exhibits = [dict(exhibit) for exhibit in case.exhibits]
    texts = [(exhibit, key) for exhibit in exhibits for key in ("quote", "passage") if key in exhibit]
    texts.sort(key=lambda place: len(place[0][place[1]]))
    for done, (exhibit, key) in enumerate(texts):
        about = f"{case.claim} {exhibit['quote']}" if key == "passage" else case.claim
        exhibit[key] = excerpt(exhibit[key], about=about, tokens=tokens // (len(texts) - done))
        tokens -= estimate_tokens(exhibit[key])
    return exhibits


def excerpt(text: str, *, about: str, tokens: int) -> str:
    """The sentences that share most with `about`, then their neighbours, in the text's order."""
    if estimate_tokens(text) <= tokens:
        return text
    parts, wanted = list(pieces(text)), set(terms(about))
    shared = [wanted.intersection(terms(part)) for part in parts]
    counts = {term: sum(term in found for found in shared) for term in wanted}
    own = [sum(1 / counts[term] for term in sorted(found)) for found in shared]
    # A neighbour may hold the subject or the exception, and a table's first line names its columns.
    worth = [score + max(own[max(n - 1, 0) : n + 2]) / 3 + (n == 0) / 2 for n, score in enumerate(own)]
    kept: set[int] = set()
    for n in sorted(range(len(parts)), key=lambda n: -worth[n]):
        if (size := estimate_tokens(parts[n] + GAP)) <= tokens or not kept:
            kept.add(n)
            tokens -= size
    lines = (parts[n] if n in kept else GAP for n in range(len(parts)) if n in kept or not n or n - 1 in kept)
    return "\n".join(lines)


def pieces(text: str) -> Iterator[str]:
    for sentence in split_sentences(text):
        for start in range(0, len(sentence), LONGEST_PIECE):
            yield sentence[start : start + LONGEST_PIECE]
