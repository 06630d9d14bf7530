"""A small web on loopback: a site with its own index, a real searx over it, and stand-ins for engines."""

import html
import json
import os
import signal
import socket
import tempfile
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

from agents.web.engines import ENGINES
from knowledge.search.words import terms
from tests.support.handling import QuietHandler
from tests.support.model_server import Raw
from tests.support.servers import Server, free_port, require


@dataclass
class Visit:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def article(title, *paragraphs):
    body = "".join(f"<p>{html.escape(text)}</p>" for text in paragraphs)
    return (
        f"<!doctype html><html><head><title>{html.escape(title)}</title></head><body>"
        "<nav><a href='/'>Home</a></nav><div class='cookie-banner'>We have used 12 cookies.</div>"
        f"<article><h1>{html.escape(title)}</h1>{body}</article><footer>Copyright 2026</footer></body></html>"
    )


class Site:
    """`routes[path]` is HTML, a `Raw`, or a function from the `Visit` to either. `/index` searches them."""

    def __init__(self, routes=None):
        self.routes = dict(routes or {})
        self.visits = []
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self._server.request_queue_size = 64
        self._server.server_bind()
        self._server.server_activate()
        self._server.site = self
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.host}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def visits_to(self, path):
        return [visit for visit in self.visits if visit.path == path]

    def find(self, query):
        """The pages that have half of the query's words, those with the most first."""
        wanted = set(terms(query))
        pages = {path: page for path, page in self.routes.items() if isinstance(page, str)}
        shares = {path: len(wanted & set(terms(page))) / max(len(wanted), 1) for path, page in pages.items()}
        ranked = sorted((path for path in pages if shares[path] >= 0.5), key=lambda path: -shares[path])
        return [{"url": self.url + path, "title": path, "content": "A snippet."} for path in ranked]

    def answer(self, visit):
        route = self.routes.get(visit.path)
        if route is None and visit.path in ("/index", "/search"):  # the second plays a SearXNG
            return Raw(200, {"results": self.find(visit.query["q"]), "unresponsive_engines": []})
        answer = route(visit) if callable(route) else route
        return Raw(404) if answer is None else Raw(200, answer) if isinstance(answer, str) else answer


class _Handler(QuietHandler):
    def do_GET(self):
        address, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        visit = Visit(self.command, unquote(address.path), dict(parse_qsl(address.query)), self.headers, body)
        self.server.site.visits.append(visit)
        raw = self.server.site.answer(visit)
        kind, content = "text/html; charset=utf-8", raw.body
        if isinstance(content, dict):
            kind, content = "application/json", json.dumps(content)
        content = content.encode() if isinstance(content, str) else content
        try:
            self.send_response(raw.status)
            for name, value in ({"Content-Type": kind} | raw.headers).items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in [content] if isinstance(content, bytes) else content:
                self.wfile.write(chunk)
        except ConnectionError:
            pass  # the client had had enough

    do_POST = do_GET


@pytest.fixture
def site(settings):
    """A site that agents may fetch, and that also answers as the instance's SearXNG."""
    with Site() as served:
        settings.FLOWNEX_SEARXNG_URL, settings.FLOWNEX_FETCH_PRIVATE_HOSTS = served.url, [served.host]
        yield served


@contextmanager
def hosted_engines(settings, monkeypatch):
    """A stand-in for each engine, by name. All four are in use, and none is pointed at its real address."""
    from ddgs.engines.duckduckgo import Duckduckgo

    with Site() as searxng, Site() as tavily, Site() as perplexity, Site() as duckduckgo:
        settings.FLOWNEX_SEARXNG_URL = searxng.url
        settings.FLOWNEX_TAVILY_URL, settings.FLOWNEX_TAVILY_API_KEY = tavily.url, "tvly-key"
        settings.FLOWNEX_PERPLEXITY_URL, settings.FLOWNEX_PERPLEXITY_API_KEY = perplexity.url, "pplx-key"
        settings.FLOWNEX_DUCKDUCKGO = True
        monkeypatch.setattr(Duckduckgo, "search_url", f"{duckduckgo.url}/search")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield dict(zip(ENGINES, (searxng, tavily, perplexity, duckduckgo), strict=True))


@contextmanager
def searx_over(site):
    """A real searx. Its settings are written whole: one engine, no plugin turned on, and no checker."""
    program, port = require("searx-run"), free_port()
    engine = {
        "name": "site",
        "shortcut": "s",
        "engine": "json_engine",
        "enable_http": True,
        "timeout": 30,
        "search_url": f"{site.url}/index?q={{query}}",
        "results_query": "results",
        "url_query": "url",
        "title_query": "title",
        "content_query": "content",
    }
    options = {
        "general": {"debug": False, "instance_name": "test"},
        "search": {"safe_search": 0, "autocomplete": "", "default_lang": "all", "ban_time_on_fail": 0},
        "server": {
            "port": port,
            "bind_address": "127.0.0.1",
            "secret_key": "for the tests",
            "base_url": False,
        },
        "ui": {"default_theme": "oscar", "default_locale": ""},
        "outgoing": {"request_timeout": 30, "useragent_suffix": ""},
        "enabled_plugins": [],
        "engines": [engine],
        "locales": {"en": "English"},
        "doi_resolvers": {"none": site.url},
        "default_doi_resolver": "none",
    }
    options["search"] |= {"max_ban_time_on_fail": 0, "prefer_configured_language": False}
    options["server"] |= {"http_protocol_version": "1.0", "image_proxy": False, "method": "GET"}
    shared = Path("/usr/share/python3-searx")
    options["ui"] |= {"static_path": str(shared / "static"), "templates_path": str(shared / "templates")}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "settings.yml"
        path.write_text(json.dumps(options))
        with Server(
            url=f"http://127.0.0.1:{port}",
            command=[program],
            folder=Path(folder),
            ping=lambda url: socket.create_connection(("127.0.0.1", port)).close(),
            account={"env": {"PATH": os.environ["PATH"], "SEARX_SETTINGS_PATH": str(path)}},
            stop_with=signal.SIGTERM,
        ) as server:
            yield server.url
