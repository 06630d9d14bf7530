"""The addresses under /t/TENANT/agents/."""

from django.urls import path

from flownex.web.administration import agents, budgets, profiles

urlpatterns = [
    path("", agents.agents, name="agents"),
    path("profiles/new/", profiles.profile, name="new_profile"),
    path("profiles/<int:profile_id>/", profiles.profile, name="profile"),
    path("price/", budgets.price, name="price"),
    path("task-budget/", budgets.task_budget, name="task_budget"),
    path("month-budget/", budgets.month_budget, name="month_budget"),
]
