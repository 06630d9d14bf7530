"""Compute figures from whole tables, and state each in a sentence that keeps its query."""

from collections.abc import Sequence
from typing import Any

from agents.desk import Desk
from agents.extractive.planner import ANSWER
from agents.extractive.tables import questions
from agents.extractive.tables.shapes import Shape, shape_of, spaced
from agents.extractive.tables.survey import survey
from agents.extractive.tables.wording import Figure, Voice
from agents.extractive.text import years
from agents.protocol import DraftClaim, Notes, Work
from agents.tools.sources import LIST_SOURCES, NoArguments, TableInfo
from agents.tools.sql import SQL, Queries
from knowledge.search.words import terms

TABLES = 6
FIGURES = 12
QUERIES_A_STEP = 40

Rows = Sequence[Sequence[Any]]


def compute(desk: Desk) -> Work:
    job, problems = desk.assignment, list[str]()
    asked = set(terms(f"{job.goal} {job.intent}"))
    tables = sorted(desk.use(LIST_SOURCES, NoArguments()).tables, key=lambda table: -_relevance(table, asked))
    question = job.intent if job.node_key.startswith(ANSWER) else ""
    voice = Voice(job.language, exact=bool(question))
    shapes = [shape_of(table) for table in tables[:TABLES]]
    probes = [
        query
        for shape in shapes
        for query in (*shape.probes(), question and questions.value_probe(shape, question))
    ]
    found = _run(desk, probes, problems)
    shapes = [
        shape.probed(_first(found[3 * at]), _first(found[3 * at + 1])) for at, shape in enumerate(shapes)
    ]
    if question:
        figures = _answer(question, shapes, found[2::3], voice)
    else:
        figures = [
            (s, figure) for s in shapes for figure in survey(s, voice, max(years(job.goal), default=None))
        ]
    claims: list[DraftClaim] = []
    named = set()
    for (shape, figure), rows in zip(
        figures, _run(desk, [f.query for _, f in figures], problems), strict=True
    ):
        if text := rows and (figure.word(rows) if figure.many else figure.word(*rows[0])):
            # Prose often gives the same measure on another basis, so a reader is told whose figures these are.
            if not question and shape.table.document not in named:
                named.add(shape.table.document)
                text = voice.say("source", document=shape.table.document, sentence=text)
            claims.append(DraftClaim(text=voice.sentence(text), query=figure.query, worded_by_code=True))
    return Work(claims=tuple(claims[:FIGURES]), notes=Notes(open_questions=tuple(problems)))


def _relevance(table: TableInfo, asked: set[str]) -> float:
    """Tables that the goal speaks of come first, and a small one needs more reason than a large one."""
    labels = [value for column in table.columns if column.type == "text" for value in column.examples]
    words = " ".join([table.document, table.title, *map(spaced, table.columns), *labels])
    return len(asked & set(terms(words))) + min(table.rows, 20) / 10


def _answer(
    question: str, shapes: Sequence[Shape], cells: Sequence[Rows], voice: Voice
) -> list[tuple[Shape, Figure]]:
    answers = [
        (found[0], shape, found[1])
        for shape, named in zip(shapes, cells, strict=True)
        if (found := questions.answer(question, shape, named, voice))
    ]
    return [max(answers, key=lambda answer: answer[0])[1:]] if answers else []


def _run(desk: Desk, queries: Sequence[str], problems: list[str]) -> list[Rows]:
    """The rows of each query: none for an empty one, or for one that fails, whose error joins `problems`."""
    rows: dict[str, Rows] = {}
    real = list(dict.fromkeys(filter(None, queries)))
    for start in range(0, len(real), QUERIES_A_STEP):
        for answer in desk.use(SQL, Queries(queries=tuple(real[start : start + QUERIES_A_STEP]))).answers:
            rows[answer.query] = answer.result.rows if answer.result else ()
            problems += [answer.error] if answer.error else []
    return [rows.get(query, ()) for query in queries]


def _first(rows: Rows) -> list[str]:
    return [row[0] for row in rows if row[0]]
