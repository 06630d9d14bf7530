"""The language in which a grant limits a tool's arguments and rate. What it leaves out is unlimited."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import AfterValidator, ConfigDict, Field, FiniteFloat, StringConstraints

from agents.failures import Denied
from agents.protocol import Message
from agents.sandbox.domains import clean_domain, host_of, within_domain
from agfs.paths import clean_path

OWN, INPUTS = "own", "inputs"  # a node's folder, and those that it was handed
ROOTS = (OWN, INPUTS, "shared", "project")
UPLOADS = "uploads"  # among collections: the files given with the task
LONGEST_WINDOW = 31 * 24 * 3600

Kind = Literal["folders", "domains", "collections", "tables"]
Names = tuple[str, ...] | None


def _clean_folder(folder: str) -> str:
    folder = clean_path(folder.strip().strip("/"))
    if folder.partition("/")[0] not in ROOTS:
        raise ValueError(f"A folder starts with one of {', '.join(ROOTS)}, and {folder!r} does not.")
    return folder


Folder = Annotated[str, AfterValidator(_clean_folder)]
Domain = Annotated[str, AfterValidator(clean_domain)]
CollectionId = Annotated[str, AfterValidator(lambda text: text if text == UPLOADS else str(UUID(text)))]
TableName = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, min_length=1)]


class Clause(Message):
    model_config = ConfigDict(extra="forbid")  # a misspelt limit must not pass for no limit


class Range(Clause):
    min: FiniteFloat | None = None
    max: FiniteFloat | None = None

    def holds(self, value: object) -> bool:
        return (
            isinstance(value, int | float)
            and not isinstance(value, bool)
            and (self.min is None or value >= self.min)
            and (self.max is None or value <= self.max)
        )

    def nearest(self, whole: int) -> int:
        raised = whole if self.min is None else max(whole, math.ceil(self.min))
        return raised if self.max is None else min(raised, math.floor(self.max))

    def __and__(self, other: Self) -> "Range":
        lows, highs = ({self.min, other.min}, {self.max, other.max})
        return Range(
            min=max((low for low in lows if low is not None), default=None),
            max=min((high for high in highs if high is not None), default=None),
        )

    def __str__(self) -> str:
        ends = (("at least", self.min), ("at most", self.max))
        return " and ".join(f"{words} {end:.15g}" for words, end in ends if end is not None) or "any size"


class Rate(Clause):
    """At most `calls` in any span of `seconds`, by one role with one tool."""

    calls: int = Field(ge=1, le=1_000_000)
    seconds: int = Field(default=60, ge=1, le=LONGEST_WINDOW)
    per: Literal["tenant", "task", "node"] = "tenant"


class Bounds(Clause):
    """`a & b` allows just what both allow. An empty list allows nothing."""

    folders: tuple[Folder, ...] | None = None  # each with all below it
    domains: tuple[Domain, ...] | None = None  # each with its subdomains
    blocked_domains: tuple[Domain, ...] = ()
    collections: tuple[CollectionId, ...] | None = None
    tables: tuple[TableName, ...] | None = None
    ranges: dict[str, Range] = {}  # by argument
    choices: dict[str, tuple[str, ...]] = {}  # by argument; a value that is not text is written as JSON
    rates: tuple[Rate, ...] = ()

    def __and__(self, other: "Bounds") -> "Bounds":
        if other in (UNBOUNDED, self):
            return self
        if self == UNBOUNDED:
            return other
        ranges, choices = self.ranges | other.ranges, self.choices | other.choices
        ranges |= {name: span & ranges[name] for name, span in self.ranges.items()}
        choices |= {name: _common(each, choices[name]) or () for name, each in self.choices.items()}
        return Bounds.model_construct(
            folders=_common(self.folders, other.folders, _within_folder),
            domains=_common(self.domains, other.domains, within_domain),
            blocked_domains=tuple(sorted({*self.blocked_domains, *other.blocked_domains})),
            collections=_common(self.collections, other.collections),
            tables=_common(self.tables, other.tables),
            ranges=ranges,
            choices=choices,
            rates=tuple(dict.fromkeys((*self.rates, *other.rates))),
        )

    def allows_collection(self, collection: str) -> bool:
        return _among(collection, self.collections)

    def allows_table(self, name: str) -> bool:
        return _among(name.lower(), self.tables)

    def allows_url(self, url: str) -> bool:
        try:
            self.check_url(url)
        except Denied:
            return False
        return True

    def check_url(self, url: str) -> None:
        """Judge the address as it is written. Nothing is looked up."""
        host = host_of(url)
        if _among(host, self.blocked_domains, within_domain):
            raise Denied(f"The domain {host} is blocked.")
        if not _among(host, self.domains, within_domain):
            raise Denied(f"The domain {host} is not allowed. Allowed: {_listed(self.domains)}.")

    def check_place(self, place: str) -> None:
        """`place` is a path as `Grant.place_of` gives it."""
        if not _among(place, self.folders, _within_folder):
            raise Denied(f"{place} is not in an allowed folder. Allowed: {_listed(self.folders)}.")

    def check_values(self, arguments: Mapping[str, object]) -> None:
        """A limited argument must be given, since leaving it out may mean "all". A list is judged by item."""
        for name, span in self.ranges.items():
            if not all(map(span.holds, _items(arguments.get(name)))):
                raise Denied(f"The argument {name} must be a number of {span}.")
        for name, choices in self.choices.items():
            if not all(_as_text(item) in choices for item in _items(arguments.get(name))):
                raise Denied(f"The argument {name} must be one of: {_listed(choices)}.")

    def stated(self) -> dict[str, object]:
        """Only the limits that are set, as JSON."""
        return self.model_dump(mode="json", exclude_defaults=True)


UNBOUNDED = Bounds()


def _within_folder(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")


def _among(name: str, names: Names, within: Callable[[str, str], bool] = str.__eq__) -> bool:
    return names is None or any(within(name, each) for each in names)


def _common(ours: Names, theirs: Names, within: Callable[[str, str], bool] = str.__eq__) -> Names:
    """Two folders, or two domains, either nest or share nothing. So the inner one is what both cover."""
    if ours is None or theirs is None:
        return theirs if ours is None else ours
    both = (name for name in (*ours, *theirs) if _among(name, ours, within) and _among(name, theirs, within))
    return tuple(sorted(set(both)))


def _items(value: object) -> Iterable[object]:
    return value if isinstance(value, list | tuple) and value else [value]


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _listed(names: Names) -> str:
    return ", ".join((names or ("none",))[:20])
