"""Fetching, against sites on loopback. A private address is one of them that the operator has not listed."""

import gzip
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import connection

from agents.failures import Denied, ToolError
from agents.sandbox.bounds import UNBOUNDED, Bounds
from agents.web.fetching import check_given, fetch_page, give_addresses, links_on
from agents.web.models import WebOptions
from agents.web.urls import urls_in
from agfs.blobs import open_blob
from knowledge.documents import create_collection
from tenants.scope import tenant_scope
from tests.support.files import make_pdf
from tests.support.model_server import Raw
from tests.support.web import Site, article

FACT = "The harbour handled 120,000 containers in 2025."
PAGE = article("Harbour", FACT)


@pytest.fixture
def pages(scoped):
    return create_collection(name="Web pages").pk


def text_of(version):
    return " ".join(version.passages.values_list("text", flat=True))


def moved(to):
    return Raw(302, "", {"Location": to})


def test_a_page_is_kept_with_its_main_text_and_outlives_a_change(site, pages):
    site.routes["/a"] = PAGE.replace("2025.", "2025.<sup><a href='#note'>7</a></sup>")
    version = fetch_page(f"{site.url}/a", pages=pages)
    assert version.document.name == f"{site.url}/a" and text_of(version) == f"Harbour\n{FACT}"
    assert version.document.dateline("en").startswith("retrieved ")
    site.routes["/a"] = article("Harbour", "The harbour was closed for good in the spring of 2026.")
    assert fetch_page(f"{site.url}/a", pages=pages) == version and len(site.visits_to("/a")) == 1
    with open_blob(version.digest) as stream:
        assert FACT.encode() in stream.read()
    assert "closed" in text_of(fetch_page(f"{site.url}/a", pages=create_collection(name="Another task").pk))


def test_main_text_keeps_its_headings_and_whole_sentences_and_leaves_the_rest(site, pages):
    body = (
        f"<p>{FACT * 6}</p><div><h2>Cranes</h2></div><p>Run <code>lift</code> to move a box to the quay.</p>"
    )
    rest = "<div class='sidebar'><h2>Offers</h2><p>Our shoes have been 20% off since Monday.</p></div>"
    site.routes["/a"] = f"<html><body><main><h1>Harbour</h1>{body}</main>{rest}</body></html>"
    last = fetch_page(f"{site.url}/a", pages=pages).passages.order_by("position").last()
    assert last.heading == "Harbour > Cranes" and last.text.endswith("Run lift to move a box to the quay.")


@pytest.mark.parametrize("media", ["application/pdf", "application/octet-stream"])
def test_a_pdf_is_read_by_the_page_whatever_its_address_looks_like(site, pages, media):
    site.routes["/get.html"] = Raw(200, make_pdf(FACT), {"Content-Type": media})
    version = fetch_page(f"{site.url}/get.html?id=3", pages=pages)
    assert version.document.is_pdf and list(version.passages.values_list("locator", "text")) == [
        ("page 1", FACT)
    ]


@pytest.mark.parametrize(
    ("encoding", "header", "meta"),
    [
        ("gbk", "; charset=GB2312", ""),
        ("gbk", "", '<meta charset="gbk">'),
        ("utf-8", "", ""),
        ("utf-8", "; charset=no-such-thing", '<meta charset="utf-8">'),
        ("utf-8", "; charset=utf-8", '<meta name="description" content="港\udce5\udc8f">'),
    ],
)
def test_a_chinese_page_is_decoded_however_it_names_its_encoding(site, pages, encoding, header, meta):
    sentence = "镕基港区去年的集装箱吞吐量为12万标准箱。"
    body = article("港口", sentence).replace("<head>", f"<head>{meta}").encode(encoding, "surrogateescape")
    site.routes["/港口"] = Raw(200, body, {"Content-Type": f"text/html{header}"})
    assert sentence in text_of(fetch_page(f"{site.url}/港口", pages=pages))


