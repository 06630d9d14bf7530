"""Ratings and comments on a report or a sentence."""

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from graphs.changes import changing
from graphs.models import Feedback, Report, Sentence, TaskGraph
from graphs.tasks import actor_name
from knowledge.storable import typed_text
from tenants.models import User
from tenants.refusal import Refusal

COMMENT_LENGTH = 2_000


def feedback_on(task: TaskGraph) -> QuerySet[Feedback]:
    return Feedback.objects.filter(report__task=task).select_related("report", "sentence__section", "author")


def open_feedback(task: TaskGraph) -> QuerySet[Feedback]:
    """What a revision would act on: it is about the latest version, and asks for something."""
    latest = task.reports.order_by("-version").values("pk")[:1]
    asking = ~Q(comment="") | Q(rating=Feedback.Rating.UNHELPFUL, sentence__isnull=False)
    praise = Q(rating=Feedback.Rating.HELPFUL)
    return feedback_on(task).filter(asking, ~praise, report=latest, used_at=None)


def give_feedback(
    *, report: Report, sentence: Sentence | None = None, rating: str = "", comment: str = "", author: User
) -> Feedback:
    """A person has one rating of each thing, so a new one takes the place of their last."""
    comment = typed_text(comment)
    if rating not in ("", *Feedback.Rating.values) or not (rating or comment):
        raise Refusal(_("Give a rating, a comment, or both."))
    if len(comment) > COMMENT_LENGTH:
        raise Refusal(_("A comment has at most 2,000 characters."))
    if sentence and sentence.section.report_id != report.pk:
        raise Refusal(_("That sentence is not in this version of the report."))
    with changing(report.task_id) as change:
        place = {"report": report, "sentence": sentence, "author": author}
        own = Feedback.objects.filter(**place, used_at=None)
        if same := own.filter(rating=rating, comment=comment).first():
            return same
        if rating:
            own.filter(comment="").delete()
            own.update(rating="")
        feedback = Feedback.objects.create(**place, rating=rating, comment=comment)
        data = {
            "feedback": feedback.pk,
            "report": report.pk,
            "sentence": feedback.sentence_id,
            "rating": rating,
        }
        change.record("feedback_given", f"Version {report.version}", agent=actor_name(author), data=data)
    return feedback
