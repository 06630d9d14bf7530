"""Read an environment variable. An empty one has its default, and a wrong one is named at once."""

import os
from collections.abc import Collection
from zoneinfo import ZoneInfo

from django.core.exceptions import ImproperlyConfigured

_ON, _OFF = ("1", "true", "yes", "on"), ("0", "false", "no", "off")


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def number(name: str, default: int, *, least: int = 1) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < least:
        raise ImproperlyConfigured(f"{name} must be a whole number of {least} or more, not {value!r}.")
    return int(value)


def switch(name: str, *, default: bool = False) -> bool:
    value = text(name, str(default)).lower()
    if value not in _ON + _OFF:
        raise ImproperlyConfigured(f"{name} must be 1 or 0, not {value!r}.")
    return value in _ON


def choice(name: str, default: str, *, among: Collection[str]) -> str:
    value = text(name, default).lower()
    if value not in among:
        raise ImproperlyConfigured(f"{name} must be {' or '.join(among)}, not {value!r}.")
    return value


def zone(name: str) -> ZoneInfo:
    value = text(name, "UTC")
    try:
        return ZoneInfo(value)
    except (KeyError, ValueError, OSError):
        raise ImproperlyConfigured(f"{name} must be a zone such as Asia/Shanghai, not {value!r}.") from None


def listed(name: str) -> list[str]:
    return [item.strip() for item in text(name).split(",") if item.strip()]
