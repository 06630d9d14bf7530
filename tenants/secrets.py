"""The keys and passwords that the tenant in scope keeps for other services, encrypted at rest.

The caller records the event for the change that a secret belongs to, and never puts the value in it.
"""

from tenants.models import Secret
from tenants.sealing import seal, unseal


def store_secret(name: str, value: str) -> None:
    Secret.objects.update_or_create(name=name, defaults={"sealed": seal(value)})


def read_secret(name: str) -> str:
    """The value, or "" if there is none or its key is lost."""
    found = Secret.objects.filter(name=name).first()
    return unseal(found.sealed) if found else ""


def has_secret(name: str) -> bool:
    return bool(read_secret(name))


def delete_secret(name: str) -> None:
    Secret.objects.filter(name=name).delete()
