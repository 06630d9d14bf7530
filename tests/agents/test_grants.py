"""A tenant's grants, as a node's sandbox applies them."""

import json
from dataclasses import replace

import pytest

import agents.tools
from agents.failures import Denied, Interrupted, Looping
from agents.models import RateCounter
from agents.sandbox import proxy
from agents.sandbox.bounds import Bounds
from agents.sandbox.grants import limit_collections, save_grant
from agents.sandbox.proxy import Sandbox
from agents.tools.tool import OpenArguments, Tool
from graphs.assignments import write_assignment
from graphs.attempts import run_attempt
from graphs.claims.inspection import inspect
from graphs.journal import MOST_REFUSALS, FencedJournal
from graphs.models import HelpRequest, TaskNode
from graphs.recovery import hand_back
from graphs.scheduler import claim_next
from graphs.task_json import task_json
from graphs.tasks import create_task
from knowledge.models import Collection, Passage
from tenants.members import add_member
from tenants.refusal import Refusal
from tests.support.model_server import research
from tests.support.tasks import COSTS, GOAL, NOTES, events, finish, node, remedies, start, upload

CRANES = {"query": "cranes"}


@pytest.fixture
def admin(working):
    return add_member(tenant=working, email="admin@example.com", role="admin")


@pytest.fixture
def grant(admin):
    def grant(tool, role="researcher", allowed=True, **limits):
        save_grant(role=role, tool=tool, allowed=allowed, bounds=Bounds(**limits), actor=admin.user)

    return grant


@pytest.fixture
def task(model, admin):
    """Planned, over two uploads and a Library collection of two more."""
    shelved = upload({"pay.md": "The cranes' drivers earn 90 a day.", "pay.csv": "Name,Pay\nAn,5\nBo,7\n"})
    Collection.objects.update(in_library=True, audience="tenant")
    sources = [*shelved, *upload({"notes.md": NOTES, "costs.csv": COSTS})]
    task = create_task(creator=admin.user, goal=GOAL, sources=sources)
    run_attempt(claim_next())
    return task


def attempt(key="facts"):
    """A new attempt at the node. An earlier one is handed back, as when its worker shuts down."""
    if (earlier := attempt.last) and TaskNode.objects.filter(pk=earlier.node.pk).exists():
        hand_back(earlier)
    TaskNode.objects.exclude(key=key).filter(status="ready").update(status="pending")
    attempt.last = claim_next()
    return Sandbox(write_assignment(attempt.last), FencedJournal(attempt.last))


attempt.last = None


def documents(found):
    return {passage["document"] for passage in found["passages"]}


def test_a_revoked_grant_stops_the_next_call_even_if_it_could_be_replayed(task, grant):
    attempt().call("search", CRANES)
    sandbox = attempt()
    sandbox.call("search", CRANES)
    assert len(events(task, "step_replayed")) == 1
    grant("search", allowed=False)
    with pytest.raises(Denied, match=r"^Refused search \(tool\): Its grant has been revoked. Use a granted"):
        sandbox.call("search", CRANES)
    assert "search" not in sandbox.tools()
    assert [event["data"]["check"] for event in events(task, "tool_denied")] == ["tool"]


def test_a_grant_that_is_widened_leaves_the_token_as_narrow_as_it_was(task, grant):
    grant("search", ranges={"top": {"max": 3}})
    sandbox = attempt()
    grant("search")
    with pytest.raises(Denied, match="top must be a number of at most 3"):
        sandbox.call("search", CRANES)
    assert attempt().call("search", CRANES)["passages"]


def test_a_narrowed_collection_is_gone_from_the_next_call_and_from_its_replay(task, grant):
    sandbox = attempt()
    assert "pay.md" in documents(sandbox.call("search", CRANES))
    grant("search", collections=["uploads"])
    assert documents(sandbox.call("search", CRANES)) == {"notes.md", "costs.csv"}
    with pytest.raises(Denied, match="No document that this node may read"):
        sandbox.call("search", CRANES | {"document": "pay.md"})


def test_a_closed_collection_cannot_be_quoted_by_guessing_a_passages_id(task, model, admin):
    limit_collections(role="researcher", collections=("uploads",), actor=admin.user)
    quote = {"passage": f"p{Passage.objects.get(text__contains='drivers').pk}", "text": "drivers earn"}
    model.script["researcher"] = lambda asked: {"claims": [{"text": "Drivers are paid.", "quotes": [quote]}]}
    run_attempt(claim_next())
    assert [claim.verdict for claim in task.claims.all()] == ["rejected"]
    assert "90 a day" not in json.dumps([a.body for a in model.requests if a.role != "planner"])


