"""Tasks that call a real MCP server."""

import pytest

from agents.mcp import client
from agents.mcp.models import McpTool
from agents.mcp.servers import refresh_tools, register_server, set_tool
from graphs.changes import changing
from graphs.control import resume_task, retry_node
from graphs.models import HelpRequest, OutsideCall, Step, TaskNode
from graphs.recovery import recover_lost_lease
from graphs.removal.purging import purge_document
from graphs.review.call_decisions import decide_call
from graphs.tasks import create_task
from knowledge.access import NotAllowed
from tenants.members import add_member
from tenants.refusal import Refusal
from tests.support.mcp_server import KEY, RATING, crm  # noqa: F401  (a fixture)
from tests.support.model_server import plan, research
from tests.support.tasks import GOAL, NOTES, events, finish, node, report_text, start, statuses, upload

SEND = ("send_note", {"text": "Steel is late."})


@pytest.fixture
def admin(working):
    return add_member(tenant=working, email="admin@example.com", role="admin")


@pytest.fixture
def server(crm, admin, model):  # noqa: F811
    refresh_tools(
        server=register_server(name="CRM", url=crm.url, key=KEY, actor=admin.user), actor=admin.user
    )

    def one_node(asked):
        whole = plan(asked)
        return whole | {
            "subtasks": whole["subtasks"][:1],
            "outline": [{"title": "Facts", "subtasks": ["facts"]}],
        }

    model.script["planner"] = one_node
    return crm


def switch_on(name, admin, *, approval=False):
    tool = McpTool.objects.get(name=name)
    set_tool(
        tool=tool, roles=["researcher"], side_effects=tool.side_effects, approval=approval, actor=admin.user
    )


def calling(model, *calls, role="researcher"):
    """The role makes these calls in its first turn, and then quotes what it is shown."""
    wanted = [{"tool": f"mcp.crm.{name}", "arguments": arguments} for name, arguments in calls]
    model.script[role] = lambda asked: (
        research(asked)
        | ({} if any("mcp" in made["tool"] for made in asked.brief["calls_made"]) else {"calls": wanted})
    )


def last_shown(model):
    return str(model.asked("researcher")[-1].brief)


def decide(admin, approve, reason=""):
    call = HelpRequest.objects.get(closed_at=None).call
    return decide_call(call=call, approve=approve, reason=reason, actor=admin)


def test_a_tool_is_off_until_granted_and_then_its_answer_is_cited(server, admin, model):
    calling(model, ("rating", {"customer": "港口"}), ("orders", {}))
    task = finish(start())
    assert (server.looked_up, len(events(task, "tool_denied"))) == ([], 2)

    switch_on("rating", admin), switch_on("orders", admin)
    task = finish(start())
    assert RATING in report_text(task)
    citation = task.claims.get(text__contains="BBB", node__key="facts").citations.get()
    assert (citation.quote, citation.version.document.name) == (RATING, "crm.rating(customer=港口).md")
    assert "180" in last_shown(model)
    assert "BBB" not in str(events(task))


def test_an_executor_calls_a_tool_with_no_table_at_hand_and_only_it_may_quote_the_answer(
    server, admin, model
):
    tool = McpTool.objects.get(name="rating")
    set_tool(tool=tool, roles=["executor"], side_effects=False, approval=False, actor=admin.user)
    subtasks = [
        {"key": "rating", "role": "executor", "title": "Rating", "intent": "Ask the CRM"},
        {
            "key": "facts",
            "role": "researcher",
            "title": "Facts",
            "intent": "Risks",
            "queries": ["risk"],
            "depends_on": ["rating"],
        },
    ]
    outline = [{"title": "Facts", "subtasks": ["rating", "facts"]}]
    model.script["planner"] = lambda asked: plan(asked) | {"subtasks": subtasks, "outline": outline}
    calling(model, ("rating", {"customer": "港口"}), role="executor")

    def also_guess(asked):
        [quoted] = research(model.asked("executor")[-1])["claims"]
        return {"claims": [*research(asked)["claims"], quoted | {"text": "The rating is BBB."}]}

    model.script["researcher"] = also_guess
    task = finish(start(files={"notes.md": NOTES}))
    assert (server.looked_up, RATING in report_text(task)) == (["港口"], True)
    assert task.claims.get(text="The rating is BBB.").verdict == "rejected"


def test_wrong_arguments_never_leave_and_faults_come_back_without_the_key(server, admin, model):
    switch_on("rating", admin)
    wrong = [{"customer": 7}, {}, {"customer": "x", "all": True}]
    calling(
        model, *(("rating", each) for each in [*wrong, {"customer": "nobody"}, {"customer": "everybody"}])
    )
    task = finish(start())
    assert (server.looked_up, len(events(task, "tool_denied"))) == (["nobody", "everybody"], 3)
    assert "No such customer for [key]" in last_shown(model)
    assert "larger than the limit" in last_shown(model)
    assert KEY not in str([events(task), list(Step.objects.values()), [each.body for each in model.requests]])


