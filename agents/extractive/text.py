"""Measure and compare English and Chinese sentences."""

import re

from knowledge.search.words import terms

HAN = re.compile(r"[\u4e00-\u9fff]")
YEAR = re.compile(r"(?<![\d$€£¥,.])(?:19|20)\d\d(?![\d%]|[,.]\d|\s?[万亿元])")
_NUMBER = re.compile(r"\d+(?:[,.]\d+)*")
_CHARACTERS_IN_A_WORD = 1.6


def length(text: str) -> float:
    """In English words, or as many as the Chinese would take."""
    return (
        len(re.findall(r"[A-Za-z0-9]\S*", HAN.sub(" ", text)))
        + len(HAN.findall(text)) / _CHARACTERS_IN_A_WORD
    )


def years(text: str) -> set[int]:
    return {int(year) for year in YEAR.findall(text)}


def figures(text: str) -> set[str]:
    """The numbers in a text, other than years."""
    return {number.replace(",", "") for number in _NUMBER.findall(YEAR.sub("", text))}


def overlap(one: str, other: str) -> float:
    """The share of the shorter text's terms that the longer one has too."""
    first, second = set(terms(one)), set(terms(other))
    return len(first & second) / max(min(len(first), len(second)), 1)


def repeats(one: str, other: str) -> bool:
    """Whether a reader of one would learn little from the other."""
    first, second = figures(one), figures(other)
    shared = [number for number in first & second if len(number) > 2]
    if len(shared) >= 2:
        return overlap(one, other) >= 0.3
    if first - second and second - first:
        return False
    return overlap(one, other) >= (0.5 if shared else 0.7)
