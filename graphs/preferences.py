"""A tenant's choice of what becomes of claims that stay weak. A task keeps the one that it started with."""

from django.db import transaction

from audit.log import Entry
from graphs.models import Preferences, TaskGraph
from tenants.events import record
from tenants.models import User


def weak_claims_setting() -> str:
    return Preferences.objects.values_list("weak_claims", flat=True).first() or TaskGraph.WeakClaims.APART


@transaction.atomic
def set_weak_claims(*, choice: str, actor: User) -> None:
    Preferences.objects.update_or_create(defaults={"weak_claims": TaskGraph.WeakClaims(choice)})
    record(Entry(type="preference_set", summary=f"weak claims: {choice}", agent=actor.email))
