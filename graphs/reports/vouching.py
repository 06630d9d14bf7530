"""Find the sentences that stand on a reviewer's word, where the verifier's would not do."""

from uuid import UUID

from graphs.dag import reachable_from
from graphs.models import Claim, Report, Section, Sentence, Verdict
from graphs.models.claims import Method


def vouched_sentences(report: Report) -> set[UUID]:
    """Also those that were inferred from such a claim. A checked draft says so in its own verdicts."""
    approved = Claim.objects.filter(task=report.task_id, method=Method.PERSON, verdict=Verdict.VERIFIED)
    if not (vouched := set(approved.values_list("pk", flat=True))):
        return set()
    links = Claim.premises.through.objects.filter(from_claim__task=report.task_id)
    resting = vouched | reachable_from(vouched, links.values_list("to_claim", "from_claim"))
    sentences = Sentence.objects.filter(section__report=report, claims__in=resting)
    return set(sentences.exclude(section__kind=Section.Kind.CHECKED_DRAFT).values_list("pk", flat=True))
