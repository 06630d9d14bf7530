"""One web search: from the cache, from each engine in turn, or from all at once with their ranks fused."""

import hashlib
import re
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from agents.protocol import Message
from agents.sandbox.bounds import UNBOUNDED, Bounds
from agents.web.engines.engine import LONGEST_WAIT, RESULTS, Connection, Engine, EngineFailed, Hit
from agents.web.models import CachedSearch, WebOptions
from agents.web.options import engines_in_use, listed_domains, web_options
from agents.web.urls import page_key, tidy_url, without_urls
from knowledge.storable import storable

QUERY_LENGTH = 380  # Tavily takes fewer than 400 characters
FUSION_CONSTANT = 60
CACHE_VERSION = 1

Check = Callable[[], None]


class Asked(Message):
    """What one engine made of the query."""

    engine: str
    found: int = 0
    cached: bool = False
    problem: str = ""


class WebResults(Message):
    results: tuple[Hit, ...]
    asked: tuple[Asked, ...]

    @property
    def failed(self) -> bool:
        return all(each.problem for each in self.asked)


def search_web(query: str, *, bounds: Bounds = UNBOUNDED, check: Check = lambda: None) -> WebResults:
    """Results that neither `bounds` nor the tenant's lists of domains allow are left out."""
    options, query = web_options(), clean_query(query)
    engines, bounds = engines_in_use(options), bounds & listed_domains(options)
    answers: list[tuple[Asked, list[Hit]]] = []
    for group in [engines] if options.advanced else [[engine] for engine in engines]:
        if not any(hits for _asked, hits in answers):
            answers += _ask(group, query, options, bounds, check)
    return WebResults(results=fuse([hits for _, hits in answers]), asked=tuple(asked for asked, _ in answers))


def try_engines() -> list[Asked]:
    """Ask each engine in use for a word that reveals nothing."""
    options = web_options()
    return [
        asked for asked, _hits in _ask(engines_in_use(options), "weather", options, UNBOUNDED, lambda: None)
    ]


def clean_query(query: str) -> str:
    """An engine may give back an address that it was asked for, and that would make it one to fetch."""
    words = re.sub(
        r"(?<=\w)(\.[a-z]{2,}(?::\d+)?|(?:\.\d+){3}(?::\d+)?)[/?]\S*",
        r"\1",
        without_urls(storable(query)),
        flags=re.I,
    )
    return " ".join(words.split())[:QUERY_LENGTH]


def fuse(rankings: Sequence[Sequence[Hit]]) -> tuple[Hit, ...]:
    """Reciprocal rank fusion: engines' own scores cannot be compared, but their ranks can."""
    scores: dict[str, float] = defaultdict(float)
    hits: dict[str, Hit] = {}
    for ranking in rankings:
        keys = [page_key(hit.url) for hit in ranking]
        for rank, key in enumerate(dict.fromkeys(keys), start=1):
            scores[key] += 1 / (FUSION_CONSTANT + rank)
            hits.setdefault(key, ranking[keys.index(key)])
    return tuple(hits[key] for key in sorted(scores, key=lambda key: -scores[key])[:RESULTS])


def _ask(
    engines: Sequence[tuple[Engine, Connection]],
    query: str,
    options: WebOptions,
    bounds: Bounds,
    check: Check,
) -> list[tuple[Asked, list[Hit]]]:
    keys = [_cache_key(engine, connection, query) for engine, connection in engines]
    fresh = CachedSearch.objects.filter(key__in=keys, expires_at__gt=timezone.now())
    cached = {key: [Hit(**hit) for hit in hits] for key, hits in fresh.values_list("key", "hits")}
    pool = ThreadPoolExecutor(thread_name_prefix="search")
    calls = {
        key: pool.submit(engine.search, query, connection)
        for key, (engine, connection) in zip(keys, engines, strict=True)
        if key not in cached
    }
    pool.shutdown(wait=False)
    # An engine's own timeout is for each read, so one that trickles its answer would never meet it.
    deadline = time.monotonic() + 2 * settings.FLOWNEX_SEARCH_SECONDS + LONGEST_WAIT
    while wait(calls.values(), timeout=0.25).not_done and time.monotonic() < deadline:
        check()
    answers: list[tuple[Asked, list[Hit]]] = []
    for key, (engine, _connection) in zip(keys, engines, strict=True):
        try:
            hits = cached.get(key) or _keep(key, _results(calls[key]), options)
        except EngineFailed as failure:
            answers.append((Asked(engine=engine.title, problem=str(failure)), []))
        else:
            hits = [hit for hit in hits if bounds.allows_url(hit.url)]
            answers.append((Asked(engine=engine.title, found=len(hits), cached=key in cached), hits))
    return answers


def _results(call: Future[list[Hit]]) -> list[Hit]:
    if not call.done():
        raise EngineFailed("its answer took too long")
    return [
        Hit(url=url, title=storable(hit.title)[:200], snippet=storable(hit.snippet)[:400])
        for hit in call.result()[: 3 * RESULTS]
        if (url := tidy_url(hit.url))
    ]


def _keep(key: str, hits: list[Hit], options: WebOptions) -> list[Hit]:
    """Finding nothing is not kept: it is as often a hiccup as the truth."""
    if hits and options.cache_hours:
        now = timezone.now()
        CachedSearch.objects.filter(expires_at__lte=now).delete()
        expiry = now + timedelta(hours=options.cache_hours)
        row = CachedSearch(key=key, hits=[hit.model_dump() for hit in hits], expires_at=expiry)
        CachedSearch.objects.bulk_create([row], ignore_conflicts=True)
    return hits


def _cache_key(engine: Engine, connection: Connection, query: str) -> str:
    return hashlib.sha256(
        repr((CACHE_VERSION, engine.name, connection.url, query.lower())).encode()
    ).hexdigest()
