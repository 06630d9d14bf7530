import hashlib

import pytest

from audit import log
from audit.models import Event
from tenants.events import record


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


@pytest.mark.parametrize(
    ("tamper", "complaint"),
    [
        (lambda: rewrite(2, rehash=False), "Event 2 was changed"),
        (lambda: rewrite(2, rehash=True), "Event 3 does not follow"),
        (lambda: rewrite(4, rehash=True), "recorded end"),
        (lambda: Event.objects.filter(seq=3).delete(), "Event 3 is missing"),
        (lambda: Event.objects.filter(seq=4).delete(), "after event 3"),
    ],
)
def test_tampering_is_named(chain, tamper, complaint):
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
