"""What a node's claims may rest on: only what its tools can reach at this moment.

Anything else could only have been guessed, and a claim that passed would carry its words to later nodes.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from agents.mcp.models import PREFIX
from agents.sandbox.bounds import Bounds
from agents.sandbox.checks import within_reach
from agents.sandbox.grants import bounds_in, stored_grants
from agents.sandbox.tokens import Grant
from graphs.leases import Lease
from graphs.limits.permits import closed_to_creator
from graphs.models import Step
from graphs.research import pages_read
from knowledge.models import Table

_SHOWING_PASSAGES = ("search", "search_each", "read_document")
_COMPUTING = ("sql", "run_script")


@dataclass
class Citable:
    lease: Lease
    grant: Grant

    def quotable(self) -> set[UUID]:
        versions = {version for tool in _SHOWING_PASSAGES for version in self._reach(tool)}
        if "fetch" in self._granted:
            versions.update(pages_read(self.lease.task))
        if any(tool.startswith(PREFIX) for tool in self.grant.tools):
            calls = Step.objects.filter(node=self.lease.node, kind="tool", name__startswith=PREFIX)
            answers = map(json.loads, calls.values_list("result", flat=True))
            versions.update(UUID(answer["version"]) for answer in answers if "version" in (answer or ()))
        return versions

    def computable(self, tables: Mapping[str, Table]) -> dict[str, Table]:
        reaches = {tool: self._reach(tool) for tool in _COMPUTING}
        return {
            name: table
            for name, table in tables.items()
            for tool, reach in reaches.items()
            if table.version_id in reach and self._granted[tool].allows_table(name)
        }

    def _reach(self, tool: str) -> set[UUID]:
        if tool not in self._granted:
            return set()
        return set(within_reach(self.grant, self._granted[tool], self._closed).sources)

    @cached_property
    def _granted(self) -> dict[str, Bounds]:
        grant, rows = self.grant, list(stored_grants(self.grant.role))
        live = {tool: bounds_in(rows, tool) for tool in grant.tools}
        return {tool: grant.bounds_of(tool) & bounds for tool, bounds in live.items() if bounds is not None}

    @cached_property
    def _closed(self) -> set[UUID]:
        return {*self.grant.closed, *closed_to_creator(self.lease.task)}
