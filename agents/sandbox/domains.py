"""Host names in the one spelling in which they can be compared: as the HTTP client would send them."""

import re

from agents.failures import Denied

_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z_][a-z0-9_-]{0,62}")
_ADDRESS = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}|[0-9a-f.]*:[0-9a-f:.]+")


def host_of(url: str) -> str:
    """Refuses what different parsers read differently, such as a backslash or a user name."""
    import httpx2

    try:
        parsed = httpx2.URL(url)
        host = parsed.raw_host.decode("ascii").lower().removesuffix(".")
    except (httpx2.InvalidURL, ValueError):
        raise Denied("The address is not a valid URL.") from None
    if parsed.scheme not in ("http", "https"):
        raise Denied("An address starts with http:// or https://.")
    if parsed.userinfo:
        raise Denied("An address may hold no user name or password.")
    if len(host) > 253 or not (_NAME.fullmatch(host) or _ADDRESS.fullmatch(host)):
        raise Denied("The address has no plain host name.")
    return host


def clean_domain(text: str) -> str:
    """A domain as people give it: bare, with `*.` before it, or as the address of its front page."""
    written = text.strip().removeprefix("*").removeprefix(".")
    if written.count(":") > 1 and _ADDRESS.fullmatch(written):
        written = f"[{written}]"
    if "/" in written.rpartition("://")[2].rstrip("/"):
        raise ValueError(f"{text!r} has a path. A limit covers a whole domain, such as example.com.")
    try:
        return host_of(written if "://" in written else f"https://{written}")
    except Denied:
        raise ValueError(f"{text!r} is not a domain, such as example.com.") from None


def within_domain(host: str, domain: str) -> bool:
    return host == domain or host.endswith(f".{domain}")
