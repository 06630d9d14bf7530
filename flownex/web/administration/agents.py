"""The Agents page: model endpoints, profiles with their records, prices and budgets."""

from dataclasses import dataclass

from django.http import HttpResponse

from agents.endpoints import Model, choose_model, key_name, model_of, servers_model
from agents.models import ModelEndpoint, Profile
from agents.profiles import ensure_profiles, terms_of
from agents.skills.library import skills_in_use
from flownex.web.administration.budgets import unpriced_models
from flownex.web.administration.records import RECENT_TASKS, Record, profile_records
from flownex.web.amounts import meters
from flownex.web.plans.playbooks import playbooks_panel
from flownex.web.visits import Visit, admin_page
from graphs.limits.budgets import Amount, spent_this_month, tenant_limits
from graphs.models import Budget, Price, TaskNode
from tenants.secrets import has_secret


@dataclass(frozen=True)
class Row:
    profile: Profile
    model: Model
    timeout: float
    record: Record


@admin_page("GET", "HEAD")
def agents(visit: Visit) -> HttpResponse:
    ensure_profiles()
    records, prices = profile_records(), list(Price.objects.order_by("model"))
    profiles = sorted(
        Profile.objects.select_related("backup", "endpoint").order_by("-priority", "pk"),
        key=lambda profile: TaskNode.Role.values.index(profile.role),
    )
    rows = [
        Row(one, model_of(one), terms_of(one, engine="extractive").timeout, records[one.name])
        for one in profiles
    ]
    endpoints = list(ModelEndpoint.objects.order_by("name"))
    context = {
        **playbooks_panel(visit),
        "endpoints": [(endpoint, has_secret(key_name(endpoint))) for endpoint in endpoints],
        "servers_model": servers_model(),
        "default_model": choose_model(),
        "rows": rows,
        "skills": skills_in_use().defer("instructions"),
        "recent_tasks": RECENT_TASKS,
        "prices": prices,
        "unpriced": unpriced_models(),
        "task_caps": meters(Amount(), tenant_limits(Budget.Period.TASK)),
        "month": meters(spent_this_month(), tenant_limits(Budget.Period.MONTH)),
    }
    return visit.render("administration/agents.html", context)