def test_each_call_waits_for_its_own_approval_and_holds_no_worker(server, admin, model, working):
    switch_on("send_note", admin, approval=True)
    analyst = add_member(tenant=working, email="analyst@example.com", role="analyst")
    calling(model, SEND, ("send_note", {"text": "Second."}))
    task = finish(create_task(creator=analyst.user, goal=GOAL, sources=upload({"notes.md": NOTES})))
    assert (task.pause_reason, server.sent, node(task, "facts").lease_until) == ("person", [], None)
    assert statuses(task)["facts"] == "awaiting_decision"
    with pytest.raises(Refusal, match="Decide it in the Inbox"):
        resume_task(task=task, actor=analyst.user)

    with pytest.raises(NotAllowed):
        decide(analyst, True)
    first = decide(admin, True)
    with pytest.raises(Refusal, match=r"admin@example\.com has already"):
        decide_call(call=first, approve=False, actor=analyst)
    assert (finish(task).pause_reason, server.sent) == ("person", ["Steel is late."])

    decide(analyst, False, "One is enough.")
    assert (finish(task).status, server.sent) == ("completed", ["Steel is late."])
    assert "One is enough." in last_shown(model)
    assert len(model.asked("researcher")) == 2  # the waits cost no model call
    states = [event["data"]["state"] for event in events(task) if event["type"].startswith("outside_call")]
    assert states == ["asked", "approved", "sent", "answered", "asked", "declined"]


def test_a_retry_reuses_the_answer_and_asks_before_a_reworded_call(server, admin, model):
    switch_on("send_note", admin)
    calling(model, SEND, SEND)
    task = finish(start())
    retry_node(node=node(task, "facts"), actor=None)
    assert (finish(task).status, server.sent) == ("completed", ["Steel is late."])
    assert "number 1" in report_text(task)

    calling(model, ("send_note", {"text": "The steel for the new cranes is late."}))
    retry_node(node=node(task, "facts"), actor=None)
    assert (finish(task).pause_reason, len(server.sent)) == ("person", 1)
    assert decide(admin, True).repeats
    assert (finish(task).status, len(server.sent)) == ("completed", 2)
    assert task.sources.latest("pk").version.document.name == "crm.send_note(text=…).md"


@pytest.mark.parametrize(("again", "sent"), [(False, 1), (True, 2)])
def test_a_call_with_no_answer_goes_to_a_person(server, admin, model, monkeypatch, again, sent):
    switch_on("send_note", admin)
    calling(model, SEND)
    server.hanging, watch = True, client._Visit._watch

    async def until_it_has_acted(visit, seconds, check):
        return await watch(visit, seconds, lambda: server.sent and setattr(visit, "unusable", "Too slow."))

    with monkeypatch.context() as patch:
        patch.setattr(client._Visit, "_watch", until_it_has_acted)
        task = finish(start())
    server.hanging = False
    assert (HelpRequest.objects.get().kind, len(server.sent)) == ("call_unknown", 1)
    retry_node(node=node(task, "facts"), actor=None)  # which is no answer to the question
    assert (finish(task).pause_reason, len(server.sent)) == ("person", 1)

    decide(admin, again)
    assert (finish(task).status, len(server.sent)) == ("completed", sent)


def test_a_worker_that_dies_after_sending_leaves_the_intent_behind(server, admin, model, monkeypatch):
    switch_on("send_note", admin)
    calling(model, SEND)
    call_tool = client.call_tool

    def and_lose_the_lease(*arguments):
        assert OutsideCall.objects.get().state == "sent"
        reply, running = call_tool(*arguments), TaskNode.objects.get(key="facts")
        with changing(running.task_id) as change:
            recover_lost_lease(change, running)
        return reply

    monkeypatch.setattr(client, "call_tool", and_lose_the_lease)
    task = finish(start())
    assert (HelpRequest.objects.get().kind, server.sent) == ("call_unknown", ["Steel is late."])

    purge_document(document=task.sources.get().version.document, actor=admin)
    assert OutsideCall.objects.get().arguments == ""
    with pytest.raises(Refusal, match="purge"):
        decide(admin, True)


def test_a_call_that_could_not_be_sent_troubles_nobody(server, admin, model, settings):
    switch_on("send_note", admin)
    calling(model, SEND)
    settings.FLOWNEX_PRIVATE_HOSTS = []
    task = finish(start())
    assert (statuses(task)["facts"], OutsideCall.objects.get().state, server.sent) == (
        "completed",
        "unsent",
        [],
    )
    assert "private" in last_shown(model)
