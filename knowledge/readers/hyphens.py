"""Tell "manage-ment" from "long-term" at a line's end, by how the document spells its words elsewhere."""

import re

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BREAK = re.compile(r"\b([^\W\d_]+)-\n([^\W\d_]+)")
_PREFIXES = frozenset({"all", "cross", "high", "long", "low", "non", "self", "short", "third", "well"})


class Spelling:
    def __init__(self, text: str) -> None:
        self._words = set(_WORD.findall(_BREAK.sub(" ", text).lower()))
        breaks = [(head.lower(), tail) for head, tail in _BREAK.findall(text) if tail.islower()]
        divided = any(head + tail in self._words for head, tail in breaks)
        # Most word processors divide no words, and end a line only at a hyphen that the writer typed.
        self._divides_words = divided or not any(self._is_compound(head, tail) for head, tail in breaks)

    def is_soft_hyphen(self, before: str, after: str) -> bool:
        """Whether `before` ends in a hyphen that is there only because the line ended."""
        match = before.endswith("-") and _BREAK.search(f"{before[-40:]}\n{after}")
        if not match or not match[2].islower():
            return False
        head, tail = match[1].lower(), match[2]
        if head + tail in self._words:
            return True
        return self._divides_words and not self._is_compound(head, tail) and not match[1].isupper()

    def _is_compound(self, head: str, tail: str) -> bool:
        both_words = head in self._words and tail in self._words and len(head + tail) > 7
        return head in _PREFIXES or both_words or f"{head}-{tail}" in self._words
