import pytest
from django.apps import apps

from agfs.models import Space
from tenants.models import Member, TenantModel
from tenants.scope import ScopeError, across_tenants, tenant_scope

OWNED = [model for model in apps.get_models() if issubclass(model, TenantModel)]


@pytest.mark.parametrize("model", OWNED, ids=lambda model: model.__name__)
def test_a_query_with_no_tenant_in_scope_fails(model):
    with pytest.raises(ScopeError):
        model.objects.all()
    with pytest.raises(ScopeError):
        model._default_manager.all()


def test_a_scope_hides_other_tenants_rows(owner, outsider):
    with tenant_scope(owner.tenant_id):
        assert list(Member.objects.all()) == [owner]
        assert Member.objects.filter(pk=outsider.pk).update(role="analyst") == 0
    assert across_tenants(Member).count() == 2


def test_an_empty_scope_does_not_mean_everyone(owner):
    with tenant_scope(None), pytest.raises(ScopeError):
        Member.objects.count()


@pytest.mark.parametrize(
    "write", [lambda row: row.save(), lambda row: row.delete(), lambda row: Space.objects.bulk_create([row])]
)
def test_another_tenants_row_cannot_be_written(owner, outsider, write):
    with tenant_scope(outsider.tenant_id):
        theirs = Space.objects.create()
    with tenant_scope(owner.tenant_id), pytest.raises(ScopeError):
        write(theirs)
