"""The Researcher on the web: a model reads each round's pages, and names the gaps and the next queries."""

from collections.abc import Sequence

from agents.desk import Desk
from agents.protocol import Work
from agents.research.gathering import Haul
from agents.research.rounds import Reading, research_in_rounds
from agents.roles.briefs import brief, show_finding, subtask
from agents.roles.inquiry import Inquiry, Turn

TURNS_A_ROUND = 2
LISTED = 5


class RoundTurn(Turn):
    queries: tuple[str, ...] = ()


def research_the_web(desk: Desk) -> Work:
    return research_in_rounds(desk, _Reader(desk))


class _Reader:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._inquiry = Inquiry(desk, turns=TURNS_A_ROUND, with_quotes=True)
        self._standing = [show_finding(finding) for finding in desk.findings]
        self._has_read = bool(self._standing)
        self._taken = 0

    def __call__(self, haul: Haul, asked: Sequence[str]) -> Reading:
        self._inquiry.offer([passage.model_dump() for passage in haul.passages])
        state = brief(
            self._desk,
            subtask=subtask(self._desk),
            searched=list(asked),
            unread_results=haul.unread[:LISTED],
            problems=haul.problems[:LISTED],
        )
        turns = self._inquiry.run("web_researcher", RoundTurn, state, standing=self._standing)
        work = self._inquiry.work(turns)
        claims, self._taken = work.claims[self._taken :], len(work.claims)
        self._has_read |= bool(haul.passages) or len(turns) > 1
        return Reading(
            claims=claims if self._has_read else (),  # with nothing read, they can only be invented
            notes=work.notes,
            queries=tuple(query for turn in reversed(turns) for query in turn.queries),
        )
