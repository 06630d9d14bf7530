"""The HTTP clients. Each request, and so each redirect, is routed and checked by itself.

Every reply is capped, so that one server cannot use up the memory that all tenants share.
"""

import asyncio
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import httpcore2
import httpx2
from httpx2._decoders import ContentDecoder

from tenants.outbound.errors import NotHttps, ProxyDown, ProxyRefused, TooLarge, Untrusted
from tenants.outbound.network import Network, Route, current_network
from tenants.outbound.pinning import AsyncPinned, Pinned

MOST_BYTES = 32_000_000  # of a reply, unpacked. A model's stream takes some 300 bytes a token.
_PLAIN_ANSWER = ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE")  # in OpenSSL's words, which vary by release


def http_client(
    *, checked: bool = True, network: Network | None = None, most_bytes: int = 0, **options: Any
) -> httpx2.Client:
    """Takes the options of `httpx2.Client`. Only an address that the operator gave may go unchecked."""
    transport = _Transport(network or current_network(), checked, most_bytes or MOST_BYTES)
    return httpx2.Client(transport=transport, trust_env=False, **options)


def async_http_client(*, checked: bool = True, **options: Any) -> httpx2.AsyncClient:
    transport = _AsyncTransport(current_network(), checked, MOST_BYTES)
    return httpx2.AsyncClient(transport=transport, trust_env=False, **options)


class _Routing:
    def __init__(self, network: Network, checked: bool, most_bytes: int) -> None:
        self._network, self._most_bytes = network, most_bytes
        self._route = network.checked_route if checked else network.route
        self._transports: dict[Route, Any] = {}

    def _options(self, route: Route) -> dict[str, Any]:
        tls = self._network.tls()
        if not route.proxy or route.numbers:
            return {"verify": tls}
        proxy = httpx2.Proxy(route.proxy, ssl_context=tls if route.proxy.startswith("https:") else None)
        return {"verify": tls, "proxy": proxy}

    def _capped(self, response: httpx2.Response) -> httpx2.Response:
        response._decoder = _Capped(response._get_content_decoder(), self._most_bytes)
        return response


class _Transport(_Routing, httpx2.BaseTransport):
    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        route = self._route(request.url)
        if route not in self._transports:
            transport = self._transports[route] = httpx2.HTTPTransport(**self._options(route))
            if route.numbers:
                tls = self._network.tls()
                transport._pool = httpcore2.ConnectionPool(tls, network_backend=Pinned(route, tls))
        with _naming_the_cause(route, request.url.host):
            return self._capped(self._transports[route].handle_request(request))

    def close(self) -> None:
        for transport in self._transports.values():
            transport.close()


class _AsyncTransport(_Routing, httpx2.AsyncBaseTransport):
    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        route = await asyncio.to_thread(self._route, request.url)
        if route not in self._transports:
            transport = self._transports[route] = httpx2.AsyncHTTPTransport(**self._options(route))
            if route.numbers:
                tls = self._network.tls()
                transport._pool = httpcore2.AsyncConnectionPool(tls, network_backend=AsyncPinned(route, tls))
        with _naming_the_cause(route, request.url.host):
            return self._capped(await self._transports[route].handle_async_request(request))

    async def aclose(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()


@contextmanager
def _naming_the_cause(route: Route, host: str) -> Iterator[None]:
    try:
        yield
    except httpx2.ProxyError as error:
        raise ProxyRefused(host=host, status=str(error)[:3]) from None
    except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
        causes = list(_causes(error))
        if doubt := next((each for each in causes if isinstance(each, ssl.SSLCertVerificationError)), None):
            raise Untrusted(host=host, cause=doubt.verify_message.rstrip(".")) from None
        plain = any(getattr(each, "reason", "") in _PLAIN_ANSWER for each in causes)
        if plain and not route.proxy.startswith("https:"):  # or it might be the proxy's answer
            raise NotHttps(host=host) from None
        if route.proxy and not any(isinstance(each, ssl.SSLError) for each in causes):
            raise ProxyDown from None
        raise


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


class _Capped(ContentDecoder):
    def __init__(self, decoder: ContentDecoder, most_bytes: int) -> None:
        self._decoder, self._most_bytes, self._size = decoder, most_bytes, 0

    def decode(self, data: bytes) -> Iterator[bytes]:
        return map(self._count, self._decoder.decode(data))

    def flush(self) -> Iterator[bytes]:
        return map(self._count, self._decoder.flush())

    def _count(self, chunk: bytes) -> bytes:
        self._size += len(chunk)
        if self._size > self._most_bytes:
            raise TooLarge(f"The reply is larger than the limit of {self._most_bytes:,} bytes.")
        return chunk
