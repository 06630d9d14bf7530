"""What differs between two versions of a report, and why."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Literal

from agents.protocol import Message
from graphs.models import Claim, Decision, Report, Section, Sentence, Verdict
from graphs.models.claims import Method
from graphs.reports.wanted import key_of

# Words, and single characters of everything else, Chinese included.
_PIECES = re.compile(r"[A-Za-z0-9À-ɏ]+(?:[.,'’][A-Za-z0-9]+)*|\s+|.")
LEAST_ALIKE = 0.5
MOST_PAIRS = 2_500  # of old and new sentences in one changed run. Past it, none is shown as a rewording
Kind = Literal["same", "added", "removed", "changed"]
Why = Literal["", "edited", "rejected", "source_changed", "withdrawn", "new_claim", "rewritten"]


class VersionCause(Message):
    kind: str  # node, left_out, reviewer, claim, edit, version or document
    by: str
    subject: str = ""
    reason: str = ""


class Piece(Message):
    kind: Kind
    text: str


class LineChange(Message):
    kind: Kind
    before: str = ""
    after: str = ""
    pieces: tuple[Piece, ...] = ()  # of a changed sentence
    why: Why = ""
    detail: str = ""  # the editor, the reviewer's reason, or the documents


class SectionChange(Message):
    kind: Kind
    title: str
    old_title: str = ""  # if it was renamed
    moved: bool = False
    lines: tuple[LineChange, ...]


class Comparison(Message):
    before: int
    after: int
    causes: tuple[VersionCause, ...]
    sections: tuple[SectionChange, ...]

    @property
    def differs(self) -> bool:
        return any(section.kind != "same" for section in self.sections)


def compare(old: Report, new: Report) -> Comparison:
    between = Report.objects.filter(task=new.task_id, version__gt=old.version, version__lte=new.version)
    causes = [VersionCause(**cause) for report in between.order_by("version") for cause in report.causes]
    before, after = _sections(old), _sections(new)
    cited = {c.text for _, own in before.values() for s in own for c in s.claims.all()}
    changes = _Changes(old, new, cited=cited)
    blocks = SequenceMatcher(None, list(before), list(after), autojunk=False).get_matching_blocks()
    in_place = {key for block in blocks for key in list(after)[block.b : block.b + block.size]}
    sections = []
    for key, (section, sentences) in after.items():
        was, earlier = before.get(key, (None, []))
        lines = tuple(changes.lines(earlier, sentences))
        renamed = was.title if was and was.title != section.title else ""
        moved = bool(was) and key not in in_place
        same = not (renamed or moved) and all(line.kind == "same" for line in lines)
        kind: Kind = "added" if not was else "same" if same else "changed"
        sections.append(
            SectionChange(kind=kind, title=section.title, old_title=renamed, moved=moved, lines=lines)
        )
    sections += [
        SectionChange(kind="removed", title=section.title, lines=tuple(changes.lines(sentences, [])))
        for key, (section, sentences) in before.items()
        if key not in after
    ]
    return Comparison(before=old.version, after=new.version, causes=tuple(causes), sections=tuple(sections))


class _Changes:
    def __init__(self, old: Report, new: Report, *, cited: set[str]) -> None:
        self._cited = cited  # the claims of the older version
        edits = new.task.manuscripts.filter(base__version__gte=old.version, base__version__lt=new.version)
        removed = edits.values_list(
            "removed__section__key", "removed__section__title", "removed__text", "editor"
        )
        self._removers = {(key or title, text): editor for key, title, text, editor in removed}
        rewordings = Decision.objects.filter(replaces__task=new.task_id, created_at__gt=old.created_at)
        self._reworders = dict(rewordings.values_list("replaces", "person__email"))
        self._standing = set(new.task.claims.filter(current=True).values_list("text", flat=True))

    def lines(self, before: Sequence[Sentence], after: Sequence[Sentence]) -> Iterator[LineChange]:
        matcher = SequenceMatcher(None, list(map(_said, before)), list(map(_said, after)), autojunk=False)
        for tag, start, end, first, last in matcher.get_opcodes():
            if tag == "equal":
                yield from (LineChange(kind="same", after=line.text) for line in after[first:last])
                continue
            gone = list(before[start:end])
            candidates = gone if (end - start) * (last - first) <= MOST_PAIRS else []
            pairs = []
            for line in after[first:last]:
                if twin := next((old for old in candidates if _alike(old.text, line.text)), None):
                    gone.remove(twin)
                pairs.append((twin, line))
            yield from (self._change(line, None) for line in gone)
            yield from (self._change(twin, line) for twin, line in pairs)

    def _change(self, old: Sentence | None, new: Sentence | None) -> LineChange:
        why, detail = self._why(old, new)
        return LineChange(
            kind="changed" if old and new else "added" if new else "removed",
            before=old.text if old else "",
            after=new.text if new else "",
            pieces=tuple(_pieces(old.text, new.text)) if old and new else (),
            why=why,
            detail=detail,
        )

    def _why(self, old: Sentence | None, new: Sentence | None) -> tuple[Why, str]:
        if editor := (new.editor if new else "") or (
            old and self._removers.get((key_of(old.section), old.text))
        ):
            return "edited", editor
        claims = list(old.claims.all()) if old else []
        for claim in claims:
            if editor := self._reworders.get(claim.pk):
                return "edited", editor
            if (claim.verdict, claim.method) == (Verdict.REJECTED, Method.PERSON):
                return "rejected", claim.reason
        if stale := [claim for claim in claims if claim.stale]:
            return "source_changed", _documents(stale)
        if any(claim.text not in self._standing for claim in claims):
            return "withdrawn", ""
        if fresh := [claim for claim in (new.claims.all() if new else ()) if claim.text not in self._cited]:
            return "new_claim", _documents(fresh)
        return "rewritten", ""


def _sections(report: Report) -> dict[tuple[str, str, int], tuple[Section, list[Sentence]]]:
    sentences = defaultdict(list)
    for sentence in (
        Sentence.objects.filter(section__report=report).select_related("section").prefetch_related("claims")
    ):
        sentences[sentence.section_id].append(sentence)
    found: dict[tuple[str, str, int], tuple[Section, list[Sentence]]] = {}
    for section in report.sections.all():
        name = (section.kind, key_of(section))
        found[*name, sum(key[:2] == name for key in found)] = section, sentences[section.pk]
    return found


def _said(sentence: Sentence) -> tuple[str, str]:
    return sentence.text, sentence.flag


def _documents(claims: Sequence[Claim]) -> str:
    names = Claim.objects.filter(pk__in=[claim.pk for claim in claims], citations__isnull=False)
    return ", ".join(sorted(set(names.values_list("citations__version__document__name", flat=True))))


def _alike(one: str, other: str) -> bool:
    old, new = ([piece for piece in _PIECES.findall(text) if piece.strip()] for text in (one, other))
    return SequenceMatcher(None, old, new, autojunk=False).ratio() >= LEAST_ALIKE


def _pieces(before: str, after: str) -> Iterator[Piece]:
    old, new = _PIECES.findall(before), _PIECES.findall(after)
    for tag, start, end, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag != "equal" and start < end:
            yield Piece(kind="removed", text="".join(old[start:end]))
        if first < last:
            yield Piece(kind="same" if tag == "equal" else "added", text="".join(new[first:last]))
