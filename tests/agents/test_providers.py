"""One client against a stand-in for each provider."""

import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from functools import partial

import pytest
from pydantic import Field

from agents.failures import BadReply, Failure, Interrupted, ModelDown, ModelRefused, TimedOut
from agents.llm.asking import Asker
from agents.protocol import Message
from tests.support import providers
from tests.support.asking import GOOD, Unrecorded, ask, error, in_turn, terms
from tests.support.model_server import Raw, Text
from tests.support.providers import PROVIDERS, completion, form, prompt_tokens
from tests.support.servers import free_port

PAGES = ["The harbour board met again in the spring, and approved the purchase of two cranes. " * 6] * 400
QUOTA = "You exceeded your current quota, please check your plan and billing details."


@pytest.mark.parametrize(
    ("provider", "settles_on"),
    [
        (providers.openai, {"json_schema", "max_completion_tokens"}),
        (providers.azure, {"json_schema", "max_completion_tokens"}),
        (providers.deepseek, {"json_object", "max_tokens", "temperature"}),
        (providers.qwen, {"json_object", "max_tokens", "temperature", "enable_thinking"}),
        (providers.qwen_streaming, {None, "max_tokens", "temperature", "stream", "stream_options"}),
        # It would ignore max_completion_tokens, and take a temperature of 1.
        (providers.ollama, {"json_schema", "max_tokens", "temperature"}),
        (providers.vllm, {"json_schema", "max_tokens", "temperature"}),
        (providers.llama_cpp, {"json_schema", "max_tokens", "temperature"}),
    ],
)
def test_each_provider_is_understood_and_what_worked_is_remembered(server, provider, settles_on):
    server.script["*"] = provider
    assert ask()[0].risks == ("late",)
    server.requests.clear()
    assert ask()[0].risks == ("late",)
    [body] = [request.body for request in server.requests]
    assert {form(body), *body} - {"model", "messages", "response_format"} == settles_on


def test_the_format_steps_down_to_a_plain_prompt(server):
    refusal = error(400, "This response_format type is unavailable now")
    server.script["*"] = lambda asked: refusal if form(asked.body) else Text(GOOD)
    ask()
    ask()
    assert [form(request.body) for request in server.requests] == ["json_schema", "json_object", None, None]


def test_a_step_down_that_did_not_help_is_forgotten(server):
    in_turn(server, *[error(400, "Bad JSON in the request")] * 3, Text(GOOD))
    with pytest.raises(Failure, match="refused the request"):
        ask()
    ask()
    assert form(server.requests[-1].body) == "json_schema"


def test_limits_that_azure_refuses_in_a_schema_are_checked_in_code(server):
    class Bounded(Message):
        title: str = Field("", max_length=9)
        risks: tuple[str, ...] = Field(min_length=2)

    server.script["*"] = providers.azure
    with pytest.raises(BadReply, match="at least 2"):
        Asker(terms(), Unrecorded()).ask("reasoner", Bounded, {"goal": "g"})
    assert {form(request.body) for request in server.requests} == {"json_schema"}
    assert "title" in server.requests[0].body["response_format"]["json_schema"]["schema"]["properties"]


@pytest.mark.parametrize(
    "complaint",
    [
        "max_tokens is too large: 8000. This model supports at most 4096 completion tokens.",
        "Invalid max_tokens value, the valid range of max_tokens is [1, 4096]",
    ],
)
def test_the_output_cap_comes_down_to_the_models_own(server, complaint):
    server.script["*"] = lambda asked: (
        error(400, complaint) if asked.body["max_tokens"] > 4096 else Text(GOOD)
    )
    ask()
    assert server.requests[-1].body["max_tokens"] == 4096


@pytest.mark.parametrize(
    "provider",
    [
        providers.openai,
        providers.deepseek,
        providers.qwen_streaming,
        partial(providers.qwen_streaming, usage_apart=False),
    ],
)
def test_the_providers_own_counts_are_charged(server, provider):
    server.script["*"], journal = provider, Unrecorded()
    ask(journal=journal)
    [usage], body = journal.usages, server.requests[-1].body
    assert (usage.input_tokens, usage.output_tokens) == (prompt_tokens(body), 9)
    assert usage.cached_tokens == (0 if body.get("stream") else 128)


def test_a_stream_that_breaks_off_is_no_answer(server):
    server.script["*"], journal = partial(providers.qwen_streaming, ends=False), Unrecorded()
    with pytest.raises(BadReply, match="cut off"):
        ask(journal=journal)
    charged = journal.usages[-1]  # though its counts never came
    assert charged.input_tokens >= prompt_tokens(server.requests[-1].body) and charged.output_tokens > 0


