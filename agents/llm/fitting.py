"""Count a request's tokens without the model's tokenizer, and cut a prompt's parts down to their room."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from agents.llm.completion import Request
from agents.protocol import Message

CUT = "[…]"
# Ever tighter bounds on a text's characters and a list's items.
BOUNDS = [(int(16_000 * 0.75**n), max(int(600 * 0.75**n), 1)) for n in range(23)]
# They cost tokens, and Azure refuses some. Validation enforces the limits.
_UNSENT = {"title", "description", "default", "pattern", "format", "minimum", "maximum"}
_UNSENT |= {"minItems", "maxItems", "minLength", "maxLength"}


def estimate_tokens(text: str) -> int:
    """On the high side: three bytes are one Chinese character, or under one English token. A digit is one."""
    data = text.encode()
    others = len(data.translate(None, b"0123456789"))
    return others // 3 + len(data) - others + 1


def tokens_in(value: object) -> int:
    return estimate_tokens(as_json(value))


def size_of(request: Request) -> int:
    """All but the reply."""
    return sum(estimate_tokens(each["content"]) + 8 for each in request.messages) + tokens_in(
        request.reply_schema
    )


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def fit(fields: Mapping[str, object], tokens: int) -> dict[str, object]:
    """Shorten the largest field, again and again, until all fit or none can be shorter."""
    fitted = dict(fields)
    sizes = {name: tokens_in({name: value}) for name, value in fitted.items()}
    bounds = {name: iter(BOUNDS) for name in fitted}
    while bounds and sum(sizes.values()) > tokens:
        name = max(bounds, key=sizes.__getitem__)
        if bound := next(bounds[name], None):
            fitted[name] = _bounded(fields[name], *bound)
            sizes[name] = tokens_in({name: fitted[name]})
        else:
            del bounds[name]
    return fitted


@cache
def schema_of(reply: type[Message]) -> dict[str, Any]:
    return dict(_plain(reply.model_json_schema()))


def _bounded(value: object, characters: int, items: int) -> object:
    if isinstance(value, str) and len(value) > characters:
        # Half of a figure would be another figure.
        return value[:characters].rstrip("0123456789.,") + CUT
    if isinstance(value, list | tuple):
        return [*(_bounded(item, characters, items) for item in value[:items]), *[CUT][: len(value) > items]]
    if isinstance(value, Mapping):
        return {name: _bounded(item, characters, items) for name, item in value.items()}
    return value


def _plain(schema: Any, *, names: bool = False) -> Any:
    if isinstance(schema, list):
        return [_plain(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _plain(value, names=not names and key in ("properties", "$defs"))
        for key, value in schema.items()
        if names or key not in _UNSENT
    }
