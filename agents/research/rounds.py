"""The Researcher's loop. An engine supplies only the reading of each round's passages."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from django.conf import settings

from agents.desk import Desk
from agents.extractive import goals
from agents.failures import ToolError
from agents.protocol import Assignment, DraftClaim, Notes, Work
from agents.research.gathering import Gatherer, Haul
from agents.research.summaries import SUMMARY, round_name, write_summary
from agents.research.topics import RESEARCH, subject_of
from agents.tools.notes import NOTE_LENGTH, NOTES, NoteCall
from agents.web.urls import urls_in

QUERIES_A_ROUND = 2


@dataclass(frozen=True, kw_only=True)
class Reading:
    """What one round adds. Its notes' open questions are all the gaps that are left."""

    claims: tuple[DraftClaim, ...]
    notes: Notes
    queries: tuple[str, ...]  # to close the gaps; with none, the work is done


Reader = Callable[[Haul, Sequence[str]], Reading]  # also takes every query made so far


def research_in_rounds(desk: Desk, read: Reader) -> Work:
    claims: tuple[DraftClaim, ...] = ()
    notes = Notes()
    for reading in rounds(desk, read):
        claims, notes = claims + reading.claims, reading.notes
    return Work(claims=claims, notes=notes)


def rounds(desk: Desk, read: Reader) -> Iterator[Reading]:
    job, gatherer = desk.assignment, Gatherer(desk)
    queries, given = _opening_queries(job), urls_in(job.goal)
    asked: list[str] = []
    claims: list[DraftClaim] = []
    documents: dict[str, str] = {}
    for number in range(1, max(1, settings.FLOWNEX_RESEARCH_ROUNDS) + 1):
        haul = gatherer.gather(queries, about=job.intent, given=given)
        asked += queries
        documents |= {passage.id: passage.document for passage in haul.passages}
        reading = read(haul, asked)
        claims += reading.claims
        text = write_summary(job, reading.claims, reading.notes, documents, queries=queries)
        _note(desk, round_name(number), text)
        yield reading
        wanted = dict.fromkeys(query.strip()[:1_000] for query in reading.queries)
        queries = [query for query in wanted if query and query not in asked][:QUERIES_A_ROUND]
        if not (queries and gatherer.has_steps) or (haul.engines_down and not haul.passages):
            break
        desk.hand_over(reading.claims)
    _note(desk, SUMMARY, write_summary(job, claims, reading.notes, documents, queries=asked))


def _opening_queries(job: Assignment) -> list[str]:
    """Other playbooks' queries are for documents that are all about the subject, and so do not name it."""
    own = [query[:1_000] for query in job.queries if query.strip()]
    if job.playbook == RESEARCH and own:
        return own[:QUERIES_A_ROUND]
    words = f"{subject_of(job.goal)} {goals.keywords(job.title)}".split()
    return [" ".join(dict.fromkeys(words))[:1_000] or job.title[:1_000]]


def _note(desk: Desk, name: str, text: str) -> None:
    """The claims are the work, so they do not wait on a note that cannot be written."""
    if desk.steps_left and NOTES.name in desk.sandbox.tools():
        with suppress(ToolError):
            desk.use(NOTES, NoteCall(action="update", name=name, text=text[:NOTE_LENGTH]))
