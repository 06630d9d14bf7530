import pytest
from django.db import transaction

from agfs.models import Checkpoint, Space
from tenants import sql
from tenants.scope import ScopeError, tenant_scope


@sql.prepared
def spaces(revision):
    return Space.objects.filter(revision=revision)


def test_a_compiled_statement_follows_the_tenant_in_scope(tenant, outsider):
    with tenant_scope(tenant.pk):
        sql.insert([mine := Space(revision=3)])
        assert (list(spaces(3)), list(spaces(4))) == ([mine], [])
    with tenant_scope(outsider.tenant_id):
        assert spaces(3).first() is None
        with pytest.raises(sql.Missed):
            sql.update(Space, {"revision": 9}, id=mine.pk)
        with pytest.raises(ScopeError):
            sql.insert([mine])
    with pytest.raises(ScopeError):
        spaces(3)


def test_a_batch_keeps_its_order_among_the_orms_statements(scoped):
    label = "'; 100% \\ %s 港"
    with transaction.atomic(), sql.batch():
        before = spaces(1)
        sql.insert([space := Space(revision=1)])
        assert Space.objects.count() == 1
        sql.insert([Checkpoint(space=space, revision=1, label=label) for _ in range(25)])
    assert (list(before), Checkpoint.objects.filter(label=label).count()) == ([], 25)


def test_a_batch_that_fails_leaves_nothing_to_be_sent_later(scoped):
    with pytest.raises(ZeroDivisionError), transaction.atomic(), sql.batch():
        sql.insert([Space()])
        raise ZeroDivisionError
    assert list(spaces(0)) == []
