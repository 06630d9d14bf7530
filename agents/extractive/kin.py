"""Common words that stand for each other, in English and Chinese."""

from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from knowledge.search.words import terms


@cache
def _groups() -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = {}
    for line in files(__package__).joinpath("kin.txt").read_text("utf-8").splitlines():
        for term in () if line.startswith("#") else dict.fromkeys(terms(line)):
            found[term] = (*found.get(term, ()), *line.split())
    return found


def kindred_words(text: str) -> list[str]:
    """Other words for those of the text."""
    return list(dict.fromkeys(word for term in terms(text) for word in _groups().get(term, ())))


def with_kin(found: Iterable[str]) -> frozenset[str]:
    """These terms, and those that may stand for them."""
    own = frozenset(found)
    return own.union(terms(" ".join(word for term in own for word in _groups().get(term, ()))))
