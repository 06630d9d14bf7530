"""Every caller, through a real proxy and with a private authority. All servers are the test's, on loopback.

127.0.0.1 plays a public address and 127.0.0.2 a private one. No name is looked up outside.
"""

import asyncio
from contextlib import suppress

import pytest

from agents.failures import Denied, Failure, ModelDown, ModelRefused, NotSent
from agents.llm.client import complete
from agents.llm.completion import Connection, Request
from agents.mcp.client import list_tools
from agents.sandbox.bounds import UNBOUNDED
from agents.web.download import Order, download
from agents.web.engines import engine
from agents.web.fetching import fetch_page
from flownex.web.accounts.provider_calls import check_issuer
from graphs.exports.feishu.client import signed_in
from knowledge.documents import create_collection
from knowledge.search.embedders import EmbeddingFailed, configured_embedder
from tenants.outbound import addresses, clients, errors
from tenants.outbound.network import current_network
from tenants.refusal import Refusal
from tests.support.model_server import Raw
from tests.support.outbound import authority, secured, tinyproxy
from tests.support.servers import free_port
from tests.support.web import Site, article

NAMES = {
    "public.test": ("127.0.0.1",),
    "127.0.0.1": ("127.0.0.1",),
    "private.test": ("127.0.0.2",),
    "both.test": ("127.0.0.1", "127.0.0.2"),
}


@pytest.fixture(scope="module")
def certificates(tmp_path_factory):
    return authority(tmp_path_factory.mktemp("authority"), "public.test")


@pytest.fixture(scope="module")
def beyond():
    """What the proxy alone knows as *.far.test."""
    with Site({"/": "Far away"}) as site:
        yield site


@pytest.fixture(scope="module")
def running_proxy(beyond):
    with tinyproxy(f'Upstream http {beyond.host} ".far.test"') as server:
        yield server


@pytest.fixture
def asked(running_proxy, certificates, monkeypatch):
    """Puts the proxy and the authority in the environment. Gives what the proxy was asked in this test."""
    for scheme in ("http", "https"):
        monkeypatch.setenv(f"{scheme}_proxy", running_proxy.url)
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setenv("SSL_CERT_FILE", certificates[0])
    monkeypatch.setattr(addresses, "resolve", lambda host, port: NAMES.get(host, ()))
    monkeypatch.setattr(addresses, "is_public", lambda number: number == "127.0.0.1")
    before = len(running_proxy.asked())
    return lambda: running_proxy.asked()[before:]


@pytest.fixture
def secure(certificates):
    with secured(Site({"/": "Hello"}), certificates[1]) as site:
        yield site


def named(site, name):
    return site.url.replace("127.0.0.1", name)


def get_now(url, **options):
    with clients.http_client(follow_redirects=True, **options) as client:
        return client.get(url)


def get_later(url, **options):
    async def get():
        async with clients.async_http_client(follow_redirects=True, **options) as client:
            return await client.get(url)

    return asyncio.run(get())


either_client = pytest.mark.parametrize("get", [get_now, get_later])


def ask_model(url, endpoint=1):
    request = Request(model="m", messages=[], reply_schema={}, max_tokens=10)
    complete(request, Connection(url=url, key="", endpoint=endpoint), check=lambda: None)


def search(url, typed=True):
    engine.ask(engine.Connection(url=url, typed=typed), "GET", causes={}, params={"q": "tides"})


def fetch(url):
    page = download(
        Order(url=f"{url}/", bounds=UNBOUNDED, network=current_network(), megabytes=1, seconds=30)
    )
    if page.denied:
        raise Refusal(page.denied)


def list_mcp_tools(url):
    list_tools(url, "")


def sign_in_to_feishu(url):
    with signed_in(address=url, app_id="app", secret="secret"):
        pass


every_caller = pytest.mark.parametrize(
    "call", [ask_model, search, fetch, list_mcp_tools, sign_in_to_feishu, check_issuer]
)
FAILURES = (Refusal, ModelRefused, ModelDown, NotSent, engine.EngineFailed)


@every_caller
def test_the_proxy_is_given_the_checked_number_and_the_server_its_name(asked, secure, call):
    with suppress(*FAILURES):  # the site is none of these services
        call(named(secure, "public.test"))
    assert set(asked()) == {f"CONNECT {secure.host}"}
    assert {visit.headers["Host"].split(":")[0] for visit in secure.visits} == {"public.test"}


@every_caller
@pytest.mark.parametrize(
    ("name", "cause"),
    [("private.test", "private network"), ("both.test", "private network"), ("a.far.test", "PROXY_HOSTS")],
)
def test_the_proxy_is_not_asked_for_what_the_check_refuses(asked, secure, call, name, cause):
    with pytest.raises(FAILURES, match=cause):
        call(named(secure, name))
    assert asked() == secure.visits == []


@every_caller
def test_a_certificate_from_an_unknown_authority_is_named(asked, secure, monkeypatch, tmp_path, call):
    monkeypatch.setenv("SSL_CERT_FILE", authority(tmp_path)[0])
    with pytest.raises(FAILURES, match=r"certificate.* is not trusted"):
        call(named(secure, "public.test"))
    assert secure.visits == []


