"""Check each tool call against the attempt's token, then run it as a stored step."""

from collections import Counter
from collections.abc import Mapping

from pydantic import JsonValue, ValidationError

from agents.failures import Denied, Looping
from agents.journal import Call, Journal, Result
from agents.llm.replies import explain
from agents.protocol import Assignment, Message
from agents.sandbox.tokens import Grant, open_token
from agents.tools import TOOLS
from agents.tools.tool import Access
from audit.log import Entry
from tenants.scope import current_tenant_id

SAME_CALLS = 2


class Sandbox:
    def __init__(self, assignment: Assignment, journal: Journal) -> None:
        self._assignment = assignment
        self._journal = journal
        self._calls: Counter[tuple[str, Message]] = Counter()
        self.written: dict[str, str] = {}

    def tools(self) -> list[str]:
        return [name for name in self._grant().tools if name in TOOLS]

    def call(self, name: str, arguments: Mapping[str, object]) -> JsonValue:
        # The checks come before the journal, so a replayed step passes them too.
        try:
            grant, args = self._admit(name, arguments)
        except Denied as denial:
            self._journal.emit(Entry(type="tool_denied", summary=str(denial), data={"tool": name[:100]}))
            raise
        self._calls[name, args] += 1
        if self._calls[name, args] > SAME_CALLS:
            raise Looping(f"The agent made the same {name} call {SAME_CALLS + 1} times.")
        tool, access = TOOLS[name], Access(grant, self.written, self._journal.check)
        call = Call(
            kind="tool",
            name=name,
            summary=tool.summary(args),
            inputs=[
                args.model_dump(mode="json"),
                grant.model_dump(mode="json", include={"sources", "policies", "drafts"}),
            ],
            replay=tool.replay,
            timeout=tool.timeout,
        )
        return self._journal.step(call, lambda: Result(tool.run(args, access).model_dump(mode="json")))

    def _grant(self) -> Grant:
        grant = open_token(self._assignment.token)
        holder = (current_tenant_id(), self._assignment.node_id, self._assignment.id)
        if (grant.tenant_id, grant.node_id, grant.attempt_id) != holder:
            raise Denied("The token was issued for another attempt.")
        return grant

    def _admit(self, name: str, arguments: Mapping[str, object]) -> tuple[Grant, Message]:
        grant = self._grant()
        if name not in TOOLS or name not in grant.tools:
            raise Denied(f"The tool {name[:100]!r} is not granted. Granted: {', '.join(grant.tools)}.")
        try:
            args = TOOLS[name].arguments.model_validate(arguments)
        except ValidationError as error:
            raise Denied(f"The arguments for {name} are wrong: {explain(error)}") from None
        TOOLS[name].permit(args, grant)
        return grant, args
