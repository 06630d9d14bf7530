import argparse

import pytest
from django.core import signing

from flownex import home
from flownex.cli import rekey
from flownex.operations import locks, secret_key
from flownex.operations.backup import back_up
from flownex.operations.restore import restore
from flownex.operations.upgrade import prepare_database
from tenants.models import Tenant, User
from tenants.refusal import Refusal
from tenants.scope import tenant_scope
from tenants.secrets import read_secret, store_secret
from tests.flownex.web.accounts.steps import app_code, turn_on_two_factor, with_password
from tests.flownex.web.visiting import signed_in


@pytest.fixture
def still_opens(transactional_db, owner, settings, tmp_path):
    """Whether a stored secret and both second factors work under the present key alone."""
    settings.FLOWNEX_HOME, settings.SECRET_KEY = tmp_path, home.secret_key(tmp_path)
    settings.FLOWNEX_OLD_KEYS = []
    settings.CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
    secret_key.record()
    with tenant_scope(owner.tenant_id):
        store_secret("model", "sk-1")
    key, recovery = turn_on_two_factor(signed_in(owner))

    def check():
        settings.FLOWNEX_OLD_KEYS = []
        prepare_database(upgrade=True)
        codes = (app_code(key, ahead=1), recovery[0])
        answers = [with_password(owner.user.email).post("/account/sign-in/code/", {"code": c}) for c in codes]
        with tenant_scope(owner.tenant_id):
            return read_secret("model") == "sk-1" and [answer.url for answer in answers] == ["/", "/"]

    return check


def test_a_new_key_opens_everything_and_the_old_one_nothing(still_opens, settings, tmp_path):
    old, signed = settings.SECRET_KEY, signing.dumps("x")
    with locks.in_use(), pytest.raises(Refusal, match="cannot be changed while"):
        rekey.run(argparse.Namespace())
    rekey.run(argparse.Namespace())

    assert (home.old_secret_keys(tmp_path), home.secret_key(tmp_path)) == ([old], settings.SECRET_KEY)
    with pytest.raises(signing.BadSignature):
        signing.loads(signed)
    assert still_opens()
    settings.SECRET_KEY = old
    with pytest.raises(Refusal, match="not the one"):
        prepare_database(upgrade=True)


def test_a_key_in_the_environment_is_changed_by_naming_both(still_opens, settings, monkeypatch):
    monkeypatch.setenv("FLOWNEX_SECRET_KEY", settings.SECRET_KEY)
    with pytest.raises(Refusal, match="FLOWNEX_OLD_SECRET_KEY"):
        rekey.run(argparse.Namespace())

    monkeypatch.setenv("FLOWNEX_OLD_SECRET_KEY", settings.SECRET_KEY)
    monkeypatch.setenv("FLOWNEX_SECRET_KEY", "the new one")
    settings.SECRET_KEY, settings.FLOWNEX_OLD_KEYS = "the new one", [settings.SECRET_KEY]
    rekey.run(argparse.Namespace())
    assert still_opens()


def test_a_backup_from_before_is_restored_under_the_new_key(still_opens, tmp_path):
    back_up(tmp_path / "before.zip")
    rekey.run(argparse.Namespace())
    Tenant.objects.all().delete()
    User.objects.all().delete()

    restore(tmp_path / "before.zip")
    assert still_opens()
