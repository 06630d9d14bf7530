"""Find the lines of source code that hold one of a playbook's marks, such as "TODO" or "shell=True"."""

import re
from collections.abc import Sequence

from agents.extractive.excerpts import Excerpt, best
from agents.tools.passages import PassageView

LINES = 8
_STRING = re.compile(r"""(["'`]).*?\1""")
_TEST_FILE = re.compile(r"(?:^|/)(?:tests?|spec|__tests__|benchmarks|vendor)/|[._](?:test|spec|min)\.")


def are_marks(queries: Sequence[str]) -> bool:
    """Whether the queries are pieces of code, and not keywords."""
    return any(re.search(r"[(=@]", query) for query in queries)


def flagged_lines(marks: Sequence[str], passages: Sequence[PassageView]) -> list[Excerpt]:
    """Earlier marks weigh more, and tests less. A mark inside a string is only being talked about."""
    scores: dict[Excerpt, float] = {}
    for rank, mark in enumerate(marks):
        pattern = re.compile(
            (r"(?<!\w)" if mark[:1].isalpha() else "")
            + re.escape(mark)
            + (r"\b" if mark[-1:].isalpha() else "")
        )
        for passage in passages:
            lines = passage.text.splitlines() if passage.kind == "code" else []
            for line in lines:
                if len(line) <= 200 and pattern.search(_STRING.sub("", line)):
                    weight = 0.97**rank * (0.3 if _TEST_FILE.search(passage.document) else 1)
                    scores.setdefault(Excerpt(line.strip(), passage), weight)
    return best(scores, limit=LINES, floor=0.4 * max(scores.values(), default=0))