def test_a_page_that_is_called_latin_1_keeps_its_currency_signs_and_quotation_marks(site, pages):
    sentence = "The café’s rent was €1,200 a month in 2025."
    body = article("Rents", sentence).encode("cp1252")
    site.routes["/"] = Raw(200, body, {"Content-Type": "text/html; charset=ISO-8859-1"})
    assert sentence in text_of(fetch_page(f"{site.url}/", pages=pages))


def test_a_redirected_page_goes_by_its_last_address_and_is_fetched_once(site, pages):
    site.routes |= {"/old": moved("/new"), "/new": PAGE}
    versions = {fetch_page(site.url + path, pages=pages) for path in ("/old", "/old", "/new")}
    assert [version.document.name for version in versions] == [f"{site.url}/new"]
    assert len(site.visits_to("/old")) == len(site.visits_to("/new")) == 1


def test_researchers_who_want_one_page_at_once_share_one_download(site, working, settings):
    settings.FLOWNEX_FETCH_SECONDS = 120
    site.routes["/a"], pages = PAGE, create_collection(name="Web pages").pk

    def fetch(_number):
        with tenant_scope(working.pk), closing(connection):
            return fetch_page(f"{site.url}/a", pages=pages).pk

    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(fetch, range(3)))) == len(site.visits_to("/a")) == 1


@pytest.mark.parametrize("way", ["direct", "by name", "redirect", "robots.txt"])
def test_a_private_host_that_is_not_listed_gets_no_request(site, pages, way):
    with Site({"/a": PAGE}) as private:
        site.routes |= {"/a": PAGE, "/hop": moved("/out"), "/out": moved(f"{private.url}/a")}
        site.routes |= {"/robots.txt": moved(f"{private.url}/a")} if way == "robots.txt" else {}
        starts = {
            "direct": f"{private.url}/a",
            "by name": f"{private.url}/a".replace("127.0.0.1", "localhost"),
        }
        with pytest.raises(Denied, match="private network"):
            fetch_page(starts.get(way, f"{site.url}/hop"), pages=pages)
        assert private.visits == []


@pytest.mark.parametrize(
    ("lists", "bounds"),
    [
        ({"denied_domains": ["localhost"]}, UNBOUNDED),
        ({"allowed_domains": ["127.0.0.1"]}, UNBOUNDED),
        ({}, Bounds(domains=["127.0.0.1"])),
    ],
)
def test_the_lists_of_domains_hold_on_a_redirect(site, pages, settings, lists, bounds):
    other_name = site.host.replace("127.0.0.1", "localhost")
    settings.FLOWNEX_FETCH_PRIVATE_HOSTS = [site.host, other_name]
    site.routes |= {"/out": moved(f"http://{other_name}/a"), "/a": PAGE}
    WebOptions.objects.create(**lists)
    with pytest.raises(Denied, match="The domain localhost"):
        fetch_page(f"{site.url}/out", pages=pages, bounds=bounds)
    assert site.visits_to("/a") == []


def test_robots_txt_is_obeyed_also_behind_a_redirect(site, pages):
    rules = "User-agent: *\nDisallow:\n\nUser-agent: FlowNex\nDisallow: /*/private\n"
    site.routes |= {
        "/robots.txt": Raw(200, rules),
        "/x/private": PAGE,
        "/open": PAGE,
        "/go": moved("/x/private"),
    }
    for path in ("/x/private", "/go"):
        with pytest.raises(ToolError, match=r"robots\.txt forbids"):
            fetch_page(site.url + path, pages=pages)
    assert site.visits_to("/x/private") == [] and FACT in text_of(fetch_page(f"{site.url}/open", pages=pages))
    assert "FlowNex" in site.visits[-1].headers["User-Agent"]


