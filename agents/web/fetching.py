"""Turn an address that a task was given into a snapshot. Each task fetches a page once."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from threading import Lock
from uuid import UUID
from weakref import WeakValueDictionary

from django.conf import settings

from agents.failures import Denied, ToolError
from agents.sandbox.bounds import UNBOUNDED, Bounds
from agents.web.models import GivenAddress
from agents.web.options import listed_domains, web_options
from agents.web.urls import tidy_url
from knowledge.child import ChildFailed, ChildTimedOut, run_in_child
from knowledge.ingest import read_version
from knowledge.models import DocumentVersion
from knowledge.readers import MEMORY_MB
from knowledge.snapshots import keep_snapshot, snapshot_of
from tenants.refusal import Refusal

_turns: WeakValueDictionary[tuple[UUID, str], Lock] = WeakValueDictionary()


def give_addresses(pages: UUID, urls: Iterable[str], *, found_on: str = "") -> None:
    # In order, so that two researchers who add the same ones cannot deadlock.
    rows = [GivenAddress(pages_id=pages, url=url, found_on=found_on) for url in sorted(set(urls))]
    GivenAddress.objects.bulk_create(rows, ignore_conflicts=True)


def check_given(pages: UUID, address: str, bounds: Bounds) -> None:
    """A refusal never repeats an address that an agent composed: it may hold private text."""
    url, bounds = tidy_url(address), bounds & listed_domains(web_options())
    front_pages = [f"https://{www}{name}/" for name in bounds.domains or () for www in ("", "www.")]
    if url not in front_pages and not GivenAddress.objects.filter(pages=pages, url=url).exists():
        raise Denied("Only an address that a search, the user or an allowed domain gave may be fetched.")
    bounds.check_url(url)


def fetch_page(
    url: str, *, pages: UUID, bounds: Bounds = UNBOUNDED, check: Callable[[], None] = lambda: None
) -> DocumentVersion:
    """The page, read. `bounds` narrows the domains that the tenant allows."""
    bounds &= listed_domains(web_options())
    give_addresses(pages, [url])
    given = GivenAddress.objects.filter(pages=pages, url=url)
    with _turn(pages, url):
        version = snapshot_of(pages, given.get().leads_to or url)
        if version is None:
            version = _take_snapshot(url, pages, bounds, check)
            given.update(leads_to=version.document.name)
        bounds.check_url(version.document.name)  # another agent, with wider bounds, may have taken it
        if version.unfinished:
            version = read_version(version.pk, check=check)
    if version.problem:
        raise ToolError(f"{url} could not be read. {version.problem}")
    return version


def links_on(version: DocumentVersion) -> list[str]:
    """Those that the page gave its task, if it is on an allowed domain."""
    document = version.document
    rows = GivenAddress.objects.filter(pages=document.collection_id, found_on=document.name)
    return list(rows.order_by("pk").values_list("url", flat=True))


@contextmanager
def _turn(pages: UUID, url: str) -> Iterator[None]:
    """Researchers find the same pages at the same moment. This only spares the site, so no wait is long."""
    lock = _turns.setdefault((pages, url), Lock())
    held = lock.acquire(timeout=settings.FLOWNEX_FETCH_SECONDS)
    try:
        yield
    finally:
        if held:
            lock.release()


def _take_snapshot(url: str, pages: UUID, bounds: Bounds, check: Callable[[], None]) -> DocumentVersion:
    from agents.web.download import Order, download  # httpx2 is slow to import
    from tenants.outbound.network import current_network

    seconds = settings.FLOWNEX_FETCH_SECONDS
    order = Order(
        url=url,
        bounds=bounds,
        network=current_network(settings.FLOWNEX_FETCH_PRIVATE_HOSTS),
        megabytes=settings.FLOWNEX_FETCH_MB,
        seconds=seconds,
    )
    try:
        page = run_in_child(download, order, seconds=seconds, memory_mb=MEMORY_MB, reuse=True, check=check)
    except Refusal as refusal:
        raise ToolError(f"{url} was not fetched. {refusal}") from None
    except ChildTimedOut:
        raise ToolError(f"{url} was not fetched. It took longer than the limit of {seconds:g} s.") from None
    except ChildFailed:
        raise ToolError(f"{url} was not fetched. The site's answer could not be understood.") from None
    if page.denied:
        raise Denied(f"{url} was not fetched. {page.denied}")
    if bounds.domains:
        give_addresses(pages, filter(bounds.allows_url, page.links), found_on=page.url)
    return keep_snapshot(collection_id=pages, url=page.url, kind=page.kind, content=page.content)