@pytest.mark.parametrize("role", ["reasoner", "executor"])
def test_a_role_that_is_shown_no_passages_quotes_none(task, model, role):
    passage = Passage.objects.get(text__contains="drivers")
    guess = {"text": passage.text, "quotes": [{"passage": f"p{passage.pk}", "text": passage.text}]}
    model.script["researcher"] = lambda asked: research(
        replace(
            asked, brief={"material": [item for item in asked.material if item.get("document") == "notes.md"]}
        )
    )
    model.script[role] = lambda asked: {"claims": [guess]}
    finish(task)
    assert {claim.verdict for claim in task.claims.filter(node__role=role)} == {"rejected"}


@pytest.mark.parametrize(("narrowed", "verdict"), [(False, "verified"), (True, "rejected")])
def test_the_gate_keeps_to_limits_set_during_the_attempt(task, model, admin, monkeypatch, narrowed, verdict):
    def shown(asked, words):
        return [item for item in asked.material if words in json.dumps(item)]

    def inspect_later(lease, *rest, **more):
        if narrowed:
            limit_collections(role=lease.node.role, collections=("uploads",), actor=admin.user)
        return inspect(lease, *rest, **more)

    monkeypatch.setattr("graphs.attempts.inspect", inspect_later)
    monkeypatch.setattr("graphs.streams.outflow.may_stream", lambda task: False)
    model.script["researcher"] = lambda asked: research(
        replace(asked, brief={"material": shown(asked, "drivers")})
    )
    model.script["executor"] = lambda asked: {
        "claims": [
            {"text": "An is paid 5.", "result": item["result"]}
            for item in shown(asked, '"An"')
            if "result" in item
        ]
    }
    claims = finish(task).claims.filter(node__role__in=["researcher", "executor"])
    assert set(claims.values_list("node__role", "verdict")) == {
        ("researcher", verdict),
        ("executor", verdict),
    }


def test_an_agent_loses_a_collection_when_the_tasks_creator_does(task, working):
    sandbox = attempt()
    other = add_member(tenant=working, email="other@example.com", role="analyst")
    assert "pay.md" in documents(sandbox.call("search", CRANES))
    Collection.objects.filter(in_library=True).update(audience="private", owner=other)
    assert documents(sandbox.call("search", CRANES)) == {"notes.md", "costs.csv"}


@pytest.mark.parametrize("limits", [{"tables": ["COSTS"]}, {"collections": ["uploads"]}])
def test_sql_reads_only_the_allowed_tables(task, grant, limits):
    grant("sql", role="executor", **limits)
    queries = ["SELECT sum(Cost) FROM costs", "SELECT (SELECT max(Pay) FROM pay) FROM costs", "SELEC 1"]
    allowed, barred, mistyped = attempt("figures").call("sql", {"queries": queries})["answers"]
    assert allowed["result"]["rows"] == [[320]]
    assert barred["error"].startswith('Refused sql (confinement): There is no table "pay"')
    assert ("Refused" in mistyped["error"], len(events(task, "tool_denied"))) == (False, 1)


def test_the_extractive_executor_keeps_to_its_tables(working, grant):
    grant("sql", role="executor", tables=["costs"])
    task = finish(start("What is the total cost in 2025?", {"a_pay.csv": COSTS, "costs.csv": COSTS}))
    computed = task.claims.filter(kind="computed").values_list(
        "citations__version__document__name", flat=True
    )
    assert (set(computed), events(task, "tool_denied")) == ({"costs.csv"}, [])


@pytest.mark.parametrize("engine", ["working", "model"])
def test_a_roles_own_searches_ask_for_no_more_hits_than_are_allowed(request, grant, engine):
    request.getfixturevalue(engine)
    grant("search", ranges={"top": {"max": 2.5}})
    grant("search_each", role="reviewer", ranges={"top": {"max": 1}})
    task = finish(start("How many old cranes are there?"))
    assert (task.status, task.claims.exists(), events(task, "tool_denied")) == ("completed", True, [])


@pytest.mark.parametrize("engine", ["working", "model"])
def test_a_report_does_not_call_the_sources_silent_when_searching_them_was_refused(request, grant, engine):
    request.getfixturevalue(engine)
    grant("search", allowed=False)
    text = task_json(finish(start("How many old cranes are there?"))).report.markdown
    assert "search" in text.partition("What is missing")[2]
    assert "The sources do not say" not in text


def test_folders_are_named_alike_in_every_task(task, grant):
    grant("write_file", folders=["own/notes"])
    sandbox = attempt()
    assert sandbox.call("write_file", {"name": "notes/a.md", "text": ""}) == {
        "path": "nodes/facts/notes/a.md"
    }
    with pytest.raises(Denied, match=r"own/notes2/a.md is not in an allowed folder"):
        sandbox.call("write_file", {"name": "notes2/a.md", "text": ""})


def test_a_limit_that_a_tool_cannot_have_is_refused(grant):
    for limits in ({"domains": ["a.test"]}, {"ranges": {"depth": {"max": 1}}}):
        with pytest.raises(Refusal, match="has no"):
            grant("search", **limits)


