"""Find the lines of source code that hold one of a playbook's marks, such as "TODO" or "shell=True"."""

import re
from collections.abc import Sequence

from agents.extractive.excerpts import Excerpt, best
from agents.tools.passages import PassageView

LINES = 8
LINES_A_MARK = 3
LINES_A_STATEMENT = 3
_COMMENT = re.compile(r"#|//")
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
        found = []
        for passage in passages:
            lines = passage.text.splitlines() if passage.kind == "code" else []
            for at, line in enumerate(lines):
                if len(line) <= 200 and pattern.search(_STRING.sub("", line)):
                    weight = 0.97**rank * (0.3 if _TEST_FILE.search(passage.document) else 1)
                    found.append((Excerpt(_statement(lines[at:]), passage), weight))
        for excerpt, weight in sorted(found, key=lambda item: -item[1])[:LINES_A_MARK]:
            scores.setdefault(excerpt, weight)
    return best(scores, limit=LINES, floor=0.4 * max(scores.values(), default=0))


def _statement(lines: Sequence[str]) -> str:
    """The first line with what completes it: "except Exception:" says little without the line below."""
    text = lines[0]
    for line in lines[1:LINES_A_STATEMENT]:
        code = _STRING.sub("", text)
        is_open = code.count("(") > code.count(")") or code.endswith((":", "{"))
        # On one line, a comment would seem to swallow the code that follows it.
        if not is_open or _COMMENT.search(code) or not line.strip() or len(text + line) > 240:
            break
        text += f"\n{line}"
    return text.strip()
