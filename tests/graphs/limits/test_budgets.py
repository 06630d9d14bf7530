import threading
from datetime import date
from decimal import Decimal

import pytest

from agents.journal import Usage
from graphs.control import resume_task
from graphs.limits.budgets import Limits, cost_of, set_price, set_tenant_limits, spent_by, spent_this_month
from graphs.limits.estimates import estimate_task
from graphs.models import DailySpend, HelpRequest, Price, Ticket
from graphs.workers.foreground import run_in_foreground
from tenants.members import add_member
from tests.support.model_server import Raw
from tests.support.tasks import events, finish, start


@pytest.fixture
def admin(working):
    return add_member(tenant=working, email="admin@example.com", role="admin").user


def price(admin):
    set_price(model="scripted", input=Decimal(2), cached_input=Decimal(1), output=Decimal(10), actor=admin)


def test_cost_follows_the_providers_counts_and_the_tenants_prices(model, admin):
    price(admin)
    task = finish(start())
    assert task.cost == Decimal(task.input_tokens * 2 + task.output_tokens * 10) / 1_000_000 > 0
    assert (spent_this_month().tokens, spent_this_month().cost) == (spent_by(task).tokens, task.cost)
    usage = Usage(input_tokens=1_000_000, cached_tokens=400_000, output_tokens=100_000)
    assert cost_of(usage, Price.objects.get()) == Decimal("2.6")
    assert 0 < task.estimate["verification_tokens"] < task.estimate["tokens"]
    assert Decimal(task.estimate["cost"]) > 0


def test_a_short_answer_is_estimated_at_less_than_a_report(model, working):
    short, usual, long = (estimate_task(source_bytes=50_000, words=words) for words in (250, None, 9_000))
    assert 3 * short.tokens < usual.tokens == long.tokens
    assert 3 * short.model_calls < usual.model_calls


@pytest.mark.parametrize(
    ("cap", "value", "words"),
    [
        ("max_tokens", 12_000, "12,000 tokens"),
        ("max_cost", "0.09", "0.09 in cost"),
        ("max_seconds", 1, "1 s"),
    ],
)
def test_at_a_cap_the_task_pauses_and_resumes_without_paying_twice(model, admin, cap, value, words):
    price(admin)
    model.delay = 0.4 if cap == "max_seconds" else 0
    task = finish(start(limits=Limits(**{cap: value})))
    assert (task.status, task.pause_reason, task.model_calls > 0) == ("paused", "budget", True)
    assert words in task.problem
    assert finish(resume_task(task=task, actor=admin)).pause_reason == "budget"
    model.delay = 0
    assert finish(resume_task(task=task, actor=admin, limits=Limits(**{cap: None}))).status == "completed"
    assert len({str(request.body) for request in model.requests if request.role != "judge"}) == len(
        [request for request in model.requests if request.role != "judge"]
    )
    assert not events(task, "node_failure")
    assert not HelpRequest.objects.filter(closed_at=None).exists()


def test_parallel_calls_cannot_pass_a_cap_together(model):
    def use_all_that_is_allowed(asked):
        message = {"role": "assistant", "content": '{"claims": []}'}
        usage = {"prompt_tokens": 500, "completion_tokens": asked.body["max_tokens"]}
        return Raw(200, {"choices": [{"finish_reason": "stop", "message": message}], "usage": usage})

    model.script["researcher"], model.delay = use_all_that_is_allowed, 0.5
    task = run_in_foreground(start(limits=Limits(max_tokens=15_000), reserved=True))
    assert (task.pause_reason, len(model.asked("researcher"))) == ("budget", 1)
    assert 8_000 < spent_by(task).tokens <= 15_000


def test_the_months_budget_holds_across_tasks_and_starts_afresh(model, admin):
    first = finish(start())
    set_tenant_limits(period="month", limits=Limits(max_tokens=spent_by(first).tokens + 8_000), actor=admin)
    second = finish(start())
    assert (second.pause_reason, second.model_calls) == ("month_budget", 0)
    assert events(second, "admin_alerted")
    DailySpend.objects.update(day=date(2020, 1, 31))
    assert finish(resume_task(task=second, actor=admin)).model_calls > 0


def test_a_task_starts_with_the_tenants_default_caps(model, admin):
    set_tenant_limits(period="task", limits=Limits(max_tokens=5, max_seconds=60), actor=admin)
    task = start(limits=Limits(max_tokens=7))
    assert (task.max_tokens, task.max_cost, task.max_seconds) == (7, None, 60)


def test_a_cap_on_cost_is_not_silently_void_without_a_price(model):
    task = finish(start(limits=Limits(max_cost=5)))
    assert "scripted has no price" in task.problem
    assert not model.requests


def test_an_endpoints_limit_holds_across_workers(model, settings):
    settings.FLOWNEX_MODEL_CONCURRENCY = 1
    alone, overlaps = threading.Lock(), []

    def notice_company(asked):
        if alone.acquire(blocking=False):
            model.closing.wait(0.3 if asked.role == "researcher" else 0)
            alone.release()
        else:
            overlaps.append(asked.role)

    model.script["*"] = notice_company
    assert run_in_foreground(start(reserved=True)).status == "completed"
    assert (overlaps, Ticket.objects.count()) == ([], 0)
    settings.FLOWNEX_MODEL_CONCURRENCY, meeting = 2, threading.Barrier(2, timeout=30)
    model.script = {"researcher": lambda asked: [meeting.wait(), None][1]}
    assert run_in_foreground(start(reserved=True)).status == "completed"
    assert not meeting.broken
