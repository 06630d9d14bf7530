"""Stand-ins that refuse, ignore and add what each provider is known to. Each is a `script["*"]`."""

import json
import re

from tests.support.asking import error
from tests.support.model_server import PLAYS, Raw

STANDARD = {"model", "messages", "response_format", "temperature", "stream", "stream_options"}
STANDARD |= {"max_tokens", "max_completion_tokens", "reasoning_effort"}
# As the tokenizers of these models split text: a digit, a Chinese character, a short word, a few signs.
_TOKEN = re.compile(r" ?[A-Za-z]{1,7}|[\u3000-\uffff]|\d| ?[^\w\s]{1,3}|\S|\s+")


def prompt_tokens(body):
    return sum(len(_TOKEN.findall(message["content"])) + 5 for message in body["messages"])


def request_tokens(body):
    """All that a strict server counts against its window: the prompt, the schema and the reply's cap."""
    schema = json.dumps(body.get("response_format", ""), separators=(",", ":"))
    return prompt_tokens(body) + len(_TOKEN.findall(schema)) + cap(body)


def cap(body):
    return body.get("max_tokens") or body.get("max_completion_tokens") or 0


def form(body):
    return body.get("response_format", {}).get("type")


def played(asked):
    reply = {"risks": ["late"]} if asked.brief.get("goal") == "g" else PLAYS[asked.role](asked)
    return json.dumps(reply, ensure_ascii=False)


def completion(asked, finish="stop", usage=None, **message):
    choice = {"finish_reason": finish, "message": {"role": "assistant", "content": played(asked)} | message}
    counts = {"prompt_tokens": prompt_tokens(asked.body), "completion_tokens": 9} | (usage or {})
    return Raw(200, {"object": "chat.completion", "choices": [choice], "usage": counts})


def stream(asked, *, ends=True, usage_apart=True):
    text = played(asked)
    deltas = [{"reasoning_content": "Let me see."}, {"content": text[:5]}, {"content": text[5:]}]
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    if ends:
        chunks.append({"choices": [{"delta": {}, "finish_reason": "stop"}]})
    if ends and asked.body.get("stream_options") == {"include_usage": True}:
        chunks += [{"choices": []}] if usage_apart else []
        chunks[-1]["usage"] = {"prompt_tokens": prompt_tokens(asked.body), "completion_tokens": 9}
    events = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n" * ends
    return Raw(200, events, {"Content-Type": "text/event-stream"})


def _must_say_json(body):
    if form(body) == "json_object" and "json" not in json.dumps(body["messages"]).lower():
        return error(400, "'messages' must contain the word 'json' in some form.", param="messages")
    return None


def openai(asked, window=128_000):
    """A reasoning model. It takes no native tools, and a strict schema only if every field is required."""
    body = asked.body
    if unknown := sorted(body.keys() - STANDARD):
        return error(400, f"Unknown parameter: '{unknown[0]}'.", code="unknown_parameter", param=unknown[0])
    if "max_tokens" in body:
        message = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
        return error(400, message, code="unsupported_parameter", param="max_tokens")
    if "temperature" in body:
        message = "Unsupported value: 'temperature' does not support 0.2 with this model."
        return error(400, message, code="unsupported_value", param="temperature")
    schema = body.get("response_format", {}).get("json_schema", {})
    if schema.get("strict") and set(schema["schema"].get("required", ())) != set(
        schema["schema"]["properties"]
    ):
        return error(400, "Invalid schema for response_format: 'required' must include every key.")
    if request_tokens(body) > window:
        message = f"This model's maximum context length is {window} tokens."
        return error(400, message, code="context_length_exceeded", type="invalid_request_error")
    return _must_say_json(body) or completion(asked, usage={"prompt_tokens_details": {"cached_tokens": 128}})


def azure(asked, window=128_000):
    keywords = r'"((?:min|max)(?:Items|Length|imum)|pattern|format)": [^{]'
    if found := re.search(keywords, json.dumps(asked.body.get("response_format"))):
        return error(400, f"Invalid schema for response_format 'reply': '{found[1]}' is not permitted.")
    return openai(asked, window)


def deepseek(asked, window=128_000):
    body = asked.body
    if form(body) == "json_schema":
        return error(400, "This response_format type is unavailable now", code="invalid_request_error")
    if request_tokens(body) > window:
        message = f"This model's maximum context length is {window} tokens. However, you requested more."
        return error(400, message, code="invalid_request_error")
    thoughts = (
        {} if body.get("thinking") == {"type": "disabled"} else {"reasoning_content": '{"risks": ["no"]}'}
    )
    return _must_say_json(body) or completion(asked, usage={"prompt_cache_hit_tokens": 128}, **thoughts)


def qwen(asked, window=128_000):
    """A model that thinks only when it streams, and knows JSON mode but no schema."""
    body = asked.body
    if body.get("enable_thinking", True) and not body.get("stream"):
        message = "parameter.enable_thinking must be set to false for non-streaming calls"
        return error(400, message, code="invalid_parameter_error")
    if form(body) == "json_schema":
        return error(400, "response_format.type must be text or json_object", code="invalid_parameter_error")
    if prompt_tokens(body) > window:
        return error(400, f"Range of input length should be [1, {window}]", code="invalid_parameter_error")
    return _must_say_json(body) or completion(asked)


def qwen_streaming(asked, **options):
    """A model that always thinks, and so always streams and knows no JSON mode."""
    if not asked.body.get("stream"):
        return error(400, "This model only support stream mode, please enable the stream parameter.")
    if form(asked.body):
        return error(400, "Json mode response is not supported when enable_thinking is true")
    return stream(asked, **options)


def ollama(asked, window=128_000, keeps=1.0):
    """It cuts a prompt that is too long to `keeps` of the window, and answers as if nothing were amiss."""
    if prompt_tokens(asked.body) > window:
        counted = {"prompt_tokens": int(window * keeps) + (2 if keeps < 1 else 0)}
        return completion(asked, usage=counted, content='{"risks": ["made up from half a prompt"]}')
    return completion(asked, reasoning='{"risks": ["no"]}')


def vllm(asked, window=128_000):
    body = asked.body
    if "stream_options" in body and not body.get("stream"):
        return error(400, "Stream options can only be defined when `stream=True`.", code=400)
    if cap(body) > window:
        message = f"max_tokens={cap(body)} cannot be greater than max_model_len=max_total_tokens={window}."
        return error(400, message, code=400, param="max_tokens")
    if request_tokens(body) > window:
        return error(400, f"This model's maximum context length is {window} tokens. However…", code=400)
    return completion(asked, reasoning="Let me see.")


def llama_cpp(asked, window=128_000):
    """Only a schema is enforced, and the reasoning is left in the content."""
    if (tokens := prompt_tokens(asked.body)) > window:
        message = f"request ({tokens} tokens) exceeds the available context size ({window} tokens), try more"
        return error(400, message, code=400, type="exceed_context_size_error", n_ctx=window)
    answer = played(asked) if form(asked.body) == "json_schema" else "Sure, here you go."
    return completion(asked, content=f'<think>\nPerhaps {{"risks": ["no"]}}?\n</think>\n{answer}')


PROVIDERS = (openai, azure, deepseek, qwen, ollama, vllm, llama_cpp)
