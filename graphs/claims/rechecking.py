"""A judge for words that a person wrote. It works outside any attempt, and is charged to the task."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import cast

from django.utils import timezone
from django.utils.translation import gettext as _
from pydantic import JsonValue

from agents.failures import Failure, Suspended
from agents.journal import Call, Result
from agents.profiles import choose_profile, terms_of
from agents.protocol import Engine
from agents.verifier import Judge, choose_judge
from audit.log import Entry
from graphs.changes import changing
from graphs.limits import budgets
from graphs.limits.admission import check_budgets
from graphs.models import Price, TaskGraph, TaskNode
from tenants.models import User
from tenants.refusal import Refusal


@contextmanager
def judging(task: TaskGraph, *, actor: User) -> Iterator[Judge | None]:
    """None where the task has no judge. Use it outside any transaction."""
    profile = choose_profile(TaskNode.Role.REVIEWER, now=timezone.now())
    try:
        yield choose_judge(
            terms_of(profile, engine=cast(Engine, task.engine), choice=task.model), _Charged(task, actor)
        )
    except (Failure, Suspended) as error:
        raise Refusal(_("The edit could not be verified. %(cause)s") % {"cause": error}) from error


class _Charged:
    """A journal that stores no step: the person is waiting, and tries again if it fails."""

    def __init__(self, task: TaskGraph, actor: User) -> None:
        self._task, self._agent = task, actor.email

    def step(self, call: Call, run: Callable[[], Result]) -> JsonValue:
        price = Price.objects.filter(model=call.model).first()
        tokens = call.most.input_tokens + call.most.output_tokens
        most = budgets.Amount(tokens, budgets.cost_of(call.most, price))
        check_budgets(self._task.pk, call=most, unpriced_model="" if price else call.model)
        started = time.monotonic()
        result = run()
        seconds, cost = time.monotonic() - started, budgets.cost_of(result.usage, price)
        with changing(self._task.pk) as change:
            data = {"name": call.name, "cost": cost, **result.usage.model_dump()}
            change.record("model_call", f"{call.name}: {call.summary}", agent=self._agent, data=data)
            budgets.charge(change, seconds=seconds, usage=result.usage, cost=cost)
        return result.value

    def emit(self, entry: Entry) -> None:
        with changing(self._task.pk) as change:
            change.record(entry.type, entry.summary, agent=self._agent, data=entry.data)

    def check(self) -> None:
        pass
