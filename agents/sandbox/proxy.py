"""Check each tool call against the attempt's token and the tenant's grants, then run it as a stored step."""

import json
import time
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property, partial
from typing import Any

from pydantic import JsonValue

from agents.failures import Denied, Looping
from agents.journal import AttemptJournal, Call, Result
from agents.protocol import Assignment, Message
from agents.sandbox.checks import check_bounds, read_arguments, refusal_text, within_reach
from agents.sandbox.grants import bounds_in, stored_grants
from agents.sandbox.rates import count_call
from agents.sandbox.tokens import Grant, check_expiry, open_token
from agents.tools import find_tool
from agents.tools.outputs import set_aside
from agents.tools.tool import Access, Tool
from tenants import sql
from tenants.scope import current_tenant_id

SAME_CALLS = 2
LOOP_SECONDS = 300
UNKNOWN_TOOL = "?"


class Sandbox:
    def __init__(self, assignment: Assignment, journal: AttemptJournal) -> None:
        self._assignment = assignment
        self._journal = journal
        self._made: dict[str, list[float]] = defaultdict(list)  # by fingerprint, when
        self._answered: set[str] = set()
        self._reaches: dict[object, Grant] = {}  # by what narrows it; a document never changes collection
        self.written: dict[str, str] = {}

    def tools(self) -> list[str]:
        """The names of those that are granted at this moment."""
        rows = list(stored_grants(self._token.role))
        return [name for name in self._token.tools if bounds_in(rows, name) is not None]

    def limits(self, name: str) -> dict[str, object]:
        """What a model should know of a tool's limits, so as to keep within them."""
        return self._token.bounds_of(name).model_dump(
            mode="json", exclude={"collections", "rates"}, exclude_defaults=True
        )

    def fitted(self, name: str, arguments: Mapping[str, object]) -> Mapping[str, object]:
        """For a role's own searches, which no model is there to correct: as many hits as the grant allows."""
        span, top = self._token.bounds_of(name).ranges.get("top"), arguments.get("top")
        return {**arguments, "top": span.nearest(top)} if span and isinstance(top, int) else arguments

    def access(self, name: str) -> Access:
        """What a call to that tool would be given at this moment. Raises `Denied`, and records nothing."""
        grant = self._token
        check_expiry(grant)
        with sql.batch():
            rows = stored_grants(grant.role)
            standing = self._journal.standing()
        bound_to = (grant.tenant_id, grant.node_id, grant.attempt_id, grant.fence)
        if bound_to != (current_tenant_id(), standing.node_id, standing.attempt_id, standing.fence):
            raise Denied("The token was issued for another attempt.", check="token")
        if name not in grant.tools:
            raise Denied(f"It is not granted. Granted: {', '.join(self.tools()) or 'none'}.", check="tool")
        if (live := bounds_in(rows, name)) is None:
            raise Denied("Its grant has been revoked.", check="tool")
        bounds = grant.bounds_of(name) & live
        closed = frozenset((*grant.closed, *standing.closed))
        if (narrowing := (bounds.collections, closed)) not in self._reaches:
            self._reaches[narrowing] = within_reach(grant, bounds, closed)
        return Access(
            self._reaches[narrowing],
            self.written,
            self._journal.check,
            bounds=bounds,
            task_sources=grant.sources,
            refuse=partial(self._refuse, name),
        )

    def admit(self, name: str, arguments: Mapping[str, object]) -> tuple[Tool[Any, Any], Message, Access]:
        """The first two checks: the tool, and its arguments."""
        access = self.access(name)
        if not (tool := find_tool(name)):
            raise Denied("It no longer exists.", check="tool")
        args = read_arguments(tool, arguments, access.grant)
        check_bounds(tool, args, access.grant, access.bounds)
        return tool, args, access

    def call(self, name: str, arguments: Mapping[str, object], *, whole: bool = False) -> JsonValue:
        """A large answer comes back as a reference, unless the role's own code asks for it `whole`."""
        try:
            # These checks come before the journal, so a replayed step passes them too.
            answer = self._step(*self.admit(name, self.fitted(name, arguments) if whole else arguments))
        except Denied as denial:
            raise Denied(self._refuse(name, denial), check=denial.check) from None
        return answer if whole else set_aside(answer, folder=self._token.folder, written=self.written)

    @cached_property
    def _token(self) -> Grant:
        return open_token(self._assignment.token)

    def _step(self, tool: Tool[Any, Any], args: Message, access: Access) -> JsonValue:
        given = args.model_dump(mode="json")
        inputs = [given, access.grant.model_dump(mode="json", include={"sources", "policies", "drafts"})]
        # A result that was made under wider limits is not replayed under narrower ones.
        if limits := access.bounds.model_dump(mode="json", exclude={"rates"}, exclude_defaults=True):
            inputs.append(limits)
        call = Call(
            kind="tool",
            name=tool.name,
            summary=tool.summary(args),
            inputs=[*inputs, *tool.depends_on(args, access)],
            replay=tool.replay,
            timeout=tool.timeout,
            effect=tool.effect,
            arguments=given,
        )
        fingerprint = json.dumps([tool.name, given], sort_keys=True)
        # An earlier attempt's step is replayed for free, once. Asking for it again is this attempt's doing.
        repeated = fingerprint in self._answered
        if repeated:
            self._count_repeat(tool.name, fingerprint)

        def run() -> Result:
            count_call(access.grant, tool.name, access.bounds.rates)
            if not repeated:
                self._count_repeat(tool.name, fingerprint)
            return Result(tool.run(args, access).model_dump(mode="json"))

        answer = self._journal.step(call, run)
        self._answered.add(fingerprint)
        self.written.update(tool.files(args, answer, access))
        return answer

    def _count_repeat(self, name: str, fingerprint: str) -> None:
        now = time.monotonic()
        recent = [at for at in self._made[fingerprint] if now - at < LOOP_SECONDS]
        if len(recent) >= SAME_CALLS:
            problem = f"The agent made the same {name} call {SAME_CALLS + 1} times."
            self._refuse(name, Denied(problem, check="loop"))
            raise Looping(problem)
        self._made[fingerprint] = [*recent, now]

    def _refuse(self, name: str, denial: Denied) -> str:
        # A made-up name is the agent's own words, which only the reason may hold.
        tool, reason = (name, str(denial)) if find_tool(name) else (UNKNOWN_TOOL, f"{name[:100]}: {denial}")
        self._journal.refused(tool=tool, check=denial.check, reason=reason)
        return refusal_text(name, denial)
