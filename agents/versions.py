"""The versions of the agent protocol that this release speaks, and conversion to and from them.

A release keeps the version before its own, so that old and new processes can share a cluster.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from agents.protocol import PROTOCOL_VERSION, Assignment, Outcome

Wire = dict[str, Any]
Exchanged = TypeVar("Exchanged", Assignment, Outcome)


@dataclass(frozen=True)
class Codec:
    """Between this release's own shape of an assignment or an outcome, and one version's."""

    write: Callable[[Wire], Wire] = dict
    read: Callable[[Wire], Wire] = dict


CODECS: dict[int, Codec] = {PROTOCOL_VERSION: Codec()}


def spoken() -> tuple[int, int]:
    """The oldest and the newest version. There are no gaps between them."""
    return min(CODECS), max(CODECS)


def common_version(one: tuple[int, int], other: tuple[int, int]) -> int | None:
    newest = min(one[1], other[1])
    return newest if newest >= max(one[0], other[0]) else None


def encode(message: Assignment | Outcome, version: int) -> Wire:
    return CODECS[version].write(message.model_dump()) | {"version": version}


def decode(wire: Wire, kind: type[Exchanged]) -> Exchanged:
    return kind.model_validate(CODECS[wire["version"]].read(wire) | {"version": PROTOCOL_VERSION})
