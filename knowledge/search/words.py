"""Turn English and Chinese text into the terms that search and the verifier compare."""

import re
import unicodedata
from functools import lru_cache

import Stemmer

_STOP_WORDS = """
    a about above after again all also am an and any are as at be because been before being below between
    both but by can could did do does doing during each for from had has have having he her here hers him
    his how i if in into is it its itself me my nor of on or our ours s she should so some such t than
    that the their theirs them then there these they this those through to too until very was we were
    what when where which while who whom whose why will with would you your yours
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

# Han characters and kana, which are written without spaces.
_UNSPACED = "\u3007\u3040-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|(\d+(?:\.\d+)+|[^\W_{_UNSPACED}]+)")
_ACCENT = re.compile("[\u0300-\u036f]")
_SHORT_NOT = re.compile(r"n['’]t\b")
_THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")


def terms(text: str) -> list[str]:
    """In the text's order: stemmed words without stop words, numbers, and pairs of Chinese characters."""
    found: list[str] = []
    folded = unicodedata.normalize("NFKC", _THOUSANDS_COMMA.sub("", text)).casefold()
    for run, word in _TOKEN.findall(_SHORT_NOT.sub(" not", folded)):
        if run:
            found.extend(run[start : start + 2] for start in range(max(len(run) - 1, 1)))
        elif word not in STOP_WORDS:
            found.append(_stem(word))
    return found


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    plain = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word)))
    # A stemmer holds state, so threads cannot share one.
    return str(Stemmer.Stemmer("english", 0).stemWord(plain))
