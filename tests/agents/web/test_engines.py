"""Each engine against a stand-in that behaves as the service does; then fallback, fusion and the cache."""

import threading
from datetime import timedelta
from urllib.parse import parse_qsl

import pytest
from django.utils import timezone

from agents.web.engines.engine import Hit
from agents.web.models import CachedSearch, WebOptions
from agents.web.searching import clean_query, fuse, search_web
from tenants.members import ensure_tenant
from tenants.scope import tenant_scope
from tests.support.model_server import Raw
from tests.support.web import hosted_engines

A, B, C = (f"https://example.com/{name}" for name in "abc")


def searxng(*urls, unresponsive=()):
    results = [
        {"title": "T", "url": url, "content": "S", "engines": ["x"], "score": 1.0, "publishedDate": None}
        for url in urls
    ]
    return Raw(200, {"results": results, "unresponsive_engines": list(unresponsive)})


def tavily(*urls):
    return Raw(200, {"results": [{"title": "T", "url": url, "content": "S", "score": 0.9} for url in urls]})


def perplexity(*urls):
    results = [{"title": "T", "url": url, "snippet": "S", "date": None, "last_updated": None} for url in urls]
    return Raw(200, {"results": results})


def duckduckgo(*urls):
    results = "".join(f'<div class="result__body"><h2>T</h2><a href="{url}">S</a></div>' for url in urls)
    return Raw(200, f"<html><body>{results}</body></html>")


ANSWERS = {"searxng": searxng, "tavily": tavily, "perplexity": perplexity, "duckduckgo": duckduckgo}


@pytest.fixture
def engines(scoped, settings, monkeypatch):
    with hosted_engines(settings, monkeypatch) as stand_ins:
        yield stand_ins


@pytest.fixture
def use(engines):
    def choose(advanced=False, **answers):
        WebOptions.objects.update_or_create(defaults={"engines": list(answers), "advanced": advanced})
        for name, answer in answers.items():
            engines[name].routes["/search"] = answer

    return choose


def urls(found):
    return [hit.url for hit in found.results]


@pytest.mark.parametrize("name", ANSWERS)
def test_each_engines_results_come_out_alike(use, name):
    use(**{name: ANSWERS[name](A, B)})
    assert set(search_web("tides").results) == {Hit(url=url, title="T", snippet="S") for url in (A, B)}


@pytest.mark.parametrize(("name", "key"), [("tavily", "tvly-key"), ("perplexity", "pplx-key")])
def test_a_hosted_engine_gets_its_key_and_a_query_within_its_limit(use, engines, name, key):
    use(**{name: ANSWERS[name](A)})
    search_web("潮汐 " * 300)
    [visit] = engines[name].visits
    assert (visit.method, visit.headers["Authorization"]) == ("POST", f"Bearer {key}")
    assert visit.json["query"].startswith("潮汐 潮汐") and len(visit.json["query"]) < 400
    assert visit.json["max_results"] <= 20 and visit.json.get("search_depth") != "advanced"


def test_an_engine_with_no_key_is_never_called(use, engines, settings):
    settings.FLOWNEX_TAVILY_API_KEY = ""
    use(tavily=tavily(A))
    assert search_web("tides").failed and engines["tavily"].visits == []


def test_searxng_is_asked_for_json_and_given_no_commands(use, engines):
    use(searxng=searxng(A))
    search_web("!!g tides :fr <3 !wp ratio 3:1")
    [visit] = engines["searxng"].visits
    assert visit.query == {"q": "g tides fr 3 wp ratio 3:1", "format": "json"}
    assert "Authorization" not in visit.headers


def test_only_duckduckgo_is_asked_of_all_that_ddgs_knows(use, engines, monkeypatch):
    from ddgs.base import BaseSearchEngine

    asked, request = [], BaseSearchEngine.request

    def only_the_stand_in(engine, method, url, **options):
        asked.append(engine.name)
        assert url.startswith(engines["duckduckgo"].url)
        return request(engine, method, url, **options)

    monkeypatch.setattr(BaseSearchEngine, "request", only_the_stand_in)
    use(duckduckgo=duckduckgo(A))
    assert urls(search_web("潮汐")) == [A] and asked == ["duckduckgo"]
    form = dict(parse_qsl(engines["duckduckgo"].visits[0].body.decode()))
    assert (form["q"], form["l"]) == ("潮汐", "cn-zh")


def detail(status, error="No: tvly-key"):
    return Raw(status, {"detail": error if isinstance(error, list) else {"error": error}})