@pytest.mark.parametrize(
    ("routes", "cause"),
    [
        ({}, "status 404"),
        ({"/a": PAGE, "/robots.txt": Raw(503)}, "robots.txt answered with the status 503"),
        ({"/a": moved("/a")}, "redirects more than 5 times"),
        ({"/a": moved("file:///a")}, "no web address"),
        ({"/a": Raw(200, b"GIF89a", {"Content-Type": "image/gif"})}, "neither a web page"),
        ({"/a": Raw(200, "<p>", {"Content-Length": "2000000"})}, "limit of 1 MB"),
        ({"/a": Raw(200, b"<p>" * 400_000)}, "limit of 1 MB"),
        ({"/a": Raw(200, gzip.compress(b"<p>" * 400_000), {"Content-Encoding": "gzip"})}, "limit of 1 MB"),
        ({"/a": Raw(200, PAGE, {"Content-Length": "9000"})}, "broke off"),
        ({"/a": "<html><body><script>draw()</script></body></html>"}, "holds no text"),
    ],
)
def test_a_page_that_cannot_be_had_names_its_cause(site, pages, settings, routes, cause):
    settings.FLOWNEX_FETCH_MB = 1
    site.routes |= routes
    with pytest.raises(ToolError, match=cause):
        fetch_page(f"{site.url}/a", pages=pages)


def test_a_page_that_trickles_in_is_cut_off_at_the_deadline(site, pages, settings):
    def trickle():
        while not site.closing.wait(0.05):
            yield b"<p>"

    settings.FLOWNEX_FETCH_SECONDS = 1
    site.routes["/a"] = Raw(200, trickle())
    with pytest.raises(ToolError, match="longer than the limit of 1 s"):
        fetch_page(f"{site.url}/a", pages=pages)


def test_only_an_address_that_was_given_to_this_task_passes(site, pages):
    give_addresses(pages, [f"{site.url}/a?id=1"])
    give_addresses(create_collection(name="Another task").pk, [f"{site.url}/b"])
    check_given(pages, f"{site.url}/a?id=1#part", UNBOUNDED)
    for composed in ("/a?id=1&note=SECRET", "/a/SECRET", "/b", "/"):
        with pytest.raises(Denied, match="Only an address that") as denial:
            check_given(pages, site.url + composed, UNBOUNDED)
        assert "SECRET" not in str(denial.value)


def test_links_may_be_followed_only_on_an_allowed_domain(site, pages):
    links = (
        "<a href='next'>Next</a><a href='http://localhost/'>Out</a><a href='mailto:a@example.com'>Mail</a>"
    )
    site.routes |= dict.fromkeys(("/a", "/b"), PAGE.replace("<nav>", f"<nav>{links}"))
    assert links_on(fetch_page(f"{site.url}/a", pages=pages)) == []
    with pytest.raises(Denied):
        check_given(pages, f"{site.url}/next", UNBOUNDED)
    WebOptions.objects.create(allowed_domains=["127.0.0.1"])
    assert links_on(fetch_page(f"{site.url}/b", pages=pages)) == [f"{site.url}/", f"{site.url}/next"]
    check_given(pages, f"{site.url}/next", UNBOUNDED)
    with pytest.raises(Denied):
        check_given(pages, f"{site.url}/next?note=SECRET", UNBOUNDED)


@pytest.mark.parametrize(
    ("goal", "url"),
    [
        ("Start from https://Example.com/a.", "https://example.com/a"),
        ("Tides (see https://example.com/a), in brief", "https://example.com/a"),
        ("See <https://example.com/Tide_(sea)>", "https://example.com/Tide_(sea)"),
        ("See [this](https://example.com)!", "https://example.com/"),
        ("参考https://example.com/a.html的内容，调研潮汐", "https://example.com/a.html"),
        ("参考：https://example.com/wiki/潮汐。", "https://example.com/wiki/潮汐"),
        ("参考 https://example.com/wiki/5G网络 的内容", "https://example.com/wiki/5G网络"),
    ],
)
def test_an_address_is_found_in_a_goal_as_people_type_it(goal, url):
    assert urls_in(goal) == [url]
