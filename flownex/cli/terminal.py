"""How commands speak: results on standard output, and single lines on standard error."""

import io
import json
import logging
import os
import sys
import traceback
import unicodedata

from django.core.exceptions import ImproperlyConfigured
from django.db import OperationalError

from tenants.refusal import Refusal


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def print_json(value: object) -> None:
    # JSON allows these three in a string, but `splitlines` and its like take them for a line's end.
    line = json.dumps(value, ensure_ascii=False)
    print(line.replace("\x85", r"\u0085").replace("\u2028", r"\u2028").replace("\u2029", r"\u2029"))


def tell(message: str) -> None:
    print(one_line(message), file=sys.stderr, flush=True)


def announce(message: str) -> None:
    """A server's or worker's start or stop, which its log shows whatever the level."""
    logger = logging.getLogger("flownex.service")
    logger.setLevel(logging.INFO)
    logger.info(message)


def warn(message: str) -> None:
    tell(f"warning: {message}")


def one_line(text: str) -> str:
    """Without control characters, so that a document or a model cannot steer the terminal."""
    return " ".join("".join(" " if unicodedata.category(sign) == "Cc" else sign for sign in text).split())


def start_log(*, full: bool) -> None:
    from flownex.operations.logs import service_handler

    handler = service_handler() if full or _debugging() else _Warnings()
    logging.basicConfig(handlers=[handler])
    logging.captureWarnings(full)
    handler.addFilter(_worth_logging)


def report_failure(error: BaseException) -> None:
    if _debugging():
        traceback.print_exception(error)
    try:
        sys.stdout.flush()
    except OSError:
        # Python would try again at exit, and complain at length.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    tell(f"flownex: {_cause(error)}")


def _cause(error: BaseException) -> str:
    match error:
        case Refusal() | ImproperlyConfigured():
            return str(error)
        case KeyboardInterrupt():
            return "Interrupted."
        case BrokenPipeError():
            return "The output was closed before the end."
        case OSError(strerror=str(cause)):
            return f"{error.filename}: {cause}." if error.filename else f"{cause}."
        case OperationalError():
            return f"The database failed: {error}"
    return f"Unexpected {type(error).__name__}: {error} (FLOWNEX_DEBUG=1 shows where)"


def _worth_logging(record: logging.LogRecord) -> bool:
    """A visitor's mistake is no fault of ours: a 404 needs no line, and a refused request no traceback."""
    if record.name.startswith("django.security."):
        record.exc_info = None
    return record.name != "django.request" or record.levelno >= logging.ERROR


def _debugging() -> bool:
    return os.environ.get("FLOWNEX_DEBUG") == "1"


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info and record.exc_info[1]
        warn(f"{record.getMessage()} ({error!r})" if error else record.getMessage())
