"""A reviewer's decision on one claim."""

from typing import Literal
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema
from ninja.errors import HttpError

from flownex.api.auth import ApiRequest
from flownex.api.errors import refusals_as_conflicts
from flownex.api.tasks import load_task
from graphs.access import visible_tasks
from graphs.arbitration import REASON_LENGTH, can_decide, decide_claim
from graphs.models import Claim
from graphs.task_json import TaskJson, task_json

router = Router(tags=["review"])


class Decision(Schema):
    decision: Literal["approve", "reject"]
    reason: str = Field("", max_length=REASON_LENGTH)


@router.post("/claims/{uuid:claim_id}/decision", response=TaskJson)
def decide(request: ApiRequest, claim_id: UUID, body: Decision) -> TaskJson:
    """Uphold or overturn a verdict. A change gives a new version of the report. Returns the claim's task."""
    claim = get_object_or_404(Claim.objects.filter(task__in=visible_tasks(request.auth)), pk=claim_id)
    if not can_decide(request.auth):
        raise HttpError(403, "Only a reviewer or an admin can decide a claim.")
    with refusals_as_conflicts():
        decide_claim(claim=claim, member=request.auth, approve=body.decision == "approve", reason=body.reason)
    return task_json(load_task(request, claim.task_id))
