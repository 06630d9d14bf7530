"""Take out of a report the characters that XML forbids and that would command a terminal."""

import re
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

Shape = TypeVar("Shape")
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef\ufeff\ufffe\uffff]")


def printable(shape: Shape) -> Shape:
    """A copy of nested data classes, with a space for each such character in any of their strings."""
    clean: Any = shape
    if isinstance(shape, str):
        clean = _CONTROLS.sub(" ", shape)
    elif isinstance(shape, tuple | list):
        clean = type(shape)(map(printable, shape))
    elif isinstance(shape, dict):
        clean = {key: printable(value) for key, value in shape.items()}
    elif is_dataclass(shape) and not isinstance(shape, type):
        clean = replace(shape, **{each.name: printable(getattr(shape, each.name)) for each in fields(shape)})
    return clean  # type: ignore[no-any-return]
