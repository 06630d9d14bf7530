import pytest

from agents.failures import Denied
from agents.sandbox.proxy import Sandbox
from agents.sandbox.tokens import open_token, sign
from graphs.assignments import write_assignment
from graphs.attempts import run_attempt
from graphs.journal import FencedJournal
from graphs.models import Step, TaskNode
from graphs.scheduler import claim_next
from knowledge.ingest import read_version
from tests.support.tasks import events, start, upload


@pytest.fixture
def task(model):
    task = start()
    run_attempt(claim_next())
    return task


def researcher(**changes):
    lease = claim_next()
    assignment = write_assignment(lease)
    return Sandbox(
        assignment.model_copy(update={k: make(assignment) for k, make in changes.items()}),
        FencedJournal(lease),
    )


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("sql", {"queries": ["SELECT 1"]}, "not granted"),
        ("shell", {}, "not granted"),
        ("search", {"query": "x", "top": 10_000}, "arguments"),
        ("read_file", {"paths": ["nodes/risks/claims.json"]}, "not among this node's inputs"),
        ("read_file", {"paths": ["nodes/facts/../risks/claims.json"]}, "plain relative path"),
        ("write_file", {"name": "../risks/x.md", "text": ""}, "plain relative path"),
        ("write_file", {"name": "claims.json", "text": "[]"}, "reserved"),
    ],
)
def test_a_call_out_of_bounds_is_refused_and_recorded(task, tool, arguments, cause):
    with pytest.raises(Denied, match=cause):
        researcher().call(tool, arguments)
    [event] = events(task, "tool_denied")
    assert event["summary"] == event["data"]["tool"] == ("?" if tool == "shell" else tool)
    assert cause in Step.objects.get(pk=event["data"]["cause"]).summary


@pytest.mark.parametrize(
    ("token", "cause"),
    [
        (lambda given: given.token.replace('"search"', '"sql"'), "signature"),
        (lambda given: sign(open_token(given.token).model_copy(update={"expires": 0})), "expired"),
        (lambda given: write_assignment(claim_next()).token, "another attempt"),
    ],
)
def test_a_forged_expired_or_borrowed_token_opens_nothing(task, token, cause):
    with pytest.raises(Denied, match=cause):
        researcher(token=token).call("search", {"query": "cranes"})


def test_search_sees_only_the_tasks_own_sources(task):
    read_version(upload({"other.md": "The cranes of another task are secret."})[0].pk)
    found = researcher().call("search", {"query": "cranes"})
    assert {passage["document"] for passage in found["passages"]} == {"notes.md"}


def test_a_node_can_narrow_its_tools_and_sources_but_not_widen_them(task):
    TaskNode.objects.update(tools=["search", "sql"], knowledge_access=[])
    sandbox = researcher()
    assert sandbox.tools() == ["search"]
    assert sandbox.call("search", {"query": "cranes"}) == {"passages": []}
