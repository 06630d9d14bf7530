"""What a tool is."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from uuid import UUID

from pydantic import ConfigDict, JsonValue

from agents.failures import Denied
from agents.journal import Effect
from agents.protocol import Message
from agents.sandbox.bounds import UNBOUNDED, Bounds, Kind
from agents.sandbox.tokens import Grant
from knowledge.models import Table
from knowledge.tables.sql import catalog

Arguments = TypeVar("Arguments", bound=Message)
Answer = TypeVar("Answer", bound=Message)


class OpenArguments(Message):
    """Those of a tool that has a JSON schema instead of a class. Its `permit` validates them."""

    model_config = ConfigDict(extra="allow")


@dataclass(frozen=True)
class Access:
    """All that a running tool has: the grant, the attempt's unsaved files, and the signal to stop."""

    grant: Grant  # with only the documents that this call may read
    written: dict[str, str]
    check: Callable[[], None]
    bounds: Bounds = UNBOUNDED  # for what shows only while it runs, such as a redirect
    task_sources: tuple[UUID, ...] = ()
    refuse: Callable[[Denied], str] = str  # records that a part of the call is refused, and words it

    @property
    def limited(self) -> bool:
        return self.bounds.tables is not None or len(self.grant.sources) < len(self.task_sources)

    def tables(self) -> dict[str, Table]:
        """Those that it may read, under the names that they have among all of the task's."""
        readable = set(self.grant.sources)
        return {
            name: table
            for name, table in catalog(self.task_sources or self.grant.sources).items()
            if table.version_id in readable and self.bounds.allows_table(name)
        }


@dataclass(frozen=True, kw_only=True)
class Tool(Generic[Arguments, Answer]):
    name: str
    description: str  # for models
    purpose: str = ""  # for admins, of a tool that a tenant added
    arguments: type[Arguments]
    answer: type[Answer]
    run: Callable[[Arguments, Access], Answer]
    summary: Callable[[Arguments], str]  # for the log
    permit: Callable[[Arguments, Grant], None] = lambda arguments, grant: None  # raises `Denied`
    replay: bool = True
    effect: Effect = "none"
    timeout: float = 60  # seconds
    limited_by: tuple[Kind, ...] = ()  # beside ranges, choices and rates, which any tool takes
    paths: Callable[[Arguments, Grant], Iterable[str]] = lambda arguments, grant: ()  # held to the folders
    urls: Callable[[Arguments], Iterable[str]] = lambda arguments: ()  # held to the domains
    bounds: Bounds = UNBOUNDED  # until the tenant sets its own
    schema: Mapping[str, Any] | None = None  # with `OpenArguments`
    # What else its result depends on, and the files that a result, stored or new, leaves behind.
    depends_on: Callable[[Arguments, Access], Iterable[JsonValue]] = lambda arguments, access: ()
    files: Callable[[Arguments, Any, Access], Mapping[str, str]] = lambda arguments, answer, access: {}

    @property
    def properties(self) -> Mapping[str, Any]:
        """The JSON schema of each argument."""
        schema = self.arguments.model_json_schema() if self.schema is None else self.schema
        return dict(schema.get("properties", {}))
