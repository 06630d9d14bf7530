"""One label typed in several ways, such as "North", "north" and "North.", counts as one."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping

from knowledge.tables.cells import Cell

_MOST_LABELS = 1_000


def respellings(counts: Mapping[Cell, int]) -> dict[Cell, str]:
    """For each stray spelling among a column's values, the usual one."""
    if len(counts) > _MOST_LABELS:
        return {}
    alike = defaultdict(list)
    texts = [cell for cell in counts if isinstance(cell, str)]
    for label in texts:
        key = unicodedata.normalize("NFKC", label).casefold().rstrip(".。")
        # In codes and symbols (aB3, mW) the letter case may be the whole difference.
        if len(key) > (2 if key.isascii() else 1) and not any(map(str.isdigit, key)):
            alike[key].append(label)
    styles = Counter(map(_style, texts))
    changes: dict[Cell, str] = {}
    for labels in alike.values():
        usual = max(labels, key=lambda label: (counts[label], styles[_style(label)], -len(label.encode())))
        changes |= {label: usual for label in labels if label != usual}
    return changes


def _style(label: str) -> tuple[bool, ...]:
    return label.isupper(), label.islower(), label.endswith((".", "。"))
