import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from tenants.members import add_member, change_role, remove_member
from tenants.models import Member, User
from tenants.refusal import Refusal
from tenants.scope import tenant_scope


def admins(tenant, count):
    return [add_member(tenant=tenant, email=f"admin{n}@example.com", role="admin") for n in range(count)]


def test_the_last_admin_can_be_neither_removed_nor_demoted(scoped, owner):
    last, switched_off = admins(scoped, 2)
    User.objects.filter(pk=switched_off.user_id).update(is_active=False)

    for attempt in (
        lambda: remove_member(member=last, actor=None),
        lambda: change_role(member=last, role="reviewer", actor=None),
        lambda: add_member(tenant=scoped, email=last.user.email, role="analyst"),
    ):
        with pytest.raises(Refusal, match="is the only admin"):
            attempt()
    change_role(member=owner, role="admin", actor=None)
    remove_member(member=last, actor=None)
    assert not Member.objects.filter(pk=last.pk).exists()


def leave_at_once(tenant, count=6):
    """Every admin leaves or steps down at the same moment. Returns how many were refused, and are left."""
    members, together = admins(tenant, count), threading.Barrier(count)

    def leave(member):
        with tenant_scope(tenant.pk):
            Member.objects.count()  # connects
            together.wait()
            try:
                if member.pk % 2:
                    remove_member(member=member, actor=None)
                else:
                    change_role(member=member, role="analyst", actor=None)
            except Refusal:
                return True
            finally:
                connection.close()
        return False

    with ThreadPoolExecutor(count) as pool, tenant_scope(tenant.pk):
        return sum(pool.map(leave, members)), Member.objects.filter(role="admin").count()


def test_of_admins_who_leave_at_once_one_stays(transactional_db, tenant):
    assert leave_at_once(tenant) == (1, 1)
