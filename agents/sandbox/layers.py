"""Each party that has a say over an attempt is one layer. The attempt gets what all of them allow."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import and_

from agents.sandbox.bounds import UNBOUNDED, Bounds


@dataclass(frozen=True, kw_only=True)
class Layer:
    name: str  # role, tenant, task, profile, skill or node
    tools: Mapping[str, Bounds] | None = None  # None leaves the choice to the other layers
    without: tuple[str, ...] = ()
    every: Bounds = UNBOUNDED  # holds for each tool

    def bounds_of(self, tool: str) -> Bounds | None:
        """None if this layer does not allow the tool."""
        own = UNBOUNDED if self.tools is None else self.tools.get(tool)
        return None if own is None or tool in self.without else own & self.every


def only(names: Iterable[str] | None) -> dict[str, Bounds] | None:
    return None if names is None else dict.fromkeys(names, UNBOUNDED)


def intersect(layers: Sequence[Layer]) -> dict[str, Bounds]:
    """The first layer names the tools; the others can only take away."""
    allowed = {}
    for tool in layers[0].tools or ():
        each = [bounds for layer in layers if (bounds := layer.bounds_of(tool)) is not None]
        if len(each) == len(layers):
            allowed[tool] = reduce(and_, each)
    return allowed
