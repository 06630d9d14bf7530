import pytest

from audit import log
from tenants.keys import create_api_key, member_for_key
from tenants.members import add_member, ensure_tenant, memberships
from tenants.models import ApiKey, User
from tenants.refusal import Refusal
from tests.conftest import PASSWORD


def test_a_person_may_be_in_several_tenants_and_keeps_their_password(owner, outsider):
    add_member(tenant=outsider.tenant, email=" Owner@Example.com ", role="reviewer")
    assert [(m.tenant.code, m.role) for m in memberships(owner.user)] == [
        ("acme", "analyst"),
        ("other", "reviewer"),
    ]
    assert User.objects.get(pk=owner.user_id).check_password(PASSWORD)


def test_a_new_person_has_no_default_password(tenant):
    assert not add_member(tenant=tenant, email="new@example.com", role="admin").user.has_usable_password()


def test_bad_names_are_refused(tenant):
    with pytest.raises(Refusal, match="not an email address"):
        add_member(tenant=tenant, email="nobody", role="admin")
    with pytest.raises(Refusal, match="code"):
        ensure_tenant(code="two words")


def test_a_key_is_stored_only_as_a_hash(scoped, owner):
    key = create_api_key(member=owner)
    assert member_for_key(key) == owner
    assert member_for_key(key[:-1]) is None
    assert key not in str(list(ApiKey.objects.values()))
    assert not any(key in event.body for event in log.read(tenant_id=scoped.pk, task_id=None))


def test_a_deactivated_persons_key_is_dead(owner):
    key = create_api_key(member=owner)
    User.objects.filter(pk=owner.user_id).update(is_active=False)
    assert member_for_key(key) is None