@pytest.mark.parametrize("ending", ["closed", "error"])
def test_a_stream_that_fails_midway_is_an_outage(server, ending):
    def failing(asked):
        reply = providers.qwen_streaming(asked, ends=False)
        if reply.status == 200 and ending == "closed":
            reply.headers["Content-Length"] = "99999"
        elif reply.status == 200:
            reply.body += 'data: {"error": {"message": "overloaded"}}\n\n'
        return reply

    server.script["*"] = failing
    with pytest.raises(ModelDown):
        ask()
    assert not form(server.requests[-1].body) and form(server.requests[-2].body)


def test_json_mode_that_is_accepted_but_not_enforced_is_asked_for_again(server):
    in_turn(server, error(400, "json_schema is unknown"), Text("Sure, here you go."), Text(GOOD))
    assert ask()[0].risks == ("late",)
    assert [form(request.body) for request in server.requests[1:]] == ["json_object"] * 2


@pytest.mark.parametrize(
    ("first", "told"),
    [
        ({"finish": "length"}, "cut off"),
        ({"finish": "insufficient_system_resource"}, "cut off"),
        ({"finish": "aborted"}, "cut off"),
        ({"finish": "content_filter"}, "withheld"),
        ({"refusal": "I cannot help with that.", "content": None}, "withheld"),
        ({"content": " " * 40, "reasoning_content": 'I might say {"risks": ["no"]}'}, "no JSON object"),
    ],
)
def test_a_reply_that_did_not_end_well_is_asked_for_again(server, first, told):
    server.script["*"] = lambda asked: Text(GOOD) if server.requests[1:] else completion(asked, **first)
    assert ask()[0].risks == ("late",)
    assert told in server.requests[1].body["messages"][-1]["content"]


@pytest.mark.parametrize("odd", [{"finish": "eos"}, {"content": None, "reasoning": GOOD}])
def test_an_unknown_ending_or_an_answer_filed_as_reasoning_is_read(server, odd):
    server.script["*"] = partial(completion, **odd)
    assert (ask()[0].risks, len(server.requests)) == (("late",), 1)


@pytest.mark.parametrize(
    ("provider", "switch", "sign"),
    [
        (providers.deepseek, "thinking", {"reasoning_content": "Hmm"}),
        (providers.vllm, "chat_template_kwargs", {"reasoning": "Hmm"}),
        (
            providers.openai,
            "reasoning_effort",
            {"usage": {"completion_tokens_details": {"reasoning_tokens": 9}}},
        ),
    ],
)
def test_a_model_that_thinks_until_the_cap_is_told_to_think_less(server, provider, switch, sign):
    server.script["*"] = lambda asked: (
        provider(asked) if switch in asked.body else completion(asked, "length", content="", **sign)
    )
    assert ask()[0].risks == ("late",)


@pytest.mark.parametrize("provider", [*PROVIDERS, partial(providers.ollama, keeps=0.5)])
def test_a_smaller_window_than_was_set_shrinks_the_context_for_good(server, provider):
    server.script["*"], journal = partial(provider, window=4_096), Unrecorded()
    reply, shown = ask(PAGES, journal=journal)
    assert reply.risks == ("late",) and 5 < shown == len(server.requests[-1].material)
    assert prompt_tokens(server.requests[-1].body) < 4_096
    assert {entry.type for entry in journal.entries} == {"context_shrunk"}
    server.requests.clear()
    ask(PAGES)
    assert all(prompt_tokens(request.body) < 4_096 for request in server.requests)
    assert providers.cap(server.requests[-1].body) > 0


@pytest.mark.parametrize("keeps", [1, 0.5])
def test_a_prompt_that_ollama_only_just_cut_is_noticed(server, keeps):
    server.script["*"] = partial(providers.ollama, window=4_096, keeps=keeps)
    figures = [" ".join(map(str, range(1_000, 1_100)))] * 8
    assert ask(figures)[0].risks == ("late",)
    assert 4_096 < prompt_tokens(server.requests[0].body) < 5_000
    server.requests.clear()
    assert (ask(figures)[0].risks, len(server.requests)) == (("late",), 1)


def test_a_count_that_is_round_by_chance_shrinks_nothing(server):
    server.script["*"] = lambda asked: completion(
        asked, usage={"prompt_tokens": 1_008 + 16 * len(server.requests)}
    )
    journal = Unrecorded()
    assert ask(PAGES[:2], journal=journal)[1] == 2
    assert (len(server.requests), journal.entries) == (2, [])


@pytest.mark.parametrize(
    "refusal",
    [
        error(429, "Request too large on tokens per min (TPM): Limit 9000, Requested 31000.", type="tokens"),
        Raw(413, "<html>Request Entity Too Large</html>"),
        error(400, "The input exceeds the context window of this model."),
    ],
)
def test_a_request_that_is_too_large_in_another_way_shrinks(server, refusal):
    server.script["*"] = lambda asked: refusal if providers.request_tokens(asked.body) > 9_000 else Text(GOOD)
    _, shown = ask(PAGES)
    assert len(server.requests[0].material) > shown > 0