@either_client
def test_https_to_a_plain_server_is_named(beyond, get):
    with pytest.raises(errors.NotHttps, match=r"127\.0\.0\.1 does not speak HTTPS"):
        get(f"https://{beyond.host}", checked=False)


@either_client
def test_a_certificate_must_be_for_the_name_and_not_just_the_number(asked, secure, monkeypatch, get):
    monkeypatch.setitem(NAMES, "other.test", ("127.0.0.1",))
    with pytest.raises(errors.Untrusted, match="mismatch"):
        get(named(secure, "other.test"))


@either_client
def test_a_redirect_is_checked_before_the_proxy_hears_of_it(asked, settings, get):
    settings.FLOWNEX_PROXY_HOSTS = ["private.test"]
    with Site() as site:
        site.routes["/"] = Raw(302, "", {"Location": named(site, "private.test")})
        for follow in (get, fetch):
            with pytest.raises(Refusal, match="private network"):
                follow(named(site, "public.test"))
    assert set(asked()) == {f"CONNECT {site.host}"}


@either_client
@pytest.mark.parametrize("entry", ["far.test", "*.Far.test", "a.far.test", "*"])
def test_a_name_that_is_left_to_the_proxy_goes_by_name(asked, settings, get, entry):
    settings.FLOWNEX_PROXY_HOSTS = [entry]
    assert get("http://a.far.test/").text == "Far away"
    assert asked() == ["GET http://a.far.test/"]


@pytest.mark.parametrize(
    ("entry", "name"),
    [
        ("ar.test", "a.far.test"),
        *(("*", name) for name in ("wiki", "a.localhost", "localhost.", "127.0.0.1.")),
    ],
)
def test_only_a_full_name_within_a_listed_domain_is_left_to_the_proxy(asked, settings, secure, entry, name):
    settings.FLOWNEX_PROXY_HOSTS = [entry]
    with pytest.raises(errors.UnknownName):
        get_now(named(secure, name))
    assert asked() == []


@either_client
def test_inside_hosts_are_reached_directly_and_an_exception_opens_none(
    asked, secure, settings, monkeypatch, get
):
    monkeypatch.setenv("no_proxy", "public.test, private.test")
    assert get(named(secure, "public.test")).text == "Hello"
    with pytest.raises(errors.PrivateAddress):
        get(named(secure, "private.test"))
    assert get(secure.url, checked=False).text == "Hello"
    settings.FLOWNEX_PRIVATE_HOSTS = [secure.host]
    assert get(secure.url).text == "Hello"
    assert asked() == []


@either_client
def test_the_operators_own_address_goes_by_name(asked, get):
    assert get("http://model.far.test/", checked=False).text == "Far away"


@either_client
@pytest.mark.parametrize("checked", [True, False])
def test_a_proxy_that_fails_is_named_without_its_password(
    asked, running_proxy, secure, monkeypatch, get, checked
):
    for address, cause, lasting in [
        (running_proxy.url.replace("pass-word", "hidden"), r"did not connect to .* \(HTTP 40[17]\)", True),
        (f"me:hidden@127.0.0.1:{free_port()}", "proxy cannot be reached", False),
        ("socks5://me:hidden@127.0.0.1", "HTTPS_PROXY must look like", True),
    ]:
        monkeypatch.setenv("https_proxy", address)
        with pytest.raises(errors.NoConnection, match=cause) as raised:
            get(named(secure, "public.test"), checked=checked)
        assert raised.value.lasting == lasting and "hidden" not in str(raised.value)
    assert secure.visits == []


def test_the_process_that_fetches_pages_gets_the_authority_and_keeps_the_check(
    asked, secure, scoped, settings
):
    pages, settings.FLOWNEX_FETCH_PRIVATE_HOSTS = create_collection(name="Web pages").pk, [secure.host]
    secure.routes["/"] = article("Harbour", "The harbour handled 120,000 containers in 2025.")
    assert fetch_page(f"{secure.url}/", pages=pages).passages.exists()
    settings.FLOWNEX_FETCH_PRIVATE_HOSTS, settings.FLOWNEX_PROXY_HOSTS = [], ["*"]
    with pytest.raises(Denied, match="private network"):
        fetch_page(f"{secure.url}/other", pages=pages)
    assert asked() == []


def test_the_operators_replies_are_capped_too(db, settings, monkeypatch):
    monkeypatch.setattr(clients, "MOST_BYTES", 1_000)
    with Site(dict.fromkeys(("/search", "/chat/completions", "/embeddings"), "x" * 1_001)) as site:
        with pytest.raises(Failure, match="limit of 1,000 bytes"):
            ask_model(site.url, endpoint=None)
        with pytest.raises(engine.EngineFailed, match="too large"):
            search(site.url, typed=False)
        settings.FLOWNEX_EMBEDDING_MODEL, settings.FLOWNEX_EMBEDDING_URL = "e", site.url
        with pytest.raises(EmbeddingFailed, match="limit of 1,000 bytes"):
            configured_embedder().embed(["tides"])
