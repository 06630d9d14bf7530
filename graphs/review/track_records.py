"""How often people have overturned each kind of check."""

from dataclasses import dataclass

from django.db.models import Count, F, Q

from graphs.models import Claim, Decision
from graphs.models.claims import Method


@dataclass(frozen=True)
class Record:
    """How one kind of check has fared with people."""

    method: Method
    verdicts: int
    reviewed: int
    overturned: int


def track_records() -> list[Record]:
    given = dict(Claim.objects.values_list("method").annotate(Count("pk")))
    by_people = Decision.objects.filter(model="", replaces=None).values_list("method_before")
    reviews = by_people.annotate(
        seen=Count("claim", distinct=True),
        changed=Count("claim", distinct=True, filter=~Q(verdict=F("verdict_before"))),
        taken=Count("claim", distinct=True, filter=Q(claim__method=Method.PERSON)),  # these no longer name it
    )
    counts = {method: rest for method, *rest in reviews}
    records = []
    for method in Method:
        seen, changed, taken = counts.get(method, (0, 0, 0))
        if method != Method.PERSON and (verdicts := given.get(method, 0) + taken):
            records.append(Record(method, verdicts, seen, changed))
    return records
