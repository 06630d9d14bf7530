"""The addresses under /t/TENANT/agents/."""

from django.urls import path

from flownex.web.administration import agents, budgets, endpoints, profiles, skills
from flownex.web.plans import playbooks

urlpatterns = [
    path("", agents.agents, name="agents"),
    path("models/new/", endpoints.endpoint, name="new_endpoint"),
    path("models/server/test/", endpoints.try_servers_model, name="try_servers_model"),
    path("models/<int:endpoint_id>/", endpoints.endpoint, name="endpoint"),
    path("models/<int:endpoint_id>/test/", endpoints.try_endpoint, name="try_endpoint"),
    path("models/<int:endpoint_id>/remove/", endpoints.remove_endpoint, name="remove_endpoint"),
    path("profiles/new/", profiles.profile, name="new_profile"),
    path("profiles/<int:profile_id>/", profiles.profile, name="profile"),
    path("playbooks/<uuid:playbook_id>/remove/", playbooks.remove, name="remove_playbook"),
    path("price/", budgets.price, name="price"),
    path("task-budget/", budgets.task_budget, name="task_budget"),
    path("month-budget/", budgets.month_budget, name="month_budget"),
    path("skills/new/", skills.skill, name="new_skill"),
    path("skills/import/", skills.import_skill, name="import_skill"),
    path("skills/<int:skill_id>/", skills.skill, name="skill"),
    path("skills/<int:skill_id>/remove/", skills.remove, name="remove_skill"),
]
