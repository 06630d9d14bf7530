"""Download one page, in a child process that holds no secret but the proxy's and is killed at its deadline.

Redirects are followed here, one at a time, so that each passes the same checks as the first address.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urljoin

import httpx2
import webencodings
from lxml import etree, html
from protego import Protego
from pydantic import Base64Bytes, BaseModel

from agents.failures import Denied
from agents.sandbox.bounds import Bounds
from agents.web.urls import tidy_url
from tenants.outbound import errors
from tenants.outbound.clients import http_client
from tenants.outbound.network import Network
from tenants.refusal import Refusal

AGENT = "FlowNex"
MOST_REDIRECTS = 5
MOST_LINKS = 200
ROBOTS_BYTES = 512_000
_HEADERS = {"User-Agent": f"Mozilla/5.0 (compatible; {AGENT})", "Accept-Encoding": "gzip, deflate"}
_KINDS = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/plain": "txt",
    "text/markdown": "md",
    "application/pdf": "pdf",
}
_CAUSES: dict[type[Exception], str] = {
    errors.Untrusted: "The site's certificate is not trusted.",
    errors.BadAuthorities: "SSL_CERT_FILE cannot be read.",
    errors.UnknownName: "Its name cannot be resolved here, and is not in FLOWNEX_PROXY_HOSTS.",
    errors.BadProxy: "The outbound proxy's address cannot be read.",
    errors.ProxyDown: "The outbound proxy cannot be reached.",
    errors.ProxyRefused: "The outbound proxy did not connect to it.",
}
_UNNAMED = ("", "application/octet-stream", "binary/octet-stream", "application/x-download")


class Order(BaseModel, frozen=True):
    url: str
    bounds: Bounds
    network: Network
    megabytes: int
    seconds: float


class Download(BaseModel, frozen=True):
    url: str = ""  # after redirects
    kind: str = ""
    content: Base64Bytes = b""
    links: tuple[str, ...] = ()
    denied: str = ""  # why not, if it led where agents may not go


def download(order: Order) -> Download:
    try:
        with _follow(order.url, order, polite=True) as (url, response):
            if response.status_code != 200:
                raise Refusal(f"The site answered with the status {response.status_code}.")
            kind, content = _body(response, order)
    except Denied as denial:
        return Download(denied=str(denial))
    except errors.PrivateAddress:
        return Download(denied="It leads to a private network that is not in FLOWNEX_FETCH_PRIVATE_HOSTS.")
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise Refusal(_CAUSES.get(type(error), "The site did not answer, or broke off.")) from None
    links = _links(content, url) if kind == "html" else ()
    return Download.model_construct(url=url, kind=kind, content=content, links=links)


@contextmanager
def _follow(url: str, order: Order, *, polite: bool) -> Iterator[tuple[str, httpx2.Response]]:
    for _ in range(MOST_REDIRECTS + 1):
        order.bounds.check_url(url)
        if polite and not _robots(url, order).can_fetch(url, AGENT):
            raise Refusal("The site's robots.txt forbids it.")
        with _get(url, order) as response:
            if not response.has_redirect_location:
                yield url, response
                return
            target = response.headers["Location"]
        if not (url := _resolve(url, target)):
            raise Refusal("It redirects to something that is no web address.")
    raise Refusal(f"It redirects more than {MOST_REDIRECTS} times.")


@contextmanager
def _get(url: str, order: Order) -> Iterator[httpx2.Response]:
    # `_read` stops sooner than the client's own cap, and can name the limit.
    with (
        http_client(network=order.network, most_bytes=sys.maxsize, timeout=order.seconds) as client,
        client.stream("GET", url, headers=_HEADERS) as response,
    ):
        yield response


def _robots(url: str, order: Order) -> Protego:
    """As RFC 9309 has it: no file allows everything, and a server's error nothing."""
    with _follow(urljoin(url, "/robots.txt"), order, polite=False) as (_url, response):
        if response.status_code >= 500:
            raise Refusal(f"The site's robots.txt answered with the status {response.status_code}.")
        rules = _read(response, ROBOTS_BYTES) if response.is_success else b""
    return Protego.parse(rules.decode("utf-8-sig", errors="replace"))


def _body(response: httpx2.Response, order: Order) -> tuple[str, bytes]:
    media = response.headers.get("Content-Type", "").lower().partition(";")[0].strip()
    unsupported = Refusal("It is neither a web page, a PDF nor plain text.")
    if media not in (*_KINDS, *_UNNAMED):
        raise unsupported
    most, announced = order.megabytes * 1_000_000, response.headers.get("Content-Length", "")
    too_large = Refusal(f"It is larger than the limit of {order.megabytes} MB.")
    if (announced.isdecimal() and int(announced) > most) or len(content := _read(response, most + 1)) > most:
        raise too_large
    if content.startswith(b"%PDF-"):
        return "pdf", content
    if media in _UNNAMED and not content.lstrip().startswith(b"<"):
        raise unsupported
    if encoding := webencodings.lookup(response.charset_encoding or ""):
        content = webencodings.decode(content, encoding)[0].encode()  # the snapshot keeps no header
    return _KINDS.get(media, "html"), content


def _read(response: httpx2.Response, most: int) -> bytes:
    """The count is of unpacked bytes."""
    content = bytearray()
    for chunk in response.iter_bytes(65_536):
        content += chunk
        if len(content) >= most:
            break
    return bytes(content[:most])


def _links(content: bytes, base: str) -> tuple[str, ...]:
    root = etree.fromstring(content, html.HTMLParser()) if content.strip() else None
    found = (_resolve(base, href) for href in ([] if root is None else root.xpath("//a/@href")))
    return tuple(dict.fromkeys(filter(None, found)))[:MOST_LINKS]


def _resolve(base: str, target: str) -> str:
    try:
        return tidy_url(urljoin(base, target))
    except ValueError:
        return ""
