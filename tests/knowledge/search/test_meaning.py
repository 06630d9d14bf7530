import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from knowledge.search import embed_pending, meaning, search
from tenants.refusal import Refusal
from tests.support.library import read_documents

TOPICS = [("car", "vehicle", "汽车"), ("rain", "weather"), ("wage", "salary")]
FILES = {"fleet.md": "We bought a car.", "site.md": "It may rain.", "staff.md": "The wage rose."}


class Embeddings(BaseHTTPRequestHandler):
    """A hosted model's stand-in, whose dimensions are the topics."""

    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        self.server.texts += texts
        vectors = [[float(any(word in text for word in topic)) for topic in TOPICS] for text in texts]
        data = [{"index": number, "embedding": vector} for number, vector in enumerate(vectors)]
        status, body = self.server.fault or (200, {"data": data[::-1]})
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(settings):
    with HTTPServer(("127.0.0.1", 0), Embeddings) as server:
        server.texts, server.fault = [], None
        settings.FLOWNEX_EMBEDDING_URL = f"http://127.0.0.1:{server.server_port}/v1"
        settings.FLOWNEX_EMBEDDING_MODEL = "topics"
        settings.FLOWNEX_EMBEDDING_KEY = "sk-secret"
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def versions(scoped):
    return read_documents(FILES)


def names(query, versions):
    return [hit.passage.version.document.name for hit in search(query, versions=versions)]


def test_nothing_is_sent_unless_a_model_is_named(endpoint, versions, settings):
    settings.FLOWNEX_EMBEDDING_MODEL = ""

    assert embed_pending() == 0
    assert names("car", versions) == ["fleet.md"]
    assert endpoint.texts == []


def test_search_uses_whatever_is_embedded_so_far(endpoint, versions):
    assert names("汽车", versions) == []
    assert endpoint.texts == []

    assert embed_pending(versions=versions[:2]) == 2
    assert names("汽车", versions) == ["fleet.md"]
    assert names("wage", versions) == ["staff.md"]
    assert names("salary", versions) == []

    assert embed_pending() == 1
    assert names("salary", versions) == ["staff.md"]


def test_a_stopped_run_resumes_without_embedding_anything_twice(endpoint, versions, monkeypatch):
    monkeypatch.setattr(meaning, "_STEP_PASSAGES", 1)

    def check():
        if endpoint.texts:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        embed_pending(check=check)

    assert [embed_pending(), embed_pending()] == [2, 0]
    assert sorted(endpoint.texts) == sorted(FILES.values())


def test_another_model_starts_afresh(endpoint, versions, settings):
    embed_pending()
    settings.FLOWNEX_EMBEDDING_MODEL = "other"

    assert names("vehicle", versions) == []
    assert embed_pending() == 3
    assert names("vehicle", versions) == ["fleet.md"]


@pytest.mark.parametrize(
    "fault",
    [
        (401, {"error": {"message": "sk-secret is wrong"}}),
        (200, {"data": []}),
        (200, {"data": [{"index": 0, "embedding": [1.0]}]}),
        (200, {"data": [{"index": 0, "embedding": None}]}),
        (200, "a sign-in page"),
    ],
)
def test_a_failing_model_is_named_and_search_goes_on_by_words(endpoint, versions, fault, caplog):
    embed_pending(versions=versions[:1])
    endpoint.fault = fault

    with pytest.raises(Refusal, match="embedding model topics failed") as refusal:
        embed_pending()

    assert names("car", versions) == ["fleet.md"]
    assert "words alone" in caplog.text
    assert "sk-secret" not in f"{refusal.value} {caplog.text}"


def test_local_models_without_the_extra_say_what_is_missing(versions, settings, monkeypatch):
    settings.FLOWNEX_LOCAL_MODELS = True
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)

    with pytest.raises(Refusal, match="“local” extra"):
        embed_pending()
