"""Every connection here is to a loopback server of the test's own, which is as private as any."""

import asyncio
import gzip
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest

from tenants.outbound import addresses, clients
from tenants.outbound.addresses import is_public
from tenants.outbound.clients import async_http_client, http_client
from tenants.outbound.errors import PrivateAddress, TooLarge
from tenants.outbound.network import check_address
from tenants.refusal import Refusal

BODY = b"x" * 5_000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.hosts.append(self.headers["Host"])
        self.send_response(302 if self.server.onward else 200)
        self.send_header("Location", self.server.onward)
        self.send_header("Content-Encoding", "gzip" if self.path == "/packed" else "identity")
        self.end_headers()
        self.wfile.write(gzip.compress(BODY) if self.path == "/packed" else BODY)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def site():
    started = []

    def start(onward=""):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.hosts, server.onward, server.port = [], onward, server.server_port
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        started.append(server)
        return server

    yield start
    for server in started:
        server.shutdown()
        server.server_close()


def get_now(url):
    with http_client(follow_redirects=True) as client:
        return client.get(url)


def get_later(url):
    async def get():
        async with async_http_client(follow_redirects=True) as client:
            return await client.get(url)

    return asyncio.run(get())


either_client = pytest.mark.parametrize("get", [get_now, get_later])


@either_client
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "127.1", "2130706433", "[::ffff:127.0.0.1]"])
def test_a_private_address_is_refused_however_it_is_spelled(site, get, host):
    server = site()
    with pytest.raises(PrivateAddress, match="FLOWNEX_PRIVATE_HOSTS") as raised:
        get(f"http://{host}:{server.port}/")
    assert isinstance(raised.value, httpx2.ConnectError)
    assert server.hosts == []


@either_client
def test_a_listed_host_is_reached_but_cannot_redirect_to_one_that_is_not(site, settings, get):
    inner = site()
    outer = site(onward=f"http://localhost:{inner.port}/")
    settings.FLOWNEX_PRIVATE_HOSTS = [f"LocalHost:{outer.port}"]
    with pytest.raises(PrivateAddress):
        get(f"http://localhost:{outer.port}/")
    assert (outer.hosts, inner.hosts) == ([f"localhost:{outer.port}"], [])
    settings.FLOWNEX_PRIVATE_HOSTS = ["localhost"]
    assert get(f"http://localhost:{outer.port}/").status_code == 200


@either_client
def test_the_address_that_was_judged_is_the_one_connected_to(site, monkeypatch, get):
    """Here 127.0.0.1 plays a public address, and the name moves to 127.0.0.2 after two answers."""
    server, resolve = site(), socket.getaddrinfo
    monkeypatch.setenv("no_proxy", "*")
    answers = ["127.0.0.1", "127.0.0.1", "127.0.0.2"]
    monkeypatch.setattr(addresses, "is_public", lambda number: number == "127.0.0.1")
    monkeypatch.setattr(
        socket,
        "getaddrinfo",
        lambda host, *rest, **more: resolve(answers.pop(0) if "moving" in str(host) else host, *rest, **more),
    )
    url = check_address(f"http://moving.test:{server.port}/")
    assert get(url).status_code == 200
    with pytest.raises(PrivateAddress):
        get(url)
    assert server.hosts == [f"moving.test:{server.port}"]


@either_client
@pytest.mark.parametrize("path", ["plain", "packed"])
def test_a_reply_is_capped_at_its_unpacked_size(site, settings, monkeypatch, get, path):
    settings.FLOWNEX_PRIVATE_HOSTS, url = ["127.0.0.1"], f"http://127.0.0.1:{site().port}/{path}"
    monkeypatch.setattr(clients, "MOST_BYTES", len(BODY))
    assert get(url).content == BODY
    monkeypatch.setattr(clients, "MOST_BYTES", len(BODY) - 1)
    with pytest.raises(TooLarge):
        get(url)


def test_numbers_are_sorted_into_public_and_private_with_no_connection():
    private = (
        "10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 :: ::1 fd00::1 fe80::1"
    )
    carried = "::ffff:10.1.2.3 64:ff9b::a01:203 2002:a01:203:: ::10.1.2.3 fec0::1"
    assert [number for number in f"{private} {carried}".split() if is_public(number)] == []
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"]))


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("localhost/v1", "full address"),
        ("ftp://localhost/", "full address"),
        ("http://", "full address"),
        ("http://local host/", "full address"),
        ("http://localhost:port/", "full address"),
        ("http://localhost:99999/", "full address"),
        ("http://me:secret@localhost/", "password"),
        ("http://localhost/v1", "private network.* adds localhost:80 to"),
    ],
)
def test_a_form_is_told_what_is_wrong(typed, cause):
    with pytest.raises(Refusal, match=cause):
        check_address(typed)


def test_a_form_gets_the_address_tidied(settings):
    settings.FLOWNEX_PRIVATE_HOSTS = ["localhost:11434"]
    assert check_address("  HTTP://LocalHost:11434/v1\n") == "http://localhost:11434/v1"
