"""Make outside text fit for both databases."""

import re

_SURROGATE = re.compile("[\ud800-\udfff]")


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and a lone surrogate has no UTF-8 form."""
    return _SURROGATE.sub("\ufffd", text.replace("\0", ""))
