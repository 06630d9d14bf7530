import json

import pytest

from agents.failures import BadReply, Failure, ModelDown, ModelRefused, TimedOut
from agents.llm.asking import Asker
from agents.llm.replies import Unusable, read_reply
from agents.protocol import Notes, ProfileTerms
from tests.support.model_server import ModelServer, Raw, Text
from tests.support.servers import free_port

GOOD = '{"risks": ["late"]}'


class Unrecorded:
    def step(self, call, run):
        return run().value

    def check(self):
        pass


@pytest.fixture
def server(settings):
    with ModelServer() as server:
        settings.OPENAI_BASE_URL = server.url
        yield server


def ask(material=(), context_tokens=32_000):
    terms = ProfileTerms(name="p", model="m", timeout=60, max_steps=9, context_tokens=context_tokens)
    return Asker(terms, Unrecorded()).ask("reasoner", Notes, {"goal": "g"}, material)


def in_turn(server, *replies):
    server.script["*"] = lambda asked: replies[min(len(server.requests), len(replies)) - 1]


def error(status, message="", **fields):
    return Raw(status, {"error": {"message": message, **fields}})


@pytest.mark.parametrize(
    "text",
    [
        f"```json\n{GOOD}\n```",
        f"Here it is: {GOOD} Hope that helps!",
        f'<think>maybe {{"risks": ["early"]}}</think>{GOOD}',
        f"so I will answer</think>\n{GOOD}",
        f"<think>{GOOD}</think>",
        "{'risks': ['late',], 'conclusions': null}",
        '{"risks": ["la\\u0000te"]}',
    ],
)
def test_untidy_replies_are_read(text):
    assert read_reply(text, Notes).risks == ("late",)


def test_a_latex_backslash_is_kept():
    assert read_reply(r'{"risks": ["\(x\) is 5\%"]}', Notes).risks == (r"\(x\) is 5\%",)


@pytest.mark.parametrize("text", ["", "   ", "I cannot help.", '{"other": 1}', '{"risks": 3}'])
def test_an_empty_or_foreign_reply_is_not_an_answer(text):
    with pytest.raises(Unusable):
        read_reply(text, Notes)


def test_a_cut_off_reply_is_asked_for_again_and_never_repaired(server):
    in_turn(server, Text('{"risks": ["price fell to 11', "length"), Text(GOOD))
    assert ask()[0].risks == ("late",)
    assert "cut off" in server.requests[1].body["messages"][-1]["content"]


def test_a_model_that_repeats_itself_to_the_cap_is_not_asked_again(server):
    in_turn(server, Text('{"risks": ["' + "the same few words, " * 400, "length"))
    with pytest.raises(BadReply, match="repeated itself"):
        ask()
    assert len(server.requests) == 1


def test_asking_again_is_bounded(server):
    in_turn(server, Text("no"))
    with pytest.raises(BadReply, match="3 tries"):
        ask()
    assert len(server.requests) == 3


def test_the_format_steps_down_and_is_remembered(server):
    refusal = error(400, "This response_format type is unavailable now")
    server.script["*"] = lambda asked: refusal if "response_format" in asked.body else Text(GOOD)
    ask()
    ask()
    formats = [request.body.get("response_format", {}).get("type") for request in server.requests]
    assert formats == ["json_schema", "json_object", None, None]


def test_the_output_cap_changes_its_name_when_told_to(server):
    in_turn(
        server, error(400, "Use 'max_completion_tokens' instead.", code="unsupported_parameter"), Text(GOOD)
    )
    ask()
    assert "max_completion_tokens" in server.requests[1].body
    assert "max_tokens" not in server.requests[1].body


def test_material_is_cut_to_the_window_and_shrinks_on_overflow(server):
    overflow = error(400, "request exceeds the available context size", type="exceed_context_size_error")
    server.script["*"] = lambda asked: overflow if len(json.dumps(asked.brief)) > 20_000 else Text(GOOD)
    _, shown = ask(["word " * 200] * 500)
    sizes = [len(request.material) for request in server.requests]
    assert 500 > sizes[0] > sizes[-1] == shown > 0


@pytest.mark.parametrize(
    ("reply", "raised", "cause"),
    [
        (error(401), ModelRefused, "refused the key"),
        (error(404), ModelRefused, "no such model"),
        (error(402), ModelRefused, "credit is spent"),
        (error(429, type="insufficient_quota"), ModelRefused, "credit is spent"),
        (error(429, code="rate_limit_exceeded"), ModelDown, "limiting our rate"),
        (error(503), ModelDown, "is failing"),
        (Raw(200, "<html>Sign in</html>"), ModelDown, "not with a chat completion"),
        (error(200), ModelDown, "not with a chat completion"),
        (error(400, "the secret prompt is bad", code="content_filter"), Failure, r"400, content_filter\)\.$"),
    ],
)
def test_a_providers_error_is_named_by_its_cause(server, reply, raised, cause):
    in_turn(server, reply)
    with pytest.raises(raised, match=cause):
        ask()


def test_an_unreachable_endpoint_is_named_without_its_password(settings):
    settings.OPENAI_BASE_URL = f"http://user:hunter2@127.0.0.1:{(port := free_port())}/v1"
    with pytest.raises(ModelDown, match=f"at 127.0.0.1:{port} cannot be reached"):
        ask()


def test_a_silent_model_times_out(server, settings):
    server.delay, settings.FLOWNEX_MODEL_TIMEOUT = 60, 0.2
    with pytest.raises(TimedOut):
        ask()
