"""For `benchmarks.screens`: an empty tenant, a crowded one, and the address of every page in them."""

import json
import re
from datetime import timedelta
from types import SimpleNamespace

from django.test import Client
from django.utils import timezone

from agents.mcp.models import McpTool
from agents.models import ModelEndpoint, Profile
from flownex.web.accounts.setup import password_link
from graphs.files.projects import create_project
from graphs.models import Citation, Claim, HelpRequest, OutsideCall, TaskGraph
from graphs.outside_calls import APPROVAL
from graphs.reports.editing import edit_report
from graphs.reports.wanted import Wanted, as_wanted
from graphs.research import open_the_web
from graphs.samples import SAMPLES, create_sample_task
from knowledge.documents import add_path, create_collection
from knowledge.ingest import read_version
from knowledge.models import DocumentVersion
from tenants.invitations import invite
from tenants.members import add_member, ensure_tenant
from tenants.models import Member, Tenant, User
from tenants.scope import tenant_scope
from tests.flownex.web import route_table
from tests.flownex.web.stuck import failed_request, paused_request
from tests.graphs.reports.stored import store_claim, store_node, store_source, store_task
from tests.support import tasks
from tests.support.library import upload
from tests.support.projects import put

EMAIL = "margaret.okonkwo-lindqvist@northbank.example"
LONG = (
    "对华东地区冷链物流与生鲜配送行业主要客户近三年的经营状况、现金流、"
    "对外担保及关联交易风险进行全面分析并提出授信建议"
)
FILE = "Quillmere_Foods_consolidated_financial_statements_and_notes_FY2025_audited_final_v12_signed"
TABS = ("report", "graph", "timeline", "claims", "files", "events", "replay")
PLACES = (
    "",
    "new/",
    "library/",
    "files/",
    "inbox/",
    "members/",
    "agents/",
    "permissions/",
    "settings/",
    "settings/mcp/",
    "health/",
    "audit/",
    "keys/",
)
PART = re.compile(r"<(?:\w+:)?(\w+)>")


def fill() -> tuple[str, dict[str, str]]:
    """Returns an admin's session, and each page's address by a short name."""
    add_member(tenant=ensure_tenant(code="empty", name="Northbank"), email=EMAIL, role="admin")
    add_member(tenant=ensure_tenant(code="junior", name="Northbank Retail"), email=EMAIL, role="analyst")
    add_member(tenant=ensure_tenant(code="closed", name="Northbank Leasing"), email=EMAIL, role="admin")
    Tenant.objects.filter(code="closed").update(suspended_at=timezone.now())
    tenant = ensure_tenant(code="crowded", name="Northbank Corporate and Institutional Credit")
    admin = add_member(tenant=tenant, email=EMAIL, role="admin", password="correct horse battery")
    User.objects.filter(pk=admin.user_id).update(is_instance_admin=True)
    colleagues = [
        add_member(tenant=tenant, email=f"colleague{number}@northbank.example", role="reviewer")
        for number in range(30)
    ]
    client = Client(SERVER_NAME="localhost")
    client.force_login(admin.user)
    with tenant_scope(tenant.pk):
        routes, chosen = _crowd(admin)
        token = invite(email="newcomer@northbank.example", role="analyst", actor=admin.user, invited_by=admin)
    for place in PLACES:
        chosen[f"empty-{_short(place) if place else 'tasks'}"] = f"/t/empty/{place}"
    for name, address in chosen.items():
        assert client.get(address).status_code == 200, name
    answers = {name: client.get(address) for name, address in routes.items()}
    shown = {
        name: routes[name]
        for name, answer in answers.items()
        if answer.status_code == 200 and b"<title>" in getattr(answer, "content", b"")
    }
    refused = {
        "error-403": "/t/junior/members/",
        "error-404": "/t/crowded/missing/",
        "suspended": "/t/closed/",
    }
    signed_out = {
        "outside-sign-in": "/account/sign-in/",
        "outside-reset": "/account/sign-in/reset/",
        "outside-join": f"/join/{token}/",
        "outside-set-password": password_link(colleagues[0].user, ""),
        "outside-spent-link": "/join/spent/",
    }
    return client.session.session_key, shown | chosen | refused | signed_out


