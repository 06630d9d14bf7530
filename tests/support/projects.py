"""Projects for tests. Call with a tenant in scope."""

from io import BytesIO

from agfs import spaces
from graphs.files.projects import add_files, create_project, view_for
from graphs.models import Project
from tenants.models import Member


def put(project, actor, files, **options):
    streams = {
        path: BytesIO(text if isinstance(text, bytes) else text.encode()) for path, text in files.items()
    }
    return add_files(project=project, files=streams, actor=actor, **options)


def seen_by(project, member):
    return {file.path: spaces.read(file).decode() for file in view_for(project, member).files()}


def project_of(case):
    """One that the case's analyst owns, with a file at the path that the route table asks for."""
    if not Project.objects.exists():
        owner = Member.objects.get(user=case.task.creator_id)
        put(create_project(name="SECRET", owner=owner), owner, {"nodes/costs/handoff.json": "SECRET"})
    return Project.objects.get()
