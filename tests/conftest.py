"""The usual cast: an owner and a teammate in one tenant, and an outsider who runs another."""

import gc

import pytest
from hypothesis import settings as hypothesis_settings

from tenants.members import add_member, ensure_tenant
from tenants.scope import tenant_scope
from tests.support.database import django_db_setup  # noqa: F401
from tests.support.product import Product
from tests.support.reviewing import raj, rita  # noqa: F401
from tests.support.tasks import model, working  # noqa: F401

PASSWORD = "correct horse battery"

Product.forks = True
hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=50
)
hypothesis_settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # all that was imported stays, so collections of garbage can pass it over


@pytest.fixture
def tenant(db):
    return ensure_tenant(code="acme", name="Acme")


@pytest.fixture
def scoped(tenant):
    """Runs the test with the tenant in scope, as an action would be."""
    with tenant_scope(tenant.pk):
        yield tenant


@pytest.fixture
def owner(tenant):
    return add_member(tenant=tenant, email="owner@example.com", role="analyst", password=PASSWORD)


@pytest.fixture
def teammate(tenant):
    return add_member(tenant=tenant, email="teammate@example.com", role="reviewer", password=PASSWORD)


@pytest.fixture
def outsider(db):
    other = ensure_tenant(code="other")
    return add_member(tenant=other, email="outsider@example.com", role="admin", password=PASSWORD)
