"""The loop of the roles that use tools: show the evidence, take the claims, run the next calls."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import zip_longest
from typing import Any, TypeVar

from agents.desk import Desk
from agents.failures import Denied, ToolError
from agents.protocol import ChartKind, DraftClaim, Formula, Message, Notes, Quote, Work
from agents.roles.chunks import Chunks
from agents.tools import find_tool
from agents.tools.files import READ_FILE, open_files
from agents.tools.outputs import READ_OUTPUT, is_reference

MOST_TURNS = 4
CALLS_A_TURN = 8
ROWS_SHOWN = 60
# The role uses these on the model's behalf.
UNOFFERED = ("list_sources", "read_draft", "search_each")
# Passages and rows are shown a part at a time, so a model needs no reference to them.
PAGED = ("passages", "each", "answers")


class ToolCall(Message):
    tool: str
    arguments: dict[str, Any] = {}


class Statement(Message):
    key: str = ""
    text: str
    quotes: tuple[Quote, ...] = ()
    result: str = ""  # the id of a query's result, such as "q2"
    premises: tuple[str, ...] = ()
    formula: Formula | None = None
    chart: ChartKind | None = None


class Turn(Notes):
    claims: tuple[Statement, ...] = ()
    calls: tuple[ToolCall, ...] = ()


AnyTurn = TypeVar("AnyTurn", bound=Turn)


class Inquiry:
    """Claims add up over the turns, so a passage is shown once and no prompt grows with the history."""

    def __init__(self, desk: Desk, *, turns: int = MOST_TURNS, with_quotes: bool = False) -> None:
        """`with_quotes` shows the claims so far with their quotes, which a later claim can use again."""
        self._recalled = {"key", "text", "quotes"} if with_quotes else {"key", "text"}
        self._desk = desk
        self._turns = turns
        self._claims: list[DraftClaim] = []
        self._made: list[dict[str, Any]] = []
        self._chunks = Chunks()
        self._results: list[dict[str, Any]] = []
        self._errors: list[str] = []
        self._answers: list[dict[str, Any]] = []  # of any other shape than passages or rows

    def run(
        self,
        prompt: str,
        reply: type[AnyTurn],
        brief: Mapping[str, object],
        *,
        calls: Sequence[ToolCall] = (),
        besides: Collection[str] = (),
        standing: Sequence[object] = (),
    ) -> list[AnyTurn]:
        """Make the opening calls, converse, and return the replies.

        The opening calls leave out the passages `besides`, which the model may still ask for.
        Every turn shows `standing`, or as much as fits. Up to half of the steps may go on further chunks.
        """
        if (skill := self._desk.assignment.skill) and skill.tools is not None:
            calls = [call for call in calls if call.tool in skill.tools]  # or our own habit would be refused
        fitted = self._desk.sandbox.fitted
        calls = [ToolCall(tool=call.tool, arguments=fitted(call.tool, call.arguments)) for call in calls]
        turns: list[AnyTurn] = []
        asked = 1  # turns, not counting those that only showed a further chunk
        while True:
            self._call(
                calls[: max(0, min(CALLS_A_TURN, self._desk.steps_left - 1))], () if turns else besides
            )
            tools = self._tools() if asked < self._turns and self._desk.steps_left > 2 else []
            state = {
                "tools": tools,
                **({"files": self._files} if tools and self._files else {}),
                **({"material_is_partial": True} if self._chunks.crowded else {}),
                "calls_made": self._made,
                "errors": self._errors,
                "your_claims_so_far": [
                    claim.model_dump(include=self._recalled, exclude_defaults=True) for claim in self._claims
                ],
            }
            kept = [*standing, *reversed(self._results), *reversed(self._answers)]
            turn, shown = self._desk.ask(prompt, reply, {**brief, **state}, self._chunks.material(kept))
            self._chunks.note(shown)
            claims = list(map(self._claim, turn.claims))
            self._claims += claims
            turns.append(turn)
            calls = turn.calls if tools else ()
            spare = 2 * self._desk.steps_left > self._desk.assignment.profile.max_steps
            if not (calls or (spare and self._chunks.more)):
                return turns
            asked += bool(calls)
            self._desk.hand_over(claims)

    def offer(self, passages: Iterable[Mapping[str, Any]]) -> None:
        """Have the next turn show these, before any that did not fit in earlier turns."""
        self._chunks.offer(passages)

    def work(self, turns: Sequence[Turn]) -> Work:
        last = turns[-1]
        notes = Notes(conclusions=last.conclusions, open_questions=last.open_questions, risks=last.risks)
        return Work(claims=tuple(self._claims), notes=notes)

    def searches(self) -> tuple[str, ...]:
        asked = (call["arguments"].get("query") for call in self._made if call["tool"] == "search")
        return tuple(query for query in asked if isinstance(query, str))

    def _call(self, calls: Sequence[ToolCall], besides: Collection[str]) -> None:
        self._errors = []
        found: list[list[dict[str, Any]]] = []
        for call in calls:
            self._made.append(
                {"tool": call.tool}
                if call.tool in ("sql", "run_script", "write_file", "search_each")
                else call.model_dump()
            )
            try:
                answer: Any = self._desk.call(call.tool, call.arguments)
            except ToolError as error:
                self._errors.append(str(error))
                continue
            whole = self._whole(answer)
            if call.tool == "run_script":
                self._keep_script(whole)
            elif whole.keys().isdisjoint(PAGED):
                self._answers.append({"tool": call.tool, "answer": answer})
            elif links := whole.get("links"):
                self._answers.append({"tool": call.tool, "answer": {"links": links}})
            found += [hits.get("passages", []) for hits in whole.get("each", [whole])]
            for answered in whole.get("answers", []):
                self._keep(answered)
        # Each call's best passage comes before any call's second best, in case not all fit.
        self.offer(
            passage
            for rank in zip_longest(*found)
            for passage in rank
            if passage and passage["id"] not in besides
        )

    def _whole(self, answer: Any) -> Any:
        text = self._desk.sandbox.written.get(answer["reference"]) if is_reference(answer) else None
        return json.loads(text) if text else answer

    def _keep(self, answered: Mapping[str, Any]) -> None:
        if result := answered["result"]:
            shown = {"columns": result["columns"], "rows": result["rows"][:ROWS_SHOWN]}
            more = {"more_rows": True} if result["truncated"] or len(result["rows"]) > ROWS_SHOWN else {}
            self._results.append(
                {"result": f"q{len(self._results) + 1}", "sql": answered["query"], **shown, **more}
            )
        else:
            self._errors.append(f"{answered['query']} failed: {answered['error']}")

    def _keep_script(self, run: Mapping[str, Any]) -> None:
        shown = {name: run[name] for name in ("script", "columns", "printed", "error") if run[name]}
        shown |= {"rows": run["rows"][:ROWS_SHOWN], "files_written": list(run["written"])}
        if run["truncated"] or len(run["rows"]) > ROWS_SHOWN:
            shown["more_rows"] = True
        if run["citable"]:
            self._results.append({"result": f"q{len(self._results) + 1}", **shown})
        else:
            self._answers.append({"tool": "run_script", "answer": shown})

    def _claim(self, statement: Statement) -> DraftClaim:
        queries = {result["result"]: result.get("script") or result["sql"] for result in self._results}
        return DraftClaim(query=queries.get(statement.result), **statement.model_dump(exclude={"result"}))

    @cached_property
    def _files(self) -> list[str]:
        try:
            return open_files(self._desk.sandbox.access(READ_FILE.name))
        except Denied:
            return []

    def _tools(self) -> list[dict[str, Any]]:
        referred = any(is_reference(each["answer"]) for each in self._answers)
        hidden = (*UNOFFERED, "" if referred else READ_OUTPUT.name, "" if self._files else READ_FILE.name)
        sandbox = self._desk.sandbox
        tools = filter(None, (find_tool(name) for name in sandbox.tools() if name not in hidden))
        return [
            {
                "tool": tool.name,
                "does": tool.description,
                "arguments": {name: _untitled(schema) for name, schema in tool.properties.items()},
                **({"limits": limits} if (limits := sandbox.limits(tool.name)) else {}),
            }
            for tool in tools
        ]


def _untitled(schema: object) -> object:
    """A generated title only repeats the argument's name."""
    return (
        {key: value for key, value in schema.items() if key != "title"}
        if isinstance(schema, dict)
        else schema
    )
