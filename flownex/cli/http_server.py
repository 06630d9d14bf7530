"""Daphne, made fit for large uploads. Importing this module installs Twisted's reactor."""

import asyncio
import errno
import json
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from daphne.http_protocol import HTTPFactory, WebRequest
from daphne.server import Server, reactor
from django.conf import settings
from django.http import HttpRequest, parse_cookie
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import gettext as _
from twisted.internet.defer import Deferred
from twisted.internet.error import CannotListenError

from agfs.disk import DiskFull, has_temporary_room
from tenants.refusal import Refusal

STOP_SECONDS = 5
_MB = 1_000_000
_KEPT_IN_MEMORY = 100_000  # by Twisted
_TEMPORARY_COPIES = 3  # of a body: Twisted's, Django's, and the files parsed from it


class HttpServer(Server):  # type: ignore[misc]
    """`run()` serves until SIGTERM or Ctrl-C."""

    def __init__(self, application: object) -> None:
        # Daphne insists on an endpoint, but would only log a failure to open it. `listen` raises instead.
        super().__init__(application, endpoints=["none"], request_buffer_size=_MB, server_name="FlowNex")
        self.endpoints: list[str] = []

    def listen(self, host: str, port: int) -> int:
        """Returns the port, which the system chooses if given 0."""
        try:
            return int(reactor.listenTCP(port, _Factory(self), backlog=512, interface=host).getHost().port)
        except CannotListenError as error:
            cause = error.socketError
            if cause.errno == errno.EADDRINUSE:
                raise Refusal(f"Port {port} is already in use. Choose another with --port.") from error
            raise Refusal(f"Cannot listen on {host}, port {port}: {cause.strerror}.") from error

    def kill_all_applications(self) -> Deferred[Any] | None:
        """Daphne waits only for the first to end, which strands the others' threads, or else for ever."""
        running = (details.get("application_instance") for details in self.connections.values())
        cancelled = [each for each in running if each and each.cancel()]
        if not cancelled:
            return None
        return Deferred.fromFuture(asyncio.ensure_future(asyncio.wait(cancelled, timeout=STOP_SECONDS)))


class _Factory(HTTPFactory):  # type: ignore[misc]
    def buildProtocol(self, address: object) -> Any:
        protocol = super().buildProtocol(address)
        protocol.requestFactory = _Request
        return protocol


class _Request(WebRequest):  # type: ignore[misc]
    """Daphne takes in a whole body before the application hears of it, so the size limit must be here."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        # Twisted would parse every upload too, in memory, while all other requests wait.
        super().__init__(*args, **{**kwargs, "parsePOSTFormSubmission": False})
        self._refused = False

    def gotLength(self, length: int | None) -> None:
        super().gotLength(length)
        self._check_size(length or 0)

    def handleContentChunk(self, data: bytes) -> None:
        self._check_size(self.content.tell() + len(data))
        if not self._refused:
            super().handleContentChunk(data)

    def process(self) -> Any:
        # Hanging up sooner would cost the answer to a client that sends everything before it reads.
        return self.channel.loseConnection() if self._refused else super().process()

    def _check_size(self, size: int) -> None:
        if self._refused:
            return
        if size > settings.FLOWNEX_MAX_UPLOAD_MB * _MB:
            self._refuse(413, _too_large)
        elif size >= _KEPT_IN_MEMORY and not has_temporary_room(
            _TEMPORARY_COPIES * size - self.content.tell()
        ):
            self._refuse(507, DiskFull)

    def _refuse(self, status: int, cause: Callable[[], Refusal]) -> None:
        """A browser gets a page in its reader's language, and a program gets JSON."""
        self._refused = True
        self.requestHeaders.removeHeader(b"Expect")
        if "text/html" in self._header("Accept"):
            with translation.override(self._language()):
                kind, body = (
                    "text/html; charset=utf-8",
                    str(render_to_string(f"{status}.html", {"cause": cause()})),
                )
        else:
            kind, body = "application/json", json.dumps({"detail": str(cause())})
        self.channel.write(
            f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\nConnection: close\r\n"
            f"Content-Type: {kind}\r\nContent-Length: {len(body.encode())}\r\n\r\n{body}".encode()
        )

    def _language(self) -> str:
        request = HttpRequest()
        request.COOKIES = parse_cookie(self._header("Cookie"))
        request.META["HTTP_ACCEPT_LANGUAGE"] = self._header("Accept-Language")
        return translation.get_language_from_request(request)

    def _header(self, name: str) -> str:
        return bytes(self.getHeader(name.encode()) or b"").decode("latin-1")


def _too_large() -> Refusal:
    limit = settings.FLOWNEX_MAX_UPLOAD_MB
    return Refusal(_("The upload is larger than the limit of %(limit)s MB.") % {"limit": limit})
