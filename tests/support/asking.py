"""Ask a stand-in model directly, with no task around the call."""

import pytest

from agents.llm.asking import Asker
from agents.protocol import Notes, ProfileTerms
from tests.support.model_server import ModelServer, Raw

GOOD = '{"risks": ["late"]}'


class Unrecorded:
    def __init__(self):
        self.entries, self.usages = [], []

    def step(self, call, run):
        result = run()
        self.usages.append(result.usage)
        return result.value

    def emit(self, entry):
        self.entries.append(entry)

    def check(self):
        pass


@pytest.fixture
def server(settings):
    """The operator's model."""
    with ModelServer() as server:
        settings.OPENAI_BASE_URL = server.url
        yield server


def terms(model="m", *, window=32_000, **more):
    return ProfileTerms(name="p", model=model, timeout=60, max_steps=9, context_tokens=window, **more)


def ask(material=(), *, brief=None, journal=None, **options):
    asker = Asker(terms(**options), journal or Unrecorded())
    return asker.ask("reasoner", Notes, brief or {"goal": "g"}, material)


def in_turn(server, *replies):
    server.script["*"] = lambda asked: replies[min(len(server.requests), len(replies)) - 1]


def error(status, message="", headers=None, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, headers or {})
