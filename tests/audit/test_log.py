import hashlib
from uuid import uuid4

import pytest
from django.db import IntegrityError, transaction
from django.utils import timezone

from audit import log
from audit.models import Event
from tenants.events import record
from tests.support.tampering import attempts_refused, unguarded


@pytest.fixture
def chain(scoped):
    for number in range(3):
        record(log.Entry(type="noted", summary=f"第 {number} 条"))
    scoped.refresh_from_db()
    log.verify(scoped, tenant_id=scoped.pk, task_id=None)
    return scoped


def rewrite(seq, *, rehash):
    event = Event.objects.get(seq=seq)
    event.body = event.body.replace("条", "项")
    event.hash = hashlib.sha256(event.body.encode()).hexdigest() if rehash else event.hash
    event.save()


def change(**columns):
    Event.objects.filter(seq=2).update(**columns)


@pytest.mark.parametrize(
    ("tamper", "complaint"),
    [
        (lambda: rewrite(2, rehash=False), "Event 2 was changed"),
        (lambda: rewrite(2, rehash=True), "Event 3 does not follow"),
        (lambda: rewrite(4, rehash=True), "recorded end"),
        (lambda: Event.objects.filter(seq=3).delete(), "Event 3 is missing"),
        (lambda: Event.objects.filter(seq=4).delete(), "after event 3"),
        (lambda: change(time=timezone.now()), "Event 2 was changed"),
        (lambda: change(type="other"), "Event 2 was changed"),
        (lambda: change(node_id=uuid4()), "Event 2 was changed"),
        (lambda: change(person="ann@example.com"), "Event 2 was changed"),
        (lambda: change(erases=uuid4()), "Event 2 was changed"),
        (lambda: change(task_id=uuid4()), "Event 2 is missing"),
        (lambda: change(tenant_id=uuid4()), "Event 2 is missing"),
        (lambda: change(body="{", hash=hashlib.sha256(b"{").hexdigest()), "Event 2 was changed"),
    ],
)
def test_tampering_is_named(chain, tamper, complaint):
    with unguarded():
        tamper()
    with pytest.raises(log.BrokenChain, match=complaint):
        log.verify(chain, tenant_id=chain.pk, task_id=None)


def test_an_event_is_versioned_and_its_summary_is_one_short_line(scoped):
    record(log.Entry(type="noted", summary="a\nb " * 500))
    content = log.read(tenant_id=scoped.pk, task_id=None).last().content
    assert content["version"] == 1
    assert len(content["summary"]) == log.SUMMARY_LENGTH
    assert "\n" not in content["summary"]


def test_a_read_names_its_tenant(chain, outsider):
    assert {event.tenant_id for event in log.read(tenant_id=chain.pk, task_id=None)} == {chain.pk}


def test_a_whole_chain_moved_to_another_task_is_noticed(chain):
    with unguarded():
        Event.objects.filter(tenant_id=chain.pk).update(task_id=(other := uuid4()))
    with pytest.raises(log.BrokenChain, match="Event 1 was changed"):
        log.verify(chain, tenant_id=chain.pk, task_id=other)


def test_the_database_refuses_to_change_the_log(chain):
    """After every migration, so this also fails if a later one rebuilds the table without its triggers."""
    assert attempts_refused(
        "UPDATE audit_event SET type = 'other' WHERE seq = 2",
        "DELETE FROM audit_event WHERE seq = 4",
        "DELETE FROM audit_event",
        "REPLACE INTO audit_event SELECT * FROM audit_event",
        "REPLACE INTO audit_event (tenant_id, seq, time, type, body, hash)"
        " SELECT tenant_id, seq, time, type, '', '' FROM audit_event",
    )
    log.verify(chain, tenant_id=chain.pk, task_id=None)


def test_a_recorded_deletion_frees_only_that_task_s_events(chain):
    gone, kept = uuid4(), uuid4()
    for task_id in (gone, kept):
        entries = [log.Entry(type="noted", summary="")]
        Event.objects.bulk_create(log.seal(type(chain)(), entries, tenant_id=chain.pk, task_id=task_id))
    record(log.Entry(type="task_deleted", summary="", data={"task": gone}))

    for others in (Event.objects.filter(task_id=kept), Event.objects.filter(type="task_deleted")):
        with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
            others.delete()
    assert Event.objects.filter(task_id=gone).delete()[0] == 1
