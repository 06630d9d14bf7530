from tenants.models import Secret
from tenants.scope import tenant_scope
from tenants.secrets import delete_secret, has_secret, read_secret, store_secret


def test_a_secret_is_stored_encrypted_and_only_its_tenant_reads_it(owner, outsider):
    with tenant_scope(owner.tenant_id):
        store_secret("model", "first")
        store_secret("model", "sk-密钥-plain")
        assert read_secret("model") == "sk-密钥-plain"
        assert "plain" not in Secret.objects.get().sealed
    with tenant_scope(outsider.tenant_id):
        assert read_secret("model") == ""
        delete_secret("model")
    with tenant_scope(owner.tenant_id):
        assert has_secret("model")
        delete_secret("model")
        assert not has_secret("model")


def test_a_secret_whose_key_is_lost_counts_as_missing_until_the_key_returns(owner, settings):
    with tenant_scope(owner.tenant_id):
        store_secret("model", "sk-1")
        old, settings.SECRET_KEY = settings.SECRET_KEY, "another"
        assert not has_secret("model")
        settings.FLOWNEX_OLD_KEYS = [old]
        assert read_secret("model") == "sk-1"
