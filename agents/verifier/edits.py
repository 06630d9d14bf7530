"""Lay a claim beside the source sentence that it copies, and see what was changed."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import product

from agents.verifier.cues import HAN, NEGATION, OPPOSITES, count_negatives, is_negative, restates_rule
from agents.verifier.dates import dates_in, missing_dates
from agents.verifier.exhibits import pieces
from agents.verifier.names import could_be_name, has_name, names_in
from agents.verifier.numbers import Number, is_in, numbers_in
from agents.verifier.units import units_clash
from knowledge.search.words import terms

LONGEST_EDIT, LONGEST_SENTENCE = 5, 200  # tokens; aligning takes cubic time at worst
FEWEST_ANCHORS = 3  # words that stayed the same on either side of an edit
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[\u3400-\u9fff]|[^\W\d_\u3400-\u9fff]+(?:['’]t\b)?|[%$€£¥]")
_SURNAME = "[王李张刘陈杨赵黄吴徐孙胡朱郭罗郑梁谢宋唐韩冯邓曹彭萧蔡潘袁董周林马]"
_KIND_OF_NAME = re.compile("[\u3400-\u9fff]{0,2}(?:公司|集团|银行|大学|医院|省|市(?!场)|县|先生|女士)")


@dataclass(frozen=True)
class Side:
    """One sentence, and the place in it where the two differ."""

    sentence: str
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.sentence[self.start : self.end]

    @property
    def widened(self) -> str:
        """A Chinese word may have changed in only one of its characters."""
        reach = 1 if HAN.search(self.sentence) else 0
        return self.sentence[max(self.start - reach, 0) : self.end + reach]

    def touches(self, words: str) -> bool:
        return not set(_TOKEN.findall(self.text)).isdisjoint(_TOKEN.findall(words))

    def numbers(self) -> list[Number]:
        near = (n for n in numbers_in(self.sentence) if n.start < self.end and self.start < n.end)
        return [n for n in near if not n.spelled or n.digits > 1]


@dataclass(frozen=True)
class Change:
    reason: str
    certain: bool  # all else is the same, so the source plainly says otherwise


@dataclass(frozen=True)
class Alignment:
    edits: Sequence[tuple[Side, Side]]  # the short ones between unchanged words: new, then old
    same: float  # words
    differences: int  # not counting words added or left out at either end
    of_claim: float  # the share of it that is unchanged
    of_source: float

    @property
    def is_copy(self) -> bool:
        return self.differences <= 1 and self.of_claim >= 0.55


def changes(claim: str, *, quoted: str, setting: str) -> Iterator[Change]:
    """`quoted` is what the claim cites, and `setting` is that with the text around it."""
    sentences = list(pieces(unicodedata.normalize("NFKC", setting)))
    known = [set(terms(sentence)) for sentence in sentences]
    for said in pieces(unicodedata.normalize("NFKC", claim)) if sentences else ():
        wanted = set(terms(said))
        nearest = sorted(range(len(sentences)), key=lambda n: -len(wanted & known[n]))[:3]
        aligned = max(
            (_align(said, sentences[n]) for n in nearest), key=lambda one: (one.same, -one.differences)
        )
        for new, old in aligned.edits:
            if change := _change(new, old, aligned, quoted, setting):
                yield change


def _align(said: str, source: str) -> Alignment:
    new, old = (list(_TOKEN.finditer(text))[:LONGEST_SENTENCE] for text in (said, source))
    keys = [[_key(token.group()) for token in tokens] for tokens in (new, old)]
    steps = SequenceMatcher(None, keys[0], keys[1], autojunk=False).get_opcodes()
    same = [_weight(new[a:b]) if kind == "equal" else 0 for kind, a, b, _, _ in steps]
    edits, differences = [], 0
    for place, (kind, a, b, c, d) in enumerate(steps):
        if kind == "equal":
            continue
        differences += kind == "replace" or place not in (0, len(steps) - 1)
        anchors = sum(same[max(place - 1, 0) : place + 2])
        if anchors >= FEWEST_ANCHORS and max(b - a, d - c) <= LONGEST_EDIT:
            edits.append((_side(said, new[a:b]), _side(source, old[c:d])))
    total = sum(same)
    return Alignment(edits, total, differences, total / (_weight(new) or 1), total / (_weight(old) or 1))


def _key(token: str) -> str:
    return token.lower() if NEGATION.fullmatch(token) else "".join(terms(token)) or token.lower()


def _weight(tokens: Sequence[re.Match[str]]) -> float:
    return sum(0.6 if HAN.match(token.group()) else 1 for token in tokens)


def _side(sentence: str, tokens: Sequence[re.Match[str]]) -> Side:
    return Side(sentence, tokens[0].start(), tokens[-1].end()) if tokens else Side(sentence, 0, 0)


def _change(new: Side, old: Side, aligned: Alignment, quoted: str, setting: str) -> Change | None:
    is_copy = aligned.is_copy
    lost = count_negatives(old.sentence) - count_negatives(new.sentence)
    kept = restates_rule(new.sentence, old.sentence) or (not is_copy and is_negative(new.sentence))
    if _denies(old) and lost > 0 and not kept and _only_grammar(old, new):
        return Change(f"It drops the source's “{old.text}”.", is_copy)
    if is_copy and _denies(new) and lost < 0 and _only_grammar(new, old):
        return Change(f"It adds “{new.text}”, which the source does not say.", True)
    if is_copy and (reason := _other_unit(new.sentence, old.sentence, setting)):
        return Change(reason, True)
    if not new.text or not old.text:
        return None
    reason = f"It says “{new.text}” where the source says “{old.text}”."
    if any(_swaps(one, other, new, old) for one, other in OPPOSITES):
        return Change(reason, is_copy) if is_negative(new.sentence) == is_negative(old.sentence) else None
    # In a copy, what was put in must come from the same sentence. Otherwise it may come from any quote.
    for source, certain in ((setting, is_copy), (old.sentence if is_copy else quoted, False)):
        if _other_date(new, old, source) or _other_number(new, old, source) or _other_name(new, old, source):
            return Change(reason, certain)
    # Two figures that have changed places are both still in the sentence.
    is_whole = aligned.differences <= 2 and min(aligned.of_claim, aligned.of_source) >= 0.7
    replaced = " ".join(number.written for number in old.numbers())
    if (
        is_whole
        and _other_number(new, old, replaced)
        and not missing_dates(new.sentence, source=old.sentence)
    ):
        return Change(reason, False)
    if is_copy and _may_be_other_name(new, old) and new.text not in quoted:
        return Change(reason, False)
    return None


def _denies(side: Side) -> bool:
    return any(side.start <= match.start() < side.end for match in NEGATION.finditer(side.sentence))


def _only_grammar(negative: Side, plain: Side) -> bool:
    """Whether the negation is the whole edit: "not large" may fairly become "small"."""
    rest = re.sub("yet|longer|ever|[尚并能会有已经了]", "", f"{NEGATION.sub('', negative.text)} {plain.text}")
    return not terms(rest)


def _swaps(one: re.Pattern[str], other: re.Pattern[str], new: Side, old: Side) -> bool:
    said, source = new.widened, old.widened
    return bool(
        one.search(said) and other.search(source) and not other.search(said) and not one.search(source)
    )


def _other_date(new: Side, old: Side, source: str) -> bool:
    was = [date for date in dates_in(old.sentence) if old.touches(date.written)]
    missing = missing_dates(new.sentence, source=source) if was else []
    return any(new.touches(date.written) and date.clashes_with(was) for date in missing)


def _other_number(new: Side, old: Side, source: str) -> bool:
    said, was = new.numbers(), old.numbers()
    if len(said) != 1 or len(was) != 1:
        return False
    is_date = any(said[0].written in _TOKEN.findall(date.written) for date in dates_in(new.sentence))
    # In another unit it may be a conversion, which is no contradiction.
    return not is_date and said[0].unit == was[0].unit and not is_in(said[0], source)


def _other_unit(said: str, source: str, setting: str) -> str:
    for new, old in product(numbers_in(said), numbers_in(source)):
        if new.value == old.value and units_clash(new.unit, old.unit) and not is_in(new, setting):
            return f"It gives {new.written} in {new.unit}, and the source in {old.unit}."
    return ""


def _other_name(new: Side, old: Side, source: str) -> bool:
    said, was = ([name for name in names_in(side.sentence) if side.touches(name)] for side in (new, old))
    return (
        bool(said and was)
        and not any(has_name(source, name) for name in said)
        and not any(has_name(new.sentence, name) for name in was)
    )


def _may_be_other_name(new: Side, old: Side) -> bool:
    """Where no capital tells: at the start of a sentence, and in Chinese."""
    if not HAN.search(new.text + old.text):
        words = [side.text.split()[-1] for side in (new, old)]
        return all(map(could_be_name, words)) and not new.sentence.startswith(",", new.end)
    if not all(2 <= len(side.text) <= 4 for side in (new, old)) or re.search(
        "[该这本此那其我]", new.text + old.text
    ):
        return False
    return all(re.match(_SURNAME, side.text) for side in (new, old)) or bool(
        _KIND_OF_NAME.match(new.sentence, new.end)
    )