def test_a_rate_spans_attempts_spares_replays_and_frees_up(task, grant):
    grant("search", rates=[{"calls": 2, "seconds": 3600, "per": "task"}, {"calls": 3, "seconds": 7200}])
    first = attempt()
    first.call("search", {"query": "a"})
    first.call("search", {"query": "b"})
    again = attempt()
    again.call("search", {"query": "a"})
    for _ in range(4):  # a refused call is counted against no rate, and is no loop
        with pytest.raises(Denied, match="limit of 2 calls in 3600 s for this task"):
            again.call("search", {"query": "c"})
    for counter in RateCounter.objects.all():
        counter.slices = [(at - 3601, calls) for at, calls in counter.slices]
        counter.save()
    again.call("search", {"query": "c"})
    with pytest.raises(Denied, match="limit of 3 calls in 7200 s for this tenant"):
        again.call("search", {"query": "d"})


def test_the_third_same_call_is_stopped_but_a_replay_and_an_old_call_do_not_count(task, monkeypatch):
    first = attempt()
    first.call("search", CRANES)
    first.call("search", CRANES | {"top": 6})
    with pytest.raises(Looping):
        first.call("search", CRANES)
    again = attempt()
    for _ in range(3):
        again.call("search", CRANES)
    with pytest.raises(Looping):
        again.call("search", CRANES)
    monkeypatch.setattr(proxy, "LOOP_SECONDS", 0)
    assert again.call("search", CRANES)["passages"]


def test_a_loop_is_brought_to_a_person_while_other_branches_go_on(model, admin, client):
    calls = [{"tool": "search", "arguments": CRANES}]
    model.script["researcher"] = lambda a: (
        {"calls": calls} if a.brief["subtask"]["title"] == "Facts" else None
    )
    task = finish(start())
    assert (task.status, node(task, "risks").status) == ("paused", "completed")
    assert (HelpRequest.objects.get().kind, remedies(task)) == ("loop", ["ask"])
    client.force_login(admin.user)
    assert "“Facts” keeps repeating a call" in client.get("/t/acme/inbox/").text


def test_the_scheduler_ends_an_attempt_that_keeps_being_refused(model):
    calls = [{"tool": "shell"}] * 8
    model.script["researcher"] = lambda a: (
        {"calls": calls} if a.brief["subtask"]["title"] == "Facts" else None
    )
    task = finish(start())
    assert (task.status, remedies(task)) == ("completed", ["retry", "skip"])
    assert len(events(task, "tool_denied")) == 2 * MOST_REFUSALS


def test_a_stale_attempt_runs_no_tool(task, monkeypatch):
    stale = attempt()
    attempt()
    watched = replace(agents.tools.TOOLS["search"], run=lambda *_: pytest.fail("It ran."))
    monkeypatch.setitem(agents.tools.TOOLS, "search", watched)
    with pytest.raises(Interrupted):
        stale.call("search", CRANES)


@pytest.fixture
def ledger(monkeypatch):
    """A tool that the tenant added, whose answer is large."""
    tool = Tool(
        name="erp.ledger",
        description="",
        arguments=OpenArguments,
        answer=OpenArguments,
        schema={"properties": {"book": {"type": "string"}}},
        run=lambda arguments, access: OpenArguments(lines=[f"line {n}" for n in range(5_000)]),
        summary=lambda arguments: "",
    )
    monkeypatch.setattr(agents.tools, "TENANT_TOOLS", (lambda: [tool],))
    return tool.name


def test_a_tenants_own_tool_is_off_until_granted_and_then_limited_like_any(task, grant, ledger):
    with pytest.raises(Denied, match="not granted"):
        attempt().call(ledger, {"book": "sales"})
    grant(ledger, choices={"book": ["sales"]})
    sandbox = attempt()
    assert sandbox.call(ledger, {"book": "sales"})
    for arguments in ({"book": "pay"}, {}, {"book": ["sales", "pay"]}):
        with pytest.raises(Denied, match="book must be one of: sales"):
            sandbox.call(ledger, arguments)
    with pytest.raises(Refusal, match="never"):
        grant(ledger, role="synthesizer")


def test_a_large_answer_goes_to_the_nodes_folder_and_is_read_in_parts(model, grant, ledger):
    def play(asked):
        answers = [item["answer"] for item in asked.material if "answer" in item]
        if not answers:
            return {"calls": [{"tool": ledger}]}
        if len(answers) == 1:
            arguments = {"reference": answers[0]["reference"], "start": answers[0]["characters"] - 13}
            return {"calls": [{"tool": "read_output", "arguments": arguments}]}
        return None

    grant(ledger)
    model.script["researcher"] = play
    task = finish(start())
    part, reference = (item["answer"] for item in model.asked("researcher")[-1].material if "answer" in item)
    assert part == {"text": '"line 4999"]}', "next_start": None}
    assert "line 2500" not in json.dumps([asked.body for asked in model.requests])
    assert reference["reference"] in [file["path"] for file in node(task, "risks").output_manifest]
