"""Encryption at rest, under keys derived from the secret key. A Fernet token carries its format's version."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.utils.crypto import salted_hmac


def seal(text: str) -> str:
    return _keys().encrypt(text.encode()).decode()


def unseal(sealed: str) -> str:
    """The text, or "" if the key that sealed it is lost."""
    try:
        return _keys().decrypt(sealed).decode()
    except InvalidToken:
        return ""


def reseal(sealed: str) -> str:
    """Under the present key. What no key opens is kept, as its key may yet be found."""
    try:
        return _keys().rotate(sealed).decode()
    except InvalidToken:
        return sealed


def _keys() -> MultiFernet:
    """The first key seals. The earlier ones still open what they sealed."""
    secrets = [settings.SECRET_KEY, *settings.FLOWNEX_OLD_KEYS]
    derived = [salted_hmac("tenants.sealing", "", secret=secret, algorithm="sha256") for secret in secrets]
    return MultiFernet([Fernet(urlsafe_b64encode(key.digest())) for key in derived])
