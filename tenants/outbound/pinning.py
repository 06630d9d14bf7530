"""Connect to the numbers that were checked, directly or through a proxy's tunnel, whatever the name says now.

Plain HTTP takes a tunnel too: asked for a number in the usual way, a proxy would drop the site's name.
"""

import ssl
from base64 import b64encode
from contextlib import suppress
from typing import Any

import httpcore2
import httpx2

from tenants.outbound.addresses import bracketed
from tenants.outbound.network import Route

_FAILURES = (httpcore2.ConnectError, httpcore2.ConnectTimeout, httpcore2.ProxyError)


class Pinned(httpcore2.SyncBackend):
    def __init__(self, route: Route, tls: ssl.SSLContext) -> None:
        self._route, self._tls = route, tls

    def connect_tcp(self, host: str, port: int, *args: Any, **options: Any) -> httpcore2.NetworkStream:
        *firsts, last = self._route.numbers
        for number in firsts:
            with suppress(*_FAILURES):
                return self._connect(number, port, options)
        return self._connect(last, port, options)

    def _connect(self, number: str, port: int, options: dict[str, Any]) -> httpcore2.NetworkStream:
        if not self._route.proxy:
            return super().connect_tcp(number, port, **options)
        request = _tunnel_request(self._route.proxy, number, port, options["timeout"])
        connection = httpcore2.HTTPConnection(request.url.origin, self._tls)
        response = connection.handle_request(request)
        if response.status != 200:
            connection.close()
            raise httpcore2.ProxyError(str(response.status))
        stream: httpcore2.NetworkStream = response.extensions["network_stream"]
        return stream


class AsyncPinned(httpcore2.AsyncNetworkBackend):
    def __init__(self, route: Route, tls: ssl.SSLContext) -> None:
        self._route, self._tls = route, tls

    async def connect_tcp(
        self, host: str, port: int, *args: Any, **options: Any
    ) -> httpcore2.AsyncNetworkStream:
        *firsts, last = self._route.numbers
        for number in firsts:
            with suppress(*_FAILURES):
                return await self._connect(number, port, options)
        return await self._connect(last, port, options)

    async def _connect(self, number: str, port: int, options: dict[str, Any]) -> httpcore2.AsyncNetworkStream:
        if not self._route.proxy:
            backend: httpcore2.AsyncNetworkBackend = httpcore2.AnyIOBackend()
            return await backend.connect_tcp(number, port, **options)
        request = _tunnel_request(self._route.proxy, number, port, options["timeout"])
        connection = httpcore2.AsyncHTTPConnection(request.url.origin, self._tls)
        response = await connection.handle_async_request(request)
        if response.status != 200:
            await connection.aclose()
            raise httpcore2.ProxyError(str(response.status))
        stream: httpcore2.AsyncNetworkStream = response.extensions["network_stream"]
        return stream


def _tunnel_request(address: str, number: str, port: int, seconds: float | None) -> httpcore2.Request:
    proxy, target = httpx2.Proxy(address), f"{bracketed(number)}:{port}".encode()
    headers = [(b"Host", target)]
    if proxy.raw_auth:
        headers.append((b"Proxy-Authorization", b"Basic " + b64encode(b":".join(proxy.raw_auth))))
    url = httpcore2.URL(scheme=proxy.url.scheme, host=proxy.url.raw_host, port=proxy.url.port, target=target)
    timeout = httpx2.Timeout(seconds).as_dict()
    return httpcore2.Request("CONNECT", url, headers=headers, extensions={"timeout": timeout})