def _crowd(admin: Member) -> tuple[dict[str, str], dict[str, str]]:
    """Returns every route's address, of which only some are pages, and the chosen pages."""
    for number in range(30):
        store_task(goal=LONG if number % 3 else f"Review the risks of customer {number}.")
    paused_request(admin, "budget", problem="The task has used its 200,000 tokens.")
    _call_to_approve(admin)
    stuck = failed_request(admin, title=LONG, goal=LONG, language="zh").task
    wide = _wide_graph()
    held = tasks.finish(tasks.start(review="each"))
    planned = tasks.finish(tasks.start(hold_plan=True))
    TaskGraph.objects.filter(pk__in=[held.pk, planned.pk]).update(audience="tenant")
    chinese, english = (
        tasks.finish(create_sample_task(creator=admin.user, language=language)) for language in ("zh", "en")
    )
    cited = Citation.objects.filter(claim__task=english, claim__sentences__isnull=False)
    quote, figure = cited.filter(query="").order_by("claim__position")[0], cited.exclude(query="")[0]
    shelved, project = _library(admin), create_project(name=LONG, owner=admin)
    put(project, admin, {f"notes/{FILE}{number}.md": tasks.NOTES for number in range(12)})

    def at(task: TaskGraph) -> str:
        return f"/t/crowded/tasks/{task.pk}/"

    node, waiting = quote.claim.node, held.nodes.filter(status="awaiting_review")[0]
    chinese_quote = Citation.objects.filter(claim__task=chinese, claim__sentences__isnull=False, query="")[0]
    case = SimpleNamespace(task=english, failed=node, quote=quote, shelved=shelved)
    case.profile = Profile.objects.get(name="researcher")
    _edit(chinese, admin)
    TaskGraph.objects.filter(pk=chinese.pk).update(pages_id=open_the_web(chinese.goal).pk)
    handoff = f"{node.folder.strip('/')}/handoff.json"
    table = DocumentVersion.objects.filter(
        document__collection=shelved.document.collection_id, document__name__endswith=".csv"
    )[0]
    return _every_route(case), {
        **{f"task-{tab}": f"{at(english)}?tab={tab}" for tab in TABS},
        "citation": f"{at(english)}?citation={quote.pk}&sentence={quote.claim.sentences.all()[0].pk}",
        "citation-figure": f"{at(english)}?citation={figure.pk}",
        "citation-chinese": f"{at(chinese)}?citation={chinese_quote.pk}",
        "task-research": f"{at(chinese)}?tab=research",
        "task-file": f"{at(english)}?tab=files&path={handoff}",
        "task-file-diff": f"{at(english)}?tab=files&path={handoff}&diff=1",
        "changes": f"{at(chinese)}changes/",
        "project-file": f"/t/crowded/files/{project.pk}/?path=notes/{FILE}1.md",
        "files-one-remove": f"/t/crowded/files/{project.pk}/remove/?path=notes/{FILE}1.md",
        "reading-view": f"{at(english)}?reading=1",
        "node": f"{at(english)}?tab=graph&node={node.key}",
        "running": at(wide),
        "running-node": f"{at(wide)}?node=n7",
        "stuck": at(stuck),
        "stuck-skip": f"{at(stuck)}nodes/{tasks.node(stuck, 'rivals').pk}/skip/",
        "held": at(held),
        "held-decision": f"{at(held)}nodes/{waiting.pk}/decision/",
        "rejected-claim": f"{at(wide)}claims/{Claim.objects.filter(task=wide)[0].pk}/",
        "planned": f"{at(planned)}plan/",
        "planned-node": f"{at(planned)}plan/node/",
        "planned-task": at(planned),
        "library-tables": f"/t/crowded/library/documents/{table.document_id}/?show=tables",
        "inbox-grouped": "/t/crowded/inbox/?group=cause",
        "library-search": "/t/crowded/library/?q=revenue",
    }


def _edit(task: TaskGraph, admin: Member) -> None:
    """A second version, with a sentence fewer and another heading."""
    first, *rest = as_wanted(task.latest_report()).sections
    first = first.model_copy(update={"title": LONG, "sentences": first.sentences[1:]})
    edit_report(task=task, base=1, wanted=Wanted(sections=(first, *rest)), member=admin)
    tasks.finish(task)


def _call_to_approve(admin: Member) -> None:
    request = failed_request(admin)
    HelpRequest.objects.filter(pk=request.pk).update(kind=APPROVAL)
    arguments = json.dumps({"customer": "Quillmere Foods", "note": LONG}, ensure_ascii=False, indent=2)
    OutsideCall.objects.create(
        node=request.node,
        request=request,
        tool="mcp.crm.add_note",
        arguments=arguments,
        state="asked",
        fence=1,
    )


def _wide_graph() -> TaskGraph:
    """Sixty nodes, caught halfway. The leases are long, so no worker takes them up."""
    task = store_task(goal=LONG, language="zh", status="dispatched")
    plan = store_node(task, "plan", role="planner")
    running = {"status": "running", "lease_until": timezone.now() + timedelta(days=30)}
    found = [
        store_node(task, f"n{n}", after=[plan], title=LONG[n:], **running if n % 4 == 3 else {})
        for n in range(44)
    ]
    weighed = [
        store_node(task, f"r{n}", after=found[n * 3 : n * 3 + 5], role="reasoner", status="pending")
        for n in range(14)
    ]
    store_node(task, "report", after=weighed, role="synthesizer", status="pending")
    source = store_source(task, f"{FILE}.pdf")
    for number, node in enumerate(found[:30]):
        reason = "The passage gives another year."
        store_claim(node, f"Revenue rose by {number}% in 2025.", source, verdict="rejected", reason=reason)
    return task


def _library(admin: Member) -> DocumentVersion:
    """Returns a version that has been read."""
    for number in range(26):
        create_collection(name=LONG[number:], owner=admin)
    collection = create_collection(name="Quillmere Foods", owner=admin)
    versions = add_path(collection=collection, path=SAMPLES["en"].sources)
    versions += [upload(f"{FILE}.md", tasks.NOTES, collection), upload(f"{LONG}.pdf", "Torn", collection)]
    for version in versions:
        read_version(version.pk)
    return versions[0]


def _every_route(case: SimpleNamespace) -> dict[str, str]:
    values = {name: make(case) for name, make in route_table.VALUES.items() if name != "call_id"}
    ModelEndpoint.objects.update(name="Our own server")
    for name in ("add_note", "look_up_customer_exposure_by_group"):
        effects = dict.fromkeys(("side_effects", "needs_approval"), name == "add_note")
        McpTool.objects.create(
            server_id=values["server_id"],
            name=name,
            description=LONG,
            schema={},
            says_read_only=False,
            **effects,
        )
    values |= {"tenant": "crowded", "call_id": 0}
    return {
        _short(route): "/" + PART.sub(lambda part: str(values[part[1]]), route) for route in route_table.PAGES
    }


def _short(route: str) -> str:
    words = PART.sub("one", route.removeprefix("t/<slug:tenant>/"))
    return words.strip("/").replace("/", "-") or ("tasks" if route else "home")
