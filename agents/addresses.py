"""Keep the addresses that a tenant's admin types away from the instance's private networks.

`check_address` is for forms. The clients are the guard itself: they judge each connection as it is made,
and connect to the very address that they judged, so neither a redirect nor a changed DNS answer gets past.
They also cap each reply, so that one tenant's server cannot use up the memory that all share.
"""

import asyncio
import socket
import ssl
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Any

import httpcore2
import httpx2
from django.conf import settings
from django.utils.translation import gettext as _
from httpx2._decoders import ContentDecoder

from tenants.refusal import Refusal

NAT64 = ip_network("64:ff9b::/96")
PORTS = {"http": 80, "https": 443}
MOST_BYTES = 32_000_000  # of a reply, unpacked. A model's stream takes some 300 bytes a token.


class PrivateAddress(Refusal, httpx2.ConnectError):
    """Whoever handles a failed connection handles this too, and may show its message as it is."""


class TooLarge(httpx2.DecodingError):
    """The reply ran past `MOST_BYTES`."""


def check_address(typed: str) -> str:
    """The address, tidied, or a `Refusal`. A name that does not resolve passes: it may do so later."""
    address = typed.strip()
    try:
        url = httpx2.URL(address)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in PORTS or not url.host or any(map(str.isspace, address)) or (url.port or 0) > 65_535:
        raise Refusal(_("Enter a full address that starts with https:// or http://."))
    if url.userinfo:
        raise Refusal(_("Leave the user name and password out of the address."))
    with suppress(httpcore2.ConnectError):
        _destinations(url.raw_host.decode(), url.port or PORTS[url.scheme])
    return str(url)


def guarded_client(**options: Any) -> httpx2.Client:
    """Takes the options of `httpx2.Client`. It uses no proxy, which would connect in its place."""
    transport = _Transport(verify=tls())
    transport._pool = httpcore2.ConnectionPool(ssl_context=tls(), network_backend=_Guard())
    return httpx2.Client(transport=transport, trust_env=False, **options)


def guarded_async_client(**options: Any) -> httpx2.AsyncClient:
    transport = _AsyncTransport(verify=tls())
    transport._pool = httpcore2.AsyncConnectionPool(ssl_context=tls(), network_backend=_AsyncGuard())
    return httpx2.AsyncClient(transport=transport, trust_env=False, **options)


def is_public(number: str) -> bool:
    address = ip_address(number)
    if isinstance(address, IPv6Address):
        # These forms carry an IPv4 address, and that is where the packets go.
        translated = ip_address(address.packed[-4:]) if address in NAT64 else None
        carried = address.ipv4_mapped or address.sixtofour or translated
        if carried is not None:
            return is_public(str(carried))
        if address.is_site_local:
            return False
    return address.is_global and not address.is_multicast and not address.is_reserved


@cache
def tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


def _destinations(host: str, port: int) -> list[str]:
    try:
        answers = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise httpcore2.ConnectError(f"{host} cannot be resolved.") from error
    numbers = list(dict.fromkeys(str(answer[4][0]) for answer in answers))
    name = f"[{host}]" if ":" in host else host
    listed = {entry.lower() for entry in settings.FLOWNEX_PRIVATE_HOSTS}
    if listed.isdisjoint((name, f"{name}:{port}")) and not all(map(is_public, numbers)):
        raise PrivateAddress(
            _("%(host)s is on a private network. The operator can allow it in FLOWNEX_PRIVATE_HOSTS.")
            % {"host": name}
        )
    return numbers


class _Capped(ContentDecoder):
    def __init__(self, decoder: ContentDecoder) -> None:
        self._decoder, self._size = decoder, 0

    def decode(self, data: bytes) -> Iterator[bytes]:
        return map(self._count, self._decoder.decode(data))

    def flush(self) -> Iterator[bytes]:
        return map(self._count, self._decoder.flush())

    def _count(self, chunk: bytes) -> bytes:
        self._size += len(chunk)
        if self._size > MOST_BYTES:
            raise TooLarge(f"The reply is larger than the limit of {MOST_BYTES:,} bytes.")
        return chunk


def _capped(response: httpx2.Response) -> httpx2.Response:
    response._decoder = _Capped(response._get_content_decoder())
    return response


class _Transport(httpx2.HTTPTransport):
    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        return _capped(super().handle_request(request))


class _AsyncTransport(httpx2.AsyncHTTPTransport):
    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        return _capped(await super().handle_async_request(request))


class _Guard(httpcore2.SyncBackend):
    def connect_tcp(self, host: str, port: int, *args: Any, **options: Any) -> httpcore2.NetworkStream:
        *firsts, last = _destinations(host, port)
        for number in firsts:
            with suppress(httpcore2.ConnectError, httpcore2.ConnectTimeout):
                return super().connect_tcp(number, port, *args, **options)
        return super().connect_tcp(last, port, *args, **options)


class _AsyncGuard(httpcore2.AsyncNetworkBackend):
    async def connect_tcp(
        self, host: str, port: int, *args: Any, **options: Any
    ) -> httpcore2.AsyncNetworkStream:
        backend: httpcore2.AsyncNetworkBackend = httpcore2.AnyIOBackend()
        *firsts, last = await asyncio.to_thread(_destinations, host, port)
        for number in firsts:
            with suppress(httpcore2.ConnectError, httpcore2.ConnectTimeout):
                return await backend.connect_tcp(number, port, *args, **options)
        return await backend.connect_tcp(last, port, *args, **options)
