"""Compute figures from whole tables, and state each in a sentence that keeps its query."""

from collections.abc import Sequence

from agents.desk import Desk
from agents.extractive import goals
from agents.extractive.demands import Demand
from agents.extractive.planner import ANSWER, SUMMING_UP
from agents.extractive.relevance import RISKS
from agents.extractive.signals import adversity
from agents.extractive.tables.asked import read_question
from agents.extractive.tables.questions import answer, value_probe
from agents.extractive.tables.shapes import Rows, Shape, shape_of, spaced
from agents.extractive.tables.survey import survey
from agents.extractive.tables.wording import Figure, Voice
from agents.extractive.tailoring import last_whole_year
from agents.extractive.text import years
from agents.protocol import DraftClaim, Notes, Work
from agents.tools.sources import Sources, TableInfo
from agents.tools.sql import SQL, Queries
from knowledge.search.words import terms

TABLES = 6
FIGURES, IN_A_SUMMARY = 12, 4
QUERIES_A_STEP = 40


def compute(desk: Desk) -> Work:
    job, sources, runner = desk.assignment, desk.computable(), _Runner(desk)
    asking = job.node_key.startswith(ANSWER)
    voice = Voice(job.language, exact=asking)
    wanted = set(terms(job.intent if asking else f"{job.goal} {job.intent}"))
    named = [table for table in sources.tables if table.name in job.queries]
    tables = sorted(named or sources.tables, key=lambda table: -_relevance(table, wanted))[:TABLES]
    if job.node_key.startswith(SUMMING_UP):
        tables = _bearing_on(job.goal, tables, sources)
    shapes = [shape_of(table) for table in tables]
    found = runner.run([query for shape in shapes for query in shape.probes()])
    shapes = [shape.probed(*found[3 * at : 3 * at + 3]) for at, shape in enumerate(shapes)]
    if asking:
        figures = _answer(job.intent, shapes, sources, runner, voice)
    else:
        until = min(
            filter(None, [max(years(job.goal), default=None), last_whole_year(job.brief)]), default=None
        )
        figures = [(shape, figure) for shape in shapes for figure in survey(shape, voice, until)]
    # A total is no risk, and a summary needs only the leading figures.
    of_risks = not (asking or named) and bool(RISKS.search(job.title))
    beside_prose = len({table.document for table in sources.tables}) < len(sources.documents)
    most = IN_A_SUMMARY if job.node_key.startswith(SUMMING_UP) and beside_prose else FIGURES

    claims: list[DraftClaim] = []
    source = ""
    for (shape, figure), rows in zip(figures, runner.run([f.query for _, f in figures]), strict=True):
        text = figure.sentence(rows)
        room = not any(claim.chart for claim in claims) if figure.chart else len(claims) < most
        if text and room and (not of_risks or adversity(text) >= 1):
            # Prose often gives the same measure on another basis, so the reader is told whose this is.
            if not asking and shape.table.document != source:
                source = shape.table.document
                text = voice.say("source", document=source, sentence=text)
            text = voice.finish(text)
            claims.append(DraftClaim(text=text, query=figure.query, chart=figure.chart, worded_by_code=True))
    return Work(claims=tuple(claims[:FIGURES]), notes=Notes(open_questions=tuple(runner.errors)))


class _Runner:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self.errors: list[str] = []

    def run(self, queries: Sequence[str]) -> list[Rows]:
        """The rows of each query: none for a blank one, or for one that fails."""
        rows: dict[str, Rows] = {}
        real = tuple(dict.fromkeys(filter(None, queries)))
        for start in range(0, len(real), QUERIES_A_STEP):
            for done in self._desk.use(SQL, Queries(queries=real[start : start + QUERIES_A_STEP])).answers:
                rows[done.query] = done.result.rows if done.result else ()
                if done.error and done.error not in self.errors:
                    self.errors.append(done.error)
        return [rows.get(query, ()) for query in queries]


def _relevance(table: TableInfo, wanted: set[str]) -> float:
    """Tables that the goal speaks of come first, and a small one needs more reason than a large one."""
    return len(wanted & _terms_of(table)) + min(table.rows, 20) / 10


def _terms_of(table: TableInfo) -> set[str]:
    labels = [value for column in table.columns if column.type == "text" for value in column.examples]
    return set(terms(" ".join([table.document, table.title, *map(spaced, table.columns), *labels])))


def _bearing_on(goal: str, tables: Sequence[TableInfo], sources: Sources) -> list[TableInfo]:
    """All, for a goal that is about the documents as a whole. One about a single section needs its own."""
    demand = Demand(goals.about(goal))
    titles = [set(terms(" ".join([one.name, *one.headings[:1]]))) for one in sources.documents]
    headed = demand.met_by(set(terms(" ".join(h for one in sources.documents for h in one.headings))))
    whole = not headed or any(demand.met_by(title) > headed / 2 for title in titles)
    return [table for table in tables if whole or demand.met_by(_terms_of(table))]


def _answer(
    question: str, shapes: Sequence[Shape], sources: Sources, runner: _Runner, voice: Voice
) -> list[tuple[Shape, Figure]]:
    """One figure, from the table that accounts for most of the question."""
    # A question may name whom the documents are about, which no row repeats.
    titles = " ".join(heading.partition(" > ")[0] for d in sources.documents for heading in d.headings[:1])
    answers = []
    for shape, cells in zip(shapes, runner.run([value_probe(s, question) for s in shapes]), strict=True):
        asked = read_question(question, shape, cells, titles)
        if asked and (figure := answer(asked, shape, voice)):
            answers.append((asked.likeness + len(asked.values), shape, figure))
    return [max(answers, key=lambda found: found[0])[1:]] if answers else []
