"""Where a graph's nodes and edges stand: stages run left to right, and a wide stage grows downwards."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import fmean

from graphs.models import TaskNode

MOST_FULL = 9  # a stage of more nodes gives each a single line, so that twice as many are in sight
_ACROSS, _MARGIN = 40, 4
_LANE = 8  # the height that an edge takes in a stage that it only passes through
_FIRST_SCREEN = 560  # short stages are centred within this, so that a tall graph's ends stay in sight

# A node's key and its own stage; or its key and an earlier stage, for the lane that its long edges share.
Slot = tuple[str, int]


@dataclass(frozen=True)
class Shape:
    width: int
    height: int
    gap: int


FULL, LOW = Shape(184, 74, 12), Shape(320, 30, 5)


@dataclass(frozen=True)
class Box:
    node: TaskNode
    x: int
    y: int
    shape: Shape


@dataclass(frozen=True)
class Line:
    source: TaskNode
    target: TaskNode
    path: str


@dataclass(frozen=True)
class Drawing:
    width: int
    height: int
    boxes: list[Box]
    lines: list[Line]


def draw(nodes: Sequence[TaskNode], edges: Sequence[tuple[str, str]]) -> Drawing:
    """`nodes` are in order of position, and `edges` are pairs of keys."""
    by_key = {node.key: node for node in nodes}
    parents = _direct_parents(list(by_key), edges)
    stage: dict[str, int] = {}
    for key in by_key:
        stage[key] = max((stage[parent] + 1 for parent in parents[key]), default=0)
    routes = [
        [(parent, stage[parent]), *((key, step) for step in range(stage[parent] + 1, stage[key] + 1))]
        for key in by_key
        for parent in parents[key]
    ]
    shapes = [LOW if count > MOST_FULL else FULL for _step, count in sorted(Counter(stage.values()).items())]
    lefts = list(accumulate((shape.width + _ACROSS for shape in shapes), initial=_MARGIN))
    middles = _place(stage, routes, shapes)
    boxes = [
        Box(by_key[key], lefts[step], middles[key, step] - shapes[step].height // 2, shapes[step])
        for key, step in stage.items()
    ]
    return Drawing(
        width=max((box.x + box.shape.width for box in boxes), default=0) + _MARGIN,
        height=max(middles.values(), default=0) + FULL.height // 2 + _MARGIN,
        boxes=boxes,
        lines=[
            Line(by_key[route[0][0]], by_key[route[-1][0]], _path(route, lefts, middles)) for route in routes
        ],
    )


def _direct_parents(keys: list[str], edges: Sequence[tuple[str, str]]) -> dict[str, list[str]]:
    """Without the edges that a longer path already implies: they would only add clutter."""
    given = defaultdict(set)
    for source, target in edges:
        given[target].add(source)
    ancestors: dict[str, set[str]] = {}
    direct = {}
    for key in keys:
        # The edges were read after the nodes, so they may name a node that is newer.
        known = given[key] & ancestors.keys()
        implied = set().union(*(ancestors[parent] for parent in known))
        ancestors[key], direct[key] = implied | known, sorted(known - implied)
    return direct


def _place(stage: dict[str, int], routes: list[list[Slot]], shapes: list[Shape]) -> dict[Slot, int]:
    """The height of each slot's middle. A stage is ordered by where its edges come from."""
    feeders: dict[Slot, set[Slot]] = {slot: set() for slot in stage.items()}
    for route in routes:
        for before, slot in pairwise(route):
            feeders.setdefault(slot, set()).add(before)
    columns = defaultdict(list)
    for slot in feeders:
        columns[slot[1]].append(slot)
    size = {(key, step): shapes[step].height if stage[key] == step else _LANE for key, step in feeders}
    extent = {step: sum(size[slot] + shapes[step].gap for slot in slots) for step, slots in columns.items()}
    frame = min(max(extent.values(), default=0), _FIRST_SCREEN)

    middles: dict[Slot, int] = {}
    for step, slots in sorted(columns.items()):
        top = _MARGIN + max(0, frame - extent[step]) // 2
        for slot in sorted(
            slots, key=lambda slot: fmean([middles[feeder] for feeder in feeders[slot]] or [0])
        ):
            middles[slot] = top + size[slot] // 2
            top += size[slot] + shapes[step].gap
    return middles


def _path(route: list[Slot], lefts: list[int], middles: dict[Slot, int]) -> str:
    parts = []
    for before, slot in pairwise(route):
        end, start_y, end_y = lefts[slot[1]], middles[before], middles[slot]
        bend = end - _ACROSS // 2
        parts.append(f"{end - _ACROSS} {start_y}C{bend} {start_y} {bend} {end_y} {end} {end_y}")
    return "M" + "L".join(parts)
