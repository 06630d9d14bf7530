"""The Health page. Hosts, workers and other tenants are shown only to the instance's admin."""

from django.http import HttpResponse
from django.utils.translation import gettext_lazy as _

from flownex.operations import health as probes
from flownex.web.administration.usage import DAYS, HEIGHT, STEP, usage_charts
from flownex.web.visits import Visit, admin_page
from graphs.access import visible_tasks
from graphs.models import DailySpend, TaskNode
from tenants.scope import across_tenants

LISTED = 20
_SERVICES = {"database": _("Database"), "redis": _("Redis"), "storage": _("Storage"), "disk": _("Disk")}


@admin_page("GET", "HEAD")
def health(visit: Visit) -> HttpResponse:
    operator = visit.operator
    everywhere = operator and visit.request.GET.get("scope") == "instance"
    tenant_id = None if everywhere else visit.member.tenant_id
    checks, workers = probes.services(), probes.workers()
    oldest, alerts = probes.oldest_queued(tenant_id), probes.admin_requests(tenant_id)
    listed = list(alerts[:LISTED])
    named = [alert.task_id for alert in listed] + ([oldest.node.task_id] if oldest else [])
    context = {
        "operator": operator,
        "everywhere": everywhere,
        "problems": [check.summary for check in checks if not check.ok],
        "unserved": [role for role in TaskNode.Role.values if not any(role in one.roles for one in workers)],
        "any_worker": bool(workers),
        "checks": [(_SERVICES[check.name], check) for check in checks] if operator else [],
        "workers": workers if operator else [],
        "queued": probes.queued_nodes(tenant_id).count(),
        "oldest": oldest,
        "breakers": probes.open_breakers(tenant_id),
        "alerts": listed,
        "alert_count": alerts.count(),
        # Being an admin opens no task: the others are named by their ids.
        "readable": set(visible_tasks(visit.member).filter(pk__in=named).values_list("pk", flat=True)),
        "charts": usage_charts(across_tenants(DailySpend) if everywhere else DailySpend.objects.all()),
        "days": DAYS,
        "view_box": f"0 0 {DAYS * STEP} {HEIGHT}",
    }
    return visit.render("administration/health.html", context)
