"""The instance's signing key. It is derived from the secret key, so a cluster's servers share it."""

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.utils.crypto import salted_hmac

from audit.bundle import fingerprint_of


def signing_key() -> Ed25519PrivateKey:
    return Ed25519PrivateKey.from_private_bytes(
        salted_hmac("tenants.signing", "", algorithm="sha256").digest()
    )


def signing_fingerprint() -> str:
    return fingerprint_of(signing_key().public_key())
