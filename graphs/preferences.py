"""A tenant's choices on weak claims and on review. A task keeps the modes that it started with."""

from typing import NamedTuple

from django.db import transaction

from audit.log import Entry
from graphs.models import Preferences, TaskGraph
from tenants.events import record
from tenants.models import User


class ReviewRules(NamedTuple):
    minimum: str = TaskGraph.Review.NONE
    self_approval: bool = True

    def at_least(self, mode: str) -> str:
        return max(mode, self.minimum, key=TaskGraph.Review.values.index)


def review_rules() -> ReviewRules:
    return ReviewRules(*Preferences.objects.values_list("minimum_review", "self_approval").first() or ())


@transaction.atomic
def set_review_rules(*, minimum: str, self_approval: bool, actor: User) -> None:
    """The minimum holds for new tasks, and the ban on approving one's own at once."""
    rules = {"minimum_review": TaskGraph.Review(minimum), "self_approval": self_approval}
    Preferences.objects.update_or_create(defaults=rules)
    record(Entry(type="preference_set", summary=f"least review: {minimum}", agent=actor.email, data=rules))


def weak_claims_setting() -> str:
    return Preferences.objects.values_list("weak_claims", flat=True).first() or TaskGraph.WeakClaims.APART


@transaction.atomic
def set_weak_claims(*, choice: str, actor: User) -> None:
    Preferences.objects.update_or_create(defaults={"weak_claims": TaskGraph.WeakClaims(choice)})
    record(Entry(type="preference_set", summary=f"weak claims: {choice}", agent=actor.email))
