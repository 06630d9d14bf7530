"""What the operator says of the network, and the route that a request therefore takes."""

import os
import re
import ssl
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from urllib import request

import httpx2
from django.conf import settings
from django.utils.translation import gettext as _
from pydantic import BaseModel, Field

from tenants.outbound import addresses
from tenants.outbound.errors import BadAuthorities, BadProxy, PrivateAddress, UnknownName
from tenants.refusal import Refusal

PORTS = {"http": 80, "https": 443}
_THIS_MACHINE = ("localhost", "127.0.0.1", "[::1]")
# What a proxy cannot take for a number, or for a machine beside it.
_FULL_NAME = re.compile(r"(?:[a-z0-9_-]+\.)+(?!localhost$)[a-z][a-z0-9-]*")


@dataclass(frozen=True)
class Route:
    proxy: str = field(default="", repr=False)
    numbers: tuple[str, ...] = ()  # those that were checked, and the only ones to connect to


class Network(BaseModel, frozen=True):
    """It is data, so that it can be handed to a child process."""

    private_hosts: tuple[str, ...]
    proxies: dict[str, str] = Field(repr=False)  # by scheme, with "no" for the exceptions
    proxy_hosts: tuple[str, ...]
    authority_file: str
    authority_folder: str

    def route(self, url: httpx2.URL) -> Route:
        """For an address that the operator gave, which needs no check."""
        direct = self.is_listed(url) or _name(url) in _THIS_MACHINE
        return Route("" if direct else self._proxy_for(url))

    def checked_route(self, url: httpx2.URL) -> Route:
        """For any other. A proxy is told the checked number, as it might resolve the name to another."""
        if self.is_listed(url):
            return Route()
        name, proxy = _name(url), self._proxy_for(url)
        numbers = addresses.resolve(url.raw_host.decode(), _port(url))
        if not all(map(addresses.is_public, numbers)):
            raise PrivateAddress(host=name, port=str(_port(url)))
        if proxy and self._is_left_to_proxy(name):
            return Route(proxy)
        if not numbers:
            raise UnknownName(host=name) if proxy else httpx2.ConnectError(f"{name} cannot be resolved.")
        return Route(proxy, numbers)

    def is_listed(self, url: httpx2.URL) -> bool:
        spellings = {_name(url), f"{_name(url)}:{_port(url)}"}
        return not spellings.isdisjoint(host.lower() for host in self.private_hosts)

    def proxy(self, scheme: str) -> str:
        kind = scheme if scheme in self.proxies else "all"
        if not (address := self.proxies.get(kind, "").strip()):
            return ""
        with suppress(httpx2.InvalidURL):
            url = httpx2.URL(address if "://" in address else f"http://{address}")
            if url.scheme in PORTS and url.host and _port(url) <= 65_535:
                return str(url)
        raise BadProxy(variable=f"{kind.upper()}_PROXY")

    def tls(self) -> ssl.SSLContext:
        try:
            return _tls(self.authority_file, self.authority_folder)
        except OSError:
            raise BadAuthorities from None

    def _proxy_for(self, url: httpx2.URL) -> str:
        excepted = request.proxy_bypass_environment(f"{url.raw_host.decode()}:{_port(url)}", self.proxies)  # type: ignore[attr-defined]
        return "" if excepted else self.proxy(url.scheme)

    def _is_left_to_proxy(self, name: str) -> bool:
        domains = [entry.lower().lstrip("*.") for entry in self.proxy_hosts]
        covered = "*" in self.proxy_hosts or any(f".{name}".endswith(f".{each}") for each in domains)
        return covered and bool(_FULL_NAME.fullmatch(name))


def current_network(private_hosts: list[str] | None = None) -> Network:
    return Network(
        private_hosts=settings.FLOWNEX_PRIVATE_HOSTS if private_hosts is None else private_hosts,
        proxies=request.getproxies_environment(),
        proxy_hosts=settings.FLOWNEX_PROXY_HOSTS,
        authority_file=os.environ.get("SSL_CERT_FILE", ""),
        authority_folder=os.environ.get("SSL_CERT_DIR", ""),
    )


def check_address(typed: str) -> str:
    """For forms: the address, tidied, or a `Refusal`. A name that does not resolve may do so later."""
    address = typed.strip()
    try:
        url = httpx2.URL(address)
    except httpx2.InvalidURL:
        url = httpx2.URL()
    if url.scheme not in PORTS or not url.host or any(map(str.isspace, address)) or _port(url) > 65_535:
        raise Refusal(_("Enter a full address that starts with https:// or http://."))
    if url.userinfo:
        raise Refusal(_("Leave the user name and password out of the address."))
    try:
        current_network().checked_route(url)
    except PrivateAddress:
        raise
    except httpx2.ConnectError:
        pass
    return str(url)


@cache
def _tls(file: str, folder: str) -> ssl.SSLContext:
    if file or folder:
        return ssl.create_default_context(cafile=file or None, capath=folder or None)
    return httpx2.create_ssl_context(trust_env=False)


def _name(url: httpx2.URL) -> str:
    return addresses.bracketed(url.raw_host.decode())


def _port(url: httpx2.URL) -> int:
    return url.port or PORTS.get(url.scheme, 0)
