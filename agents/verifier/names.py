"""Find proper names in Latin letters, and tell whether a source has them."""

import re

from agents.verifier.cues import is_chinese
from knowledge.search.words import terms
from knowledge.sentences import split_sentences

_WORD = re.compile(r"[^\W\d_\u3040-\u9fff]+")
_CALENDAR = re.compile(
    r"Jan(uary)?|Feb(ruary)?|Mar(ch)?|Apr(il)?|May|June?|July?|Aug(ust)?|Sep(t|tember)?|Oct(ober)?"
    r"|(Nov|Dec)(ember)?|FY|YoY|USD|EUR|GBP|CNY|RMB|JPY|Mrs?|Ms|Dr|Inc|Ltd"
)


def names_in(text: str) -> list[str]:
    """Capitalised words. At a sentence's start, a capital alone proves nothing."""
    names = []
    for sentence in split_sentences(text):
        for match in _WORD.finditer(sentence):
            word, before = match.group(), sentence[max(match.start() - 5, 0) : match.start()]
            opens = not re.search(r"[\w,，、(（&][\s-]*$", before) and not is_chinese(sentence)
            if could_be_name(word) and not (opens and word[1:].islower()):
                names.append(word)
    return names


def could_be_name(word: str) -> bool:
    return len(word) > 1 and word[0].isupper() and bool(terms(word)) and not _CALENDAR.fullmatch(word)


def missing_names(text: str, *, source: str) -> list[str]:
    """A name in a translation may be spelled in another script, so there none counts as missing."""
    if is_chinese(source) and not is_chinese(text):
        return []
    return [name for name in names_in(text) if not has_name(source, name)]


def has_name(source: str, name: str) -> bool:
    """As it is, in another form ("Europe", "European"), or as the initials of a run of words."""
    known, stem = terms(source), "".join(terms(name))
    if any(term == stem or (min(len(term), len(stem)) > 4 and term[:5] == stem[:5]) for term in known):
        return True
    initials = "".join(term[0] for term in known if len(term) > 2), source.replace(".", "").lower()
    return name.rstrip("s").isupper() and (
        name.rstrip("s").lower() in initials[0] or bool(re.search(rf"\b{name.lower()}\b", initials[1]))
    )
