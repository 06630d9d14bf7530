"""The log says what happened, and holds nothing that a model was told or said."""

import re

from audit.models import Event
from flownex.web.event_names import NAMES
from graphs.control import roll_back_node
from graphs.models import Step
from tests.support.model_server import research
from tests.support.reviewing import approve_until, reject
from tests.support.tasks import COSTS, GOAL, NOTES, node, start

KEY = "sk-planted-key-0123456789"


def phrases(text):
    words = re.findall(r"[a-z0-9]+", text.replace("\\n", " ").lower())
    return {" ".join(words[at : at + 5]) for at in range(len(words) - 4)}


def test_no_prompt_source_or_secret_is_in_the_log(model, settings, rita):
    settings.OPENAI_API_KEY = KEY
    calls = [
        {"tool": "sql", "arguments": {"queries": ["SELECT 'planted-query'"]}},
        {"tool": "write_file", "arguments": {"name": "mine.md", "text": "planted-content"}},
        {"tool": "search", "arguments": {"query": "planted-search"}},
        {"tool": "search", "arguments": {"query": "steel", "top": "planted-argument"}},
        {"tool": "search", "arguments": {"query": "steel", "planted-name": 1}},
        {"tool": "read_file", "arguments": {"paths": ["planted-path"]}},
        {"tool": "read_file", "arguments": {"paths": ["shared/planted-missing"]}},
        {"tool": "planted-tool"},
    ]
    first = [{"calls": calls}]
    false = {"text": "The planted-claim costs $9.", "quotes": [{"passage": "1", "text": "planted-quote"}]}

    def researcher(asked):
        honest = research(asked)
        return first.pop() if first else honest | {"claims": [*honest["claims"], false]}

    model.script["researcher"] = researcher
    task = start(files={"notes.md": NOTES, "costs.csv": COSTS}, review="each")
    approve_until(rita, task, stop="risks")
    reject(rita, node(task, "risks"), reason="planted-rejection")
    approve_until(rita, task)
    roll_back_node(node=node(task, "facts"), actor=rita.user, reason="planted-repair", again=True)
    approve_until(rita, task)

    kinds = set(Event.objects.values_list("type", flat=True))
    assert kinds >= {"tool_call", "tool_denied", "verification_fail", "node_rejected", "repair_started"}
    assert kinds <= NAMES.keys()
    written = "\n".join(Event.objects.values_list("body", flat=True))
    prompts = "\n".join(message["content"] for asked in model.requests for message in asked.body["messages"])
    assert model.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert "planted-rejection" in prompts and phrases(NOTES) & phrases(prompts)
    assert re.findall(r"planted-\w+", written) == []
    causes = "\n".join(Step.objects.filter(kind="error").values_list("summary", flat=True))
    assert set(re.findall(r"planted-(\w+)", causes)) == {"name", "path", "missing", "tool"}
    # The goal is the first event's summary, so that the log says which task this is.
    worded = "\n".join(re.findall(r'"((?:[^"\\]|\\.)*)"', written))
    logged = {phrase for line in worded.splitlines() if " " in line for phrase in phrases(line)}
    assert logged & phrases(prompts) == phrases(GOAL)
