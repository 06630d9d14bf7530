"""Check that dependencies form a DAG, and walk one."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)


def dag_problems(depends_on: Mapping[str, Sequence[str]], *, most_nodes: int) -> list[str]:
    if len(depends_on) > most_nodes:
        return [f"The graph has {len(depends_on)} nodes, and the limit is {most_nodes} (FLOWNEX_MAX_NODES)."]
    problems = [
        f"{key!r} depends on {other!r}, which does not exist."
        for key, others in depends_on.items()
        for other in others
        if other not in depends_on
    ]
    if cycle := cycle_in(depends_on):
        problems.append(f"The dependencies form a cycle: {' -> '.join(cycle)}.")
    return problems


def cycle_in(depends_on: Mapping[str, Sequence[str]]) -> list[str]:
    """The keys along one cycle, back to the first of them. Empty for a DAG."""
    try:
        TopologicalSorter(depends_on).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []


def in_order(depends_on: Mapping[str, Sequence[str]]) -> list[str]:
    """Layer by layer, each layer in the mapping's own order."""
    place = {key: number for number, key in enumerate(depends_on)}
    sorter, ordered = TopologicalSorter(depends_on), []
    sorter.prepare()
    while layer := sorted(sorter.get_ready(), key=place.__getitem__):
        ordered += layer
        sorter.done(*layer)
    return ordered


def reachable(start: Key, arrows: Iterable[tuple[Key, Key]]) -> set[Key]:
    """Everything that the arrows lead to from `start`."""
    return reachable_from([start], arrows)


def reachable_from(starts: Iterable[Key], arrows: Iterable[tuple[Key, Key]]) -> set[Key]:
    """A start is among them only if an arrow leads to it."""
    onward = defaultdict(list)
    for tail, head in arrows:
        onward[tail].append(head)
    found: set[Key] = set()
    frontier = list(starts)
    while frontier:
        fresh = set(onward[frontier.pop()]) - found
        found |= fresh
        frontier += fresh
    return found
