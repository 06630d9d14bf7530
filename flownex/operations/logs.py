"""The log of a server or worker: text or JSON lines, with the ids of the tenant, task and node."""

import json
import logging
import re
from datetime import UTC, datetime

from django.conf import settings

from graphs.workers.log_context import current_ids

_PACKAGES = ("flownex", "graphs", "agents", "knowledge", "agfs", "tenants", "audit")
_LINK = re.compile(r"(/(?:setup|join|welcome)/)\S+")


class TextLines(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        ids = "".join(f" {name}={value}" for name, value in current_ids().items())
        return f"{self.formatTime(record)} {record.levelname} {record.name}{ids}: {record.message}"


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            **current_ids(),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line)


class FewRepeats(logging.Filter):
    """A warning that comes again word for word is logged once a minute. An outage gives several a second."""

    def __init__(self) -> None:
        super().__init__()
        self._minute = 0
        self._seen: set[tuple[str, ...]] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno != logging.WARNING:
            return True
        if (minute := int(record.created // 60)) != self._minute:
            self._minute, self._seen = minute, set()
        warning = (record.getMessage(), *current_ids().values())
        new = warning not in self._seen
        self._seen.add(warning)
        return new


def hide_links(record: logging.LogRecord) -> bool:
    """Django names a failed request by its path, and the path of a one-time link is a credential."""
    if record.name.startswith("django."):
        record.msg, record.args = _LINK.sub(r"\1…", record.getMessage()), None
    return True


_FORMATS = {"text": TextLines, "json": JsonLines}


def service_handler() -> logging.Handler:
    """It also sets the level, for FlowNex's own packages only: libraries log addresses and queries."""
    for package in _PACKAGES:
        logging.getLogger(package).setLevel(settings.FLOWNEX_LOG_LEVEL.upper())
    handler = logging.StreamHandler()
    handler.setFormatter(_FORMATS[settings.FLOWNEX_LOG_FORMAT]())
    handler.addFilter(hide_links)
    handler.addFilter(FewRepeats())
    return handler
