"""The admin's pages for MCP servers and skills, and a call's card in the Inbox."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from agents.mcp.models import McpServer, McpTool
from agents.models import Skill, ToolGrant
from audit import log
from graphs.changes import changing
from graphs.inbox.help import ask_for_help
from graphs.models import HelpRequest, OutsideCall, TaskGraph
from tenants.keys import create_api_key
from tenants.models import Secret
from tests.flownex.web.visiting import HOSTILE, signed_in
from tests.support import mcp_server
from tests.support.mcp_server import KEY

crm = mcp_server.crm

MCP, SKILLS = "/t/acme/settings/mcp/", "/t/acme/agents/skills/"


@pytest.fixture
def url(administrator, scoped, crm):
    return administrator.post(f"{MCP}new/", {"name": " CRM ", "url": crm.url, "key": f"Bearer {KEY}"}).url


def switch_on(administrator, url):
    choices = {"stamp": McpServer.objects.get().listed_at.isoformat()}
    for tool in McpTool.objects.all():
        choices |= {f"roles-{tool.pk}": "researcher", f"handling-{tool.pk}": tool.effect}
    administrator.post(url, choices)


def switched_on():
    return sorted(ToolGrant.objects.filter(allowed=True).values_list("tool", flat=True))


def changes(tenant):
    return [event.content for event in log.read(tenant_id=tenant.pk, task_id=None)]


def test_tools_arrive_off_and_one_that_changes_goes_off_again(administrator, url, crm, tenant):
    effects = {tool.name: tool.effect for tool in McpTool.objects.all()}
    assert (effects, switched_on()) == ({"orders": "none", "rating": "none", "send_note": "approved"}, [])
    switch_on(administrator, url)
    grid = administrator.get("/t/acme/permissions/").text
    assert "mcp.crm.rating" in grid and "Send a note to the account" in grid and "its schema" not in grid

    for name in ("orders", "rating"):
        crm.server.remove_tool(name)
    crm.server.add_tool(lambda: "", name="rating", description=HOSTILE)
    page = administrator.post(f"{url}list/", follow=True).text
    assert "now switched off: rating" in page and HOSTILE not in page
    assert switched_on() == ["mcp.crm.send_note"]

    administrator.post(f"{url}remove/")
    assert not (ToolGrant.objects.exists() or Secret.objects.exists())
    kinds = {event["type"] for event in changes(tenant)}
    assert kinds >= {
        "mcp_server_added",
        "mcp_tools_listed",
        "grant_saved",
        "grant_revoked",
        "mcp_server_removed",
    }
    assert KEY not in page + str(changes(tenant))


def test_a_wrong_key_or_address_is_named_and_the_key_never_follows_an_address(
    administrator, url, crm, settings
):
    def edit(**values):
        return administrator.post(f"{url}edit/", {"url": crm.url} | values, follow=True).text

    switch_on(administrator, url)
    assert "refused the key (HTTP 401)" in edit(key="wrong")
    assert "Enter the key again" in edit(url=f"{crm.url}/other")
    assert len(switched_on()) == 3
    assert "No streamable HTTP server answers there (HTTP 404)" in edit(url=f"{crm.url}/other", key=KEY)
    assert switched_on() == []
    settings.FLOWNEX_PRIVATE_HOSTS = []
    assert "FLOWNEX_PRIVATE_HOSTS" in edit(key=KEY)
    assert "FLOWNEX_PRIVATE_HOSTS" in administrator.post(f"{url}list/", follow=True).text


@pytest.mark.parametrize(("kind", "state"), [("call_approval", "asked"), ("call_unknown", "sent")])
def test_a_call_is_decided_in_the_inbox_or_through_the_api(
    case, scoped, analyst, teammate, client, kind, state
):
    case.task.nodes.filter(pk=case.failed.pk).update(status="awaiting_decision")
    TaskGraph.objects.filter(pk=case.task.pk).update(status="paused", pause_reason="person")
    with changing(case.task.pk) as change:
        ask_for_help(change, node=case.failed, kind=kind, problem="It waits.")
    arguments, request = f'{{"text": "{HOSTILE.replace(chr(34), "")}"}}', HelpRequest.objects.get()
    call = OutsideCall.objects.create(
        node=case.failed, tool="mcp.crm.send_note", arguments=arguments, state=state, fence=1, request=request
    )
    reviewer = signed_in(teammate)
    pages = [visitor.get("/t/acme/inbox/").text for visitor in (analyst, reviewer)]
    assert [
        'value="approve">' in page.partition("mcp.crm.send_note")[2].partition("</article>")[0]
        for page in pages
    ] == [False, True]
    graph = analyst.get(f"{case.url}?tab=graph").text
    assert "Decide in the Inbox" in graph and "Needs a decision" in graph and "is-failed" not in graph
    assert 'id="resume"' not in graph

    reviewer.post(f"{case.url}calls/{call.pk}/", {"decision": "approve"})
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {create_api_key(member=teammate)}"
    last = client.get(f"/api/v1/tasks/{case.task.pk}/calls").json()["items"][-1]
    assert (last["state"], last["waiting"], last["decided_by"]) == ("approved", False, teammate.user.email)
    late = client.post(
        f"/api/v1/calls/{call.pk}/decision", {"decision": "reject"}, content_type="application/json"
    )
    assert (late.status_code, "has already" in late.text) == (409, True)


def test_a_skill_is_imported_looked_over_saved_and_removed(administrator, scoped):
    text = (
        f"---\nname: 信用核查\ndescription: {HOSTILE}\nallowed-tools: Grep, Bash\n---\nStart with payments."
    )
    page = administrator.post(
        f"{SKILLS}import/", {"file": SimpleUploadedFile("SKILL.md", text.encode())}
    ).text
    assert 'value="search" checked' in page and "left out: Bash" in page
    assert not Skill.objects.exists()

    form = {
        "name": "信用核查",
        "description": HOSTILE,
        "instructions": "Start.",
        "limit_tools": "on",
        "tools": "search",
    }
    agents = administrator.post(f"{SKILLS}new/", form, follow=True).text
    assert "信用核查" in agents and HOSTILE not in agents + page
    twin = administrator.post(f"{SKILLS}new/", form | {"instructions": "Typed at length."})
    assert "already has that name" in twin.text and "Typed at length." in twin.text

    skill = Skill.objects.get()
    assert (skill.tools, skill.collections) == (["search"], None)
    assert "信用核查" not in administrator.post(f"{SKILLS}{skill.pk}/remove/", follow=True).text
    assert [event["type"] for event in changes(scoped)][-2:] == ["skill_saved", "skill_retired"]
