"""Which tasks a member may see. Every way in loads tasks through here."""

from django.db.models import QuerySet

from graphs.models import TaskGraph
from tenants.models import Member


def visible_tasks(member: Member) -> QuerySet[TaskGraph]:
    return TaskGraph.objects.filter(tenant_id=member.tenant_id)
