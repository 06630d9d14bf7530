"""Run a function in a fresh interpreter that can be killed, so that it cannot take the server with it."""

import atexit
import contextlib
import gc
import json
import os
import pkgutil
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from typing import NoReturn, TypeVar, get_type_hints

from pydantic import BaseModel

from tenants.refusal import Refusal

Request = TypeVar("Request", bound=BaseModel)
Reply = TypeVar("Reply", bound=BaseModel)

_IDLE_SECONDS = 10  # on a busy machine, a shorter wait has every call start a process
_CHECK_SECONDS = 0.25
_INHERITED = ("LANG", "LC_ALL", "LC_CTYPE", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR")
# The last words of Python, DuckDB, C++, Rust and the C library when an allocation fails.
_NO_MEMORY = ("memoryerror", "outofmemory", "bad_alloc", "memory allocation", "allocate memory")


class ChildFailed(Exception):
    """The child gave no answer."""


class ChildTimedOut(ChildFailed):
    """The child ran past its time limit, and was killed."""


class ChildOutOfMemory(ChildFailed):
    """The child asked for more memory than its cap."""


class ChildCrashed(ChildFailed):
    """The child raised or died. The message is the end of its error output, for logs and not for people."""


def run_in_child(
    function: Callable[[Request], Reply],
    request: Request,
    *,
    seconds: float,
    memory_mb: int,
    refusal: type[Refusal] = Refusal,
    reuse: bool = False,
    check: Callable[[], None] = lambda: None,
) -> Reply:
    """Return `function(request)`, worked out in a process that has none of this one's secrets.

    The function stands at the top of a module that imports without Django, and is annotated with its two
    pydantic models. A `Refusal` that it raises is raised here as `refusal`. Memory is capped on Linux.
    With `reuse`, the process waits a moment for another such call, which then skips the start-up.
    `check` is called now and then during the wait; if it raises, the process is killed.
    """
    child = (reuse and _take_idle(memory_mb)) or _Child(memory_mb)
    try:
        outcome, body = child.call(f"{function.__module__}:{function.__name__}", request, seconds, check)
    except BaseException:
        child.stop()
        raise
    if reuse:
        _keep_idle(child)
    else:
        child.stop()
    if outcome == b"refused":
        raise refusal(json.loads(body))
    reply: type[Reply] = get_type_hints(function)["return"]
    return reply.model_validate_json(body)


class _Child:
    """The parent's end: one line of JSON goes in for each call, and one line comes back."""

    def __init__(self, memory_mb: int) -> None:
        self.memory_mb = memory_mb
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed by stop)
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve({memory_mb})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            # OpenBLAS reserves a buffer for each core, which would count against the cap.
            env=environment | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # so that what it starts can be killed with it
        )

    def call(
        self, function: str, request: BaseModel, seconds: float, check: Callable[[], None]
    ) -> tuple[bytes, bytes]:
        deadline = time.monotonic() + seconds
        message = json.dumps([function, request.model_dump_json(), seconds]).encode()
        lines: list[bytes] = []
        # Only a thread can wait on a pipe with a time limit on every system. It ends when the child does.
        exchange = threading.Thread(target=lambda: lines.append(self._exchange(message)), daemon=True)
        exchange.start()
        exchange.join(_CHECK_SECONDS)
        while exchange.is_alive():
            check()
            if time.monotonic() > deadline:
                raise ChildTimedOut(f"no answer within {seconds:g} s")
            exchange.join(_CHECK_SECONDS)
        if not lines[0].endswith(b"\n"):
            raise self._cause_of_death()
        outcome, _, body = lines[0].partition(b" ")
        return outcome, body

    def _exchange(self, message: bytes) -> bytes:
        assert self._process.stdin and self._process.stdout
        with contextlib.suppress(OSError, ValueError):  # the child has died, or has been stopped
            self._process.stdin.write(message + b"\n")
            self._process.stdin.flush()
            return self._process.stdout.readline()
        return b""

    def _cause_of_death(self) -> ChildFailed:
        status = self._process.wait()
        self._errors.seek(max(0, self._errors.seek(0, os.SEEK_END) - 2_000))
        last_words = self._errors.read().decode(errors="replace").strip()
        if any(sign in last_words.lower() for sign in _NO_MEMORY):
            return ChildOutOfMemory(f"more than {self.memory_mb} MB needed")
        return ChildCrashed(last_words or f"exit status {status}")

    def stop(self) -> None:
        if self._process.returncode is None:
            with contextlib.suppress(OSError):  # it has just died
                _kill_family(self._process.pid)
        with contextlib.suppress(OSError), self._errors, self._process:
            pass  # leaving the block closes the pipes and collects the process


def _kill_family(child: int) -> None:
    if sys.platform == "win32":
        os.kill(child, signal.SIGTERM)
    else:
        os.killpg(child, signal.SIGKILL)


_idle: dict[_Child, threading.Timer] = {}
_idle_lock = threading.Lock()


def _keep_idle(child: _Child) -> None:
    timer = threading.Timer(_IDLE_SECONDS, _retire, [child])
    timer.daemon = True
    with _idle_lock:
        _idle[child] = timer
    timer.start()


def _take_idle(memory_mb: int) -> _Child | None:
    with _idle_lock:
        child = next((child for child in _idle if child.memory_mb == memory_mb), None)
        if child:
            _idle.pop(child).cancel()
        return child


def _retire(child: _Child) -> None:
    with _idle_lock:
        if _idle.pop(child, None):
            child.stop()


@atexit.register
def _retire_all() -> None:
    for child in list(_idle):
        _retire(child)


def serve(memory_mb: int) -> NoReturn:
    """The child's end: answer calls until one fails or the parent goes."""
    if sys.platform == "linux":
        import resource

        # Unlike RLIMIT_AS, this leaves out libraries and address space that is only reserved.
        resource.setrlimit(resource.RLIMIT_DATA, (memory_mb << 20, memory_mb << 20))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    gc.set_threshold(100_000)  # a large file makes millions of objects, and hardly any cycles
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not pass for a reply
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[calls], daemon=True).start()
    try:
        while True:
            replies.write(_answer(*json.loads(calls.get())).encode())
            replies.write(b"\n")
            replies.flush()
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(1)


def _listen(calls: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes when the parent dies, however it dies."""
    try:
        for line in sys.stdin.buffer:
            calls.put(line)
    finally:
        _kill_family(os.getpid())


def _answer(name: str, request: str, seconds: float) -> str:
    if sys.platform != "win32":
        # Native code that holds the interpreter's lock starves _listen; the alarm needs no lock.
        signal.alarm(int(seconds) + _IDLE_SECONDS + 3)
    function = pkgutil.resolve_name(name)
    model = next(iter(get_type_hints(function).values()))
    try:
        return f"returned {function(model.model_validate_json(request)).model_dump_json()}"
    except Refusal as refusal:
        return f"refused {json.dumps(str(refusal))}"
