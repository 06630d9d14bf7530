"""Make a report's body from what stands of the last, people's edits, and the writer's new sections."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from agents.protocol import Draft, DraftClaim, Finding
from agents.verifier import Judge, Ruling, check_opinions
from graphs.models import Sentence
from graphs.reports.standing import Line, Part, Standing
from graphs.reports.wording import CheckedSection, CheckedSentence, Verify

# The kinds of conflict.
REFUSED = "refused"  # the verifier found the edit false to its claims
UNGROUNDED = "ungrounded"  # a claim that it rests on no longer stands
RETURNED = "returned"  # the writer's new wording uses a claim whose sentence a person deleted


def refutes(ruling: Ruling) -> bool:
    """Such a sentence cannot carry its citations. One that is merely not confirmed is marked as that."""
    return ruling.verdict == "rejected" or (ruling.verdict, ruling.method) == ("weak", "exact")


@dataclass
class Merge:
    standing: Standing
    findings: Mapping[str, Finding]
    verify: Verify
    judge: Judge | None
    goal: str
    said_once: bool  # the writer deals claims out among the sections, so a kept one may hold a sentence of it
    conflicts: list[dict[str, str]] = field(default_factory=list)

    def body(self, written: Sequence[CheckedSection], *, draft: Draft) -> list[CheckedSection]:
        """In the order that people left the sections in. One that is new to the outline comes last.

        `written` is the checked part of the `draft`, which leaves out the settled sections.
        """
        astray = self._astray(draft)
        self.conflicts += self.standing.conflicts
        fresh, sections = list(written), []
        for part in self.standing.parts:
            lines = list(self._sound(part))
            if new := next((section for section in fresh if section.title == part.key), None):
                fresh.remove(new)
                lines = self._rewritten(part, lines, new.sentences, astray)
            sections.append(CheckedSection(part.title, lines, key=part.key, kept=not new))
        return sections + fresh

    def _astray(self, draft: Draft) -> set[str]:
        """What the writer has now dealt to a settled section, which will not take it."""
        settled = self.standing.settled if self.said_once else ()
        paragraphs = (each for part in draft.sections if part.title in settled for each in part.paragraphs)
        return {sentence.text for paragraph in paragraphs for sentence in paragraph.sentences}

    def _sound(self, part: Part) -> Iterator[CheckedSentence]:
        typed = [line for line in part.lines if line.unchecked and line.stands]
        checked = dict(zip(map(id, typed), self._check(part, typed), strict=True))
        for line in part.lines:
            if not line.stands:
                if line.sentence.edit:
                    self._conflict(UNGROUNDED, part, line.sentence)
            elif (sentence := checked.get(id(line), line.sentence)).ruling and refutes(sentence.ruling):
                self._conflict(REFUSED, part, sentence, reason=sentence.ruling.reason)
                if line.replaces and line.replaces.stands:
                    yield replace(
                        line.replaces.sentence, paragraph=sentence.paragraph, bullet=sentence.bullet
                    )
            else:
                yield sentence

    def _check(self, part: Part, typed: Sequence[Line]) -> Iterator[CheckedSentence]:
        lines = [line.sentence for line in typed]
        rulings = iter(self.verify([DraftClaim(text=s.text, premises=s.claims) for s in lines if s.claims]))
        cited = dict.fromkeys(ref for line in part.lines for ref in line.sentence.claims)
        opinions = [sentence.text for sentence in lines if not sentence.claims]
        beside = [self.findings[ref] for ref in cited]
        sound = iter(check_opinions([(text, beside) for text in opinions], judge=self.judge, goal=self.goal))
        for sentence in lines:
            ruling = next(rulings).ruling if sentence.claims else None
            confirmed = ruling.verdict == "verified" if ruling else next(sound)
            yield replace(sentence, ruling=ruling, flag="" if confirmed else Sentence.Flag.UNCONFIRMED)

    def _rewritten(
        self,
        part: Part,
        ours: Sequence[CheckedSentence],
        theirs: Sequence[CheckedSentence],
        astray: Collection[str],
    ) -> list[CheckedSentence]:
        """The writer's sentences, less those that people took out, with people's own in their old places."""
        lines = [line for line in theirs if self._welcome(part, line, ours)]
        said = {line.text for line in lines}
        own = {line.text for line in ours if line.edit or (line.text in astray and line.text not in said)}
        lines = [replace(line, paragraph=2 * line.paragraph) for line in lines if line.text not in own]
        place = 0
        for before, line in zip([None, *ours], ours, strict=False):
            if line.text not in own:
                twins = (n for n, other in enumerate(lines) if not other.edit and _alike(line, other))
                place = next(twins, place - 1) + 1
                continue
            joins = before and before.paragraph == line.paragraph and place > 0
            # A paragraph is a run of equal numbers, so any number unlike its neighbours' starts one.
            paragraph = lines[place - 1].paragraph if joins else 2 * line.paragraph + 1
            lines.insert(place, replace(line, paragraph=paragraph))
            place += 1
        return lines

    def _welcome(self, part: Part, line: CheckedSentence, ours: Sequence[CheckedSentence]) -> bool:
        if any(line.text == other.text for other in ours):
            return True
        kept = (each.sentence for other in self.standing.parts if other.settled for each in other.lines)
        if self.said_once and any(line.text == other.text for other in kept):
            return False
        removed = [sentence for key, sentence in self.standing.removed if key == part.key]
        unwanted = {ref for sentence in removed for ref in sentence.claims}
        if any(line.text == other.text for other in removed) or (
            line.claims and unwanted >= set(line.claims)
        ):
            return False
        cited = {ref for other in self.standing.parts for each in other.lines for ref in each.sentence.claims}
        if (unwanted - cited).intersection(line.claims):
            self._conflict(RETURNED, part, line)
        return True

    def _conflict(self, kind: str, part: Part, line: CheckedSentence, *, reason: str = "") -> None:
        conflict = {"kind": kind, "section": part.title, "text": line.text, "editor": line.editor}
        self.conflicts.append(conflict | {"reason": reason})


def _alike(one: CheckedSentence, other: CheckedSentence) -> bool:
    return one.text == other.text or not set(one.claims).isdisjoint(other.claims)
