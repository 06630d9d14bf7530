"""Score an excerpt for a summary, where no search words say what matters."""

from collections import Counter
from collections.abc import Sequence

from agents.extractive import signals
from agents.extractive.excerpts import Excerpt
from agents.extractive.focus import Focus
from agents.verifier.cues import any_of

_TELLING = any_of(
    r"summary abstract overview findings conclusions? results? causes? impact highlights key_\w+ what_is",
    "摘要 概要 概况 结论 结果 原因 影响 要点 重要事项 重大事项",
)
_ASIDE = any_of(
    r"""references bibliography see_also external_links further_reading acknowledge?ments credits timeline
    sponsors? donations contribut\w+ definitions disclaimer contacts? addresses appendix notes citations""",
    "参考 致谢 附录 释义 声明 联系 重要提示",
)


class Salience:
    """Facts with figures, in the words that the sources use most, at an opening or in their own summary."""

    def __init__(self, excerpts: Sequence[Excerpt], focus: Focus) -> None:
        uses = Counter(term for excerpt in excerpts for term in excerpt.terms if not term[0].isdigit())
        self._common = {term for term, count in uses.most_common(25) if count > 2}
        self._focus = focus
        self._first: dict[tuple[str, str], Excerpt] = {}
        self._opening: dict[str, list[Excerpt]] = {}
        for excerpt in sorted(excerpts, key=lambda one: (one.passage.position, one.place)):
            if not excerpt.loose:
                self._first.setdefault((excerpt.passage.document, excerpt.passage.heading), excerpt)
                self._opening.setdefault(excerpt.passage.document, []).append(excerpt)

    def __call__(self, excerpt: Excerpt) -> float:
        passage, heading = excerpt.passage, excerpt.passage.heading.rpartition(" > ")[2]
        named = len(excerpt.terms & self._focus.terms)
        score = 0.7 + 0.07 * min(len(excerpt.terms & self._common), 5) + 0.15 * min(named, 2)
        score += 0.2 * (self._first.get((passage.document, passage.heading)) is excerpt)
        score += 0.3 * (excerpt in self._opening.get(passage.document, [])[:3])
        score += 0.5 * bool(_TELLING.search(heading)) + 0.15 * min(signals.adversity(excerpt.text), 1)
        score += 0.6 * bool(named and signals.DEFINITION.search(excerpt.text))
        score *= 0.5 if _ASIDE.search(heading) else 1
        return float(score * signals.worth(excerpt.text) ** 0.7)
