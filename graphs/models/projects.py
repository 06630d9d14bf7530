"""A space that outlasts its tasks."""

import uuid

from django.db import models

from agfs.models import Checkpoint, Space
from graphs.models.tasks import TaskGraph
from knowledge.models import Collection
from tenants.models import TenantModel


class Project(TenantModel):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    # Empty, and outside the Library. It holds the name, the owner and the audience, and the project's tasks
    # draw on it, so the rule that guards a collection's text in a task guards the project's files too.
    collection = models.OneToOneField(Collection, on_delete=models.RESTRICT, related_name="project")
    space = models.OneToOneField(Space, on_delete=models.CASCADE, related_name="+")
    root_checkpoint = models.ForeignKey(Checkpoint, on_delete=models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return self.name

    @property
    def name(self) -> str:
        return self.collection.name


class ProjectTask(TenantModel):
    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="entries")
    task = models.OneToOneField(TaskGraph, on_delete=models.CASCADE, related_name="in_project")
    folder = models.CharField(max_length=200, blank=True)  # of its results, once there are any
    problem = models.TextField(blank=True)  # why its latest results were not kept