def test_a_window_too_small_for_any_work_is_named(server):
    server.script["*"] = partial(providers.llama_cpp, window=512)
    with pytest.raises(BadReply, match="context window of the model m is too small"):
        ask(PAGES)


@pytest.mark.parametrize("headers", [{"retry-after-ms": "300", "retry-after": "900"}, {"retry-after": "0.3"}])
def test_a_short_rate_limit_is_waited_out(server, headers):
    opens = []

    def limited(asked):
        opens.append(time.monotonic() + 0.3)
        return Text(GOOD) if time.monotonic() >= opens[0] else error(429, headers=headers)

    server.script["*"] = limited
    assert (ask()[0].risks, len(server.requests)) == (("late",), 2)


def test_waiting_is_bounded_and_ends_when_the_task_is_cancelled(server):
    in_turn(server, error(429, headers={"retry-after-ms": "1"}))
    with pytest.raises(ModelDown):
        ask()
    assert len(server.requests) == 4

    class Cancelled(Unrecorded):
        def check(self):
            raise Interrupted

    in_turn(server, error(429, headers={"retry-after": "20"}))
    with pytest.raises(Interrupted):
        ask(journal=Cancelled())


@pytest.mark.parametrize(("told", "seconds"), [("600", 600), (timedelta(minutes=10), 600), ("soon", 0)])
def test_a_long_rate_limit_is_left_to_the_tasks_pause(server, told, seconds):
    text = told if isinstance(told, str) else format_datetime(datetime.now(UTC) + told, usegmt=True)
    in_turn(server, error(429, code="rate_limit_exceeded", headers={"retry-after": text}))
    with pytest.raises(ModelDown, match="limiting our rate") as raised:
        ask()
    assert raised.value.retry_after == pytest.approx(seconds, rel=0.2)


@pytest.mark.parametrize(
    "reply",
    [
        error(429, QUOTA, type="insufficient_quota", code="insufficient_quota"),
        error(429, type="insufficient_quota", code="credit_balance_exhausted"),
        error(429, code="project_spend_limit_exceeded"),
        error(429, code="organization_usage_limit_exceeded"),
        error(402, "Insufficient Balance"),
        error(400, code="Arrearage"),
        error(403, code="AllocationQuota.FreeTierOnly"),
        error(429, code="PrepaidBillOverdue"),
        error(429, code="PostpaidBillOverdue"),
        error(429, "Free allocated quota exceeded.", type="insufficient_quota"),
    ],
)
def test_spent_credit_is_named_and_not_tried_again(server, reply):
    in_turn(server, reply)
    with pytest.raises(ModelRefused, match="credit is spent"):
        ask()
    assert len(server.requests) == 1


@pytest.mark.parametrize("code", ["insufficient_quota", "limit_requests", "limit_burst_rate"])
def test_qwens_quota_is_only_a_rate_limit(server, code):
    in_turn(server, error(429, QUOTA, type=code, code=code))
    with pytest.raises(ModelDown, match="limiting our rate"):
        ask(model="qwen-plus")


@pytest.mark.parametrize(
    ("reply", "raised", "cause"),
    [
        (error(401), ModelRefused, "refused the key"),
        (error(404), ModelRefused, "no such model"),
        (Raw(301, headers={"Location": "/elsewhere"}), ModelRefused, "no such model or path"),
        *((error(status), ModelDown, "is failing") for status in (408, 409, 500, 503)),
        (Raw(200, "<html>Sign in</html>"), ModelDown, "not with a chat completion"),
        (Raw(200, "{", {"Content-Type": "application/json"}), ModelDown, "not with a chat completion"),
        (Raw(200, {"choices": [{"message": {"content": 5}}]}), ModelDown, "not with a chat completion"),
        (error(200), ModelDown, "not with a chat completion"),
        (error(400, "the secret prompt is bad", code="content_filter"), Failure, r"400, content_filter\)\.$"),
    ],
)
def test_an_error_is_named_by_its_cause_and_the_library_retries_nothing(server, reply, raised, cause):
    in_turn(server, reply)
    with pytest.raises(raised, match=cause):
        ask()
    assert len(server.requests) == 1


def test_an_unreachable_endpoint_is_named_without_its_password(settings):
    settings.OPENAI_BASE_URL = f"http://user:hunter2@127.0.0.1:{(port := free_port())}/v1"
    with pytest.raises(ModelDown, match=f"at 127.0.0.1:{port} cannot be reached"):
        ask()


def test_a_silent_model_times_out(server, settings):
    server.delay, settings.FLOWNEX_MODEL_TIMEOUT = 60, 0.2
    with pytest.raises(TimedOut):
        ask()
    assert len(server.requests) <= 1
