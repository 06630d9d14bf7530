"""Make outside text fit for both databases."""

import re

_SURROGATE = re.compile("[\ud800-\udfff]")


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and a lone surrogate has no UTF-8 form."""
    return _SURROGATE.sub("\ufffd", text.replace("\0", ""))


def typed_line(text: str) -> str:
    """What a person typed, on one line."""
    return " ".join(storable(text).split())


def typed_text(text: str) -> str:
    """What a person typed, with a browser's line ends made plain."""
    return storable(text).replace("\r\n", "\n").strip()
