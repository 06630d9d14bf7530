"""For `benchmarks.screens`: an empty tenant, a crowded one, and the address of every page in them."""

import re
from datetime import timedelta
from types import SimpleNamespace

from django.test import Client
from django.utils import timezone

from agents.models import ModelEndpoint, Profile
from graphs.files.projects import create_project
from graphs.models import Citation, Claim, TaskGraph
from graphs.samples import SAMPLES, create_sample_task
from knowledge.documents import add_path, create_collection
from knowledge.ingest import read_version
from tenants.members import add_member, ensure_tenant
from tenants.models import Member, User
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
PART = re.compile(r"<(?:\w+:)?(\w+)>")


def fill() -> tuple[str, dict[str, str]]:
    """Returns an admin's session, and each page's address by a short name."""
    add_member(tenant=ensure_tenant(code="empty", name="Northbank"), email=EMAIL, role="admin")
    tenant = ensure_tenant(code="crowded", name="Northbank Corporate and Institutional Credit")
    admin = add_member(tenant=tenant, email=EMAIL, role="admin", password="correct horse battery")
    User.objects.filter(pk=admin.user_id).update(is_instance_admin=True)
    for number in range(30):
        add_member(tenant=tenant, email=f"colleague{number}@northbank.example", role="reviewer")
    client = Client(SERVER_NAME="localhost")
    client.force_login(admin.user)
    with tenant_scope(tenant.pk):
        pages = _crowd(admin)
    for name in ("", "new", "library", "files", "inbox", "members", "agents", "health", "audit", "keys"):
        pages[f"empty-{name or 'tasks'}"] = f"/t/empty/{name}/".replace("//", "/")
    answers = {name: client.get(address) for name, address in pages.items()}
    shown = {
        name: pages[name]
        for name, answer in answers.items()
        if answer.status_code == 200 and b"<title>" in getattr(answer, "content", b"")
    }
    return client.session.session_key, shown | {"missing": "/t/crowded/missing/"}


def _crowd(admin: Member) -> dict[str, str]:
    for number in range(30):
        store_task(goal=LONG if number % 3 else f"Review the risks of customer {number}.")
    paused_request(admin, "budget", problem="The task has used its 200,000 tokens.")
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
    shelved = _library(admin)

    def at(task: TaskGraph) -> str:
        return f"/t/crowded/tasks/{task.pk}/"

    node, waiting = quote.claim.node, held.nodes.filter(status="awaiting_review")[0]
    chinese_quote = Citation.objects.filter(claim__task=chinese, claim__sentences__isnull=False, query="")[0]
    case = SimpleNamespace(task=english, failed=node, quote=quote, shelved=shelved)
    case.profile = Profile.objects.get(name="researcher")
    return _every_route(case) | {
        **{f"task-{tab}": f"{at(english)}?tab={tab}" for tab in TABS},
        "citation": f"{at(english)}?citation={quote.pk}&sentence={quote.claim.sentences.all()[0].pk}",
        "citation-figure": f"{at(english)}?citation={figure.pk}",
        "citation-chinese": f"{at(chinese)}?citation={chinese_quote.pk}",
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
        "inbox-grouped": "/t/crowded/inbox/?group=cause",
        "library-search": "/t/crowded/library/?q=revenue",
    }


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


def _library(admin: Member) -> object:
    """Returns a version that has been read."""
    project = create_project(name=LONG, owner=admin)
    put(project, admin, {f"notes/{FILE}{number}.md": tasks.NOTES for number in range(12)})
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
    values |= {"tenant": "crowded", "call_id": 0}
    return {
        _short(route): "/" + PART.sub(lambda part: str(values[part[1]]), route) for route in route_table.PAGES
    }


def _short(route: str) -> str:
    words = PART.sub("one", route.removeprefix("t/<slug:tenant>/"))
    return words.strip("/").replace("/", "-") or ("tasks" if route else "home")
