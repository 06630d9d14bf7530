"""Tidy web addresses, find them in text, and tell when two name one page."""

import re
from urllib.parse import unquote, urlsplit

from agents.failures import Denied
from agents.sandbox.domains import host_of

LONGEST = 480  # an address is its document's name

_TRACKER = re.compile(r"(?:utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|spm)=")
# Chinese text runs on without a space, so its punctuation ends an address too.
_IN_TEXT = re.compile(r"https?://[^\s<>\"“”‘’，。；：！？、（）《》【】「」]+", re.IGNORECASE)
_RUNS_ON = re.compile(r"(?:(?<=[A-Za-z0-9.]{3})[\u4e00-\u9fff]|(?<=[A-Za-z0-9])[的中里和及]|(?<=/)的).*")


def tidy_url(address: str) -> str:
    """Without its fragment and tracking parameters. Empty unless it is a plain HTTP or HTTPS address."""
    address = address.strip().replace(" ", "%20")
    try:
        parts = urlsplit(address)
        _ = host_of(address), parts.port
    except (Denied, ValueError):
        return ""
    query = "&".join(pair for pair in parts.query.split("&") if not _TRACKER.match(pair))
    url = parts._replace(
        netloc=parts.netloc.lower(), path=parts.path or "/", query=query, fragment=""
    ).geturl()
    return url if len(url) <= LONGEST and url.isprintable() else ""


def page_key(url: str) -> str:
    """Equal for the ways in which engines spell one page's address."""
    parts = urlsplit(url)
    return f"{parts.netloc.removeprefix('www.')}{unquote(parts.path).rstrip('/')}?{parts.query}"


def urls_in(text: str) -> list[str]:
    found = (tidy_url(_without_tail(match)) for match in _IN_TEXT.findall(text))
    return list(dict.fromkeys(filter(None, found)))


def without_urls(text: str) -> str:
    return _IN_TEXT.sub(lambda match: " " + match[0][len(_without_tail(match[0])) :], text)


def _without_tail(address: str) -> str:
    address = _RUNS_ON.sub("", address).rstrip(".,;:!?'")
    return address.rstrip(")]") if "(" not in address else address
