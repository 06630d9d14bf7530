"""Reviewers, and their decisions, for tests that run tasks in their own process."""

import pytest

from graphs.models import Claim, TaskNode
from graphs.review.arbitration import decide
from graphs.review.choices import Choice
from tenants.members import add_member
from tests.support.tasks import finish


@pytest.fixture
def rita(working):
    return add_member(tenant=working, email="rita@example.com", role="reviewer")


@pytest.fixture
def raj(working):
    return add_member(tenant=working, email="raj@example.com", role="reviewer")


def held(task):
    return list(TaskNode.objects.filter(task=task, status="awaiting_review").values_list("key", flat=True))


def current(text):
    return Claim.objects.filter(text=text, current=True).earliest("node__position")


def approve(member, subject, **more):
    decide(member=member, choice=Choice(subject=subject, decision="approve", **more))


def reject(member, subject, reason="It misses the point.", **more):
    decide(member=member, choice=Choice(subject=subject, decision="reject", reason=reason, **more))


def edit(member, claim, text, **more):
    decide(member=member, choice=Choice(subject=claim, decision="edit", text=text, **more))


def approve_until(member, task, stop=None):
    """Approve whatever waits, until the task ends or the node `stop` waits. Returns the keys in order."""
    keys = []
    while (waiting := held(finish(task))) and stop not in waiting:
        approve(member, TaskNode.objects.get(task=task, key=waiting[0]))
        keys.append(waiting[0])
    return keys
