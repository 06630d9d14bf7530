"""The addresses under /t/TENANT/files/."""

from django.urls import path

from flownex.web import sharing
from flownex.web.files import projects

urlpatterns = [
    path("", projects.projects, name="projects"),
    path("<uuid:project_id>/", projects.project, name="project"),
    path("<uuid:project_id>/file", projects.download, name="project_file"),
    path("<uuid:project_id>/restore/", projects.restore, name="restore_project_file"),
    path("<uuid:project_id>/remove/", projects.remove, name="remove_project_file"),
    path("<uuid:project_id>/share/", sharing.project, name="share_project"),
    path("<uuid:project_id>/delete/", projects.delete, name="delete_project"),
]