@pytest.mark.parametrize(
    ("name", "answer", "cause"),
    [
        ("tavily", detail(400), "status 400"),
        ("tavily", detail(422, [{"loc": ["body", "query"], "msg": "bad"}]), "status 422"),
        ("tavily", detail(401), "key was refused"),
        ("tavily", detail(403), "key may not search"),
        ("tavily", Raw(429, {}, {"retry-after": "60"}), "rate limit"),
        ("tavily", detail(432), "plan's limit"),
        ("tavily", detail(433), "pay-as-you-go limit"),
        ("perplexity", Raw(429, "slow down"), "rate limit"),
        ("perplexity", Raw(200, "<html>A proxy's page</html>"), "no list of results"),
        ("searxng", Raw(403), "add json to search.formats"),
        ("searxng", Raw(400, {"error": "No query"}), "status 400"),
        ("searxng", Raw(500, {"error": "search error"}), "status 500"),
        ("searxng", Raw(429), "limiter"),
        ("searxng", Raw(302, "", {"Location": "/elsewhere"}), "status 302"),
        ("searxng", searxng(unresponsive=[["google", "timeout"]]), "engines behind it"),
        ("duckduckgo", duckduckgo(), "found nothing, or refused"),
        ("duckduckgo", Raw(202, "Are you a robot?"), "found nothing, or refused"),
        ("duckduckgo", Raw(429), "found nothing, or refused"),
    ],
)
def test_a_failing_engine_is_named_with_its_cause_and_the_next_one_answers(use, engines, name, answer, cause):
    spare = "perplexity" if name == "tavily" else "tavily"
    use(**{name: answer, spare: ANSWERS[spare](B)})
    found = search_web("tides")
    assert cause in found.asked[0].problem and "tvly-key" not in found.model_dump_json()
    assert urls(found) == [B] and not found.failed
    assert len(engines[name].visits) == 1


@pytest.mark.parametrize("name", ["searxng", "duckduckgo"])
def test_a_silent_engine_is_given_up_on(use, engines, settings, name):
    settings.FLOWNEX_SEARCH_SECONDS = 1
    use(**{name: lambda visit: engines[name].closing.wait(30) and None})
    assert [asked.problem for asked in search_web("tides").asked] == ["no answer within 1 s"]


def test_a_short_rate_limit_is_waited_out(use):
    answers = iter([Raw(429, {}, {"retry-after": "0"}), tavily(A)])
    use(tavily=lambda visit: next(answers))
    assert urls(search_web("tides")) == [A]


def test_searxngs_results_count_though_some_of_its_engines_failed(use):
    use(searxng=searxng(A, unresponsive=[["bing", "CAPTCHA"]]))
    assert urls(search_web("tides")) == [A]


def test_the_next_engine_is_asked_only_if_the_first_finds_nothing(use, engines):
    use(searxng=lambda visit: searxng(*[A] * (visit.query["q"] == "tides")), tavily=tavily(B))
    assert urls(search_web("tides")) == [A] and engines["tavily"].visits == []
    assert urls(search_web("waves")) == [B]


def test_results_that_are_no_plain_web_addresses_are_dropped(use):
    odd = ("javascript:alert(1)", "file:///etc/hosts", "https://me@example.com/", None, "https://[", "")
    use(searxng=searxng(*odd, f"{A}?utm_source=x&id=1#top"))
    assert urls(search_web("tides")) == [f"{A}?id=1"]


def test_advanced_mode_asks_all_at_once_and_puts_first_what_they_agree_on(use):
    meeting = threading.Barrier(2, timeout=20)

    def together(answer):
        return lambda visit: (meeting.wait(), answer)[1]

    other_spelling = "http://www.example.com/b/"
    use(
        True, searxng=together(searxng(A, B)), tavily=together(tavily(C, other_spelling)), perplexity=Raw(500)
    )
    found = search_web("tides")
    assert urls(found) == [B, A, C]
    assert [bool(asked.problem) for asked in found.asked] == [False, False, True]


def test_an_engine_that_repeats_a_page_gives_it_one_vote():
    a, b = (Hit(url=url, title="", snippet="") for url in (A, B))
    assert fuse([[b, a, a, a]]) == (b, a)


def test_results_are_cached_for_one_tenant_until_they_expire(engines):
    engines["searxng"].routes["/search"] = searxng(A)
    assert [search_web(query).asked[0].cached for query in ("Tides", " tides ")] == [False, True]
    with tenant_scope(ensure_tenant(code="other").pk):
        assert not search_web("tides").asked[0].cached
    assert CachedSearch.objects.get().expires_at > timezone.now() + timedelta(hours=23)
    CachedSearch.objects.update(expires_at=timezone.now())
    assert [search_web("tides").asked[0].cached for _ in range(2)] == [False, True]
    assert len(engines["searxng"].visits) == 3


def test_denied_domains_are_left_out_even_of_cached_results(use):
    use(searxng=searxng("https://news.example.org/", A))
    search_web("tides")
    WebOptions.objects.update(denied_domains=["example.org"])
    assert urls(search_web("tides")) == [A]


def test_an_address_that_an_admin_typed_reaches_a_private_host_only_if_it_is_listed(use, engines, settings):
    use(searxng=searxng(A))
    WebOptions.objects.update(searxng_url=engines["searxng"].url)
    assert "private network" in search_web("tides").asked[0].problem and engines["searxng"].visits == []
    settings.FLOWNEX_PRIVATE_HOSTS = [engines["searxng"].host]
    assert urls(search_web("tides")) == [A]


@pytest.mark.parametrize(
    ("query", "sent"),
    [
        ("see https://example.com/?q=secret now", "see now"),
        ("example.com/secret 潮汐", "example.com 潮汐"),
        ("site:example.com  tides\n3.5/10 km/h", "site:example.com tides 3.5/10 km/h"),
    ],
)
def test_a_query_carries_no_address_that_an_engine_could_give_back(query, sent):
    assert clean_query(query) == sent
