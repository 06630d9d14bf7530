"""The addresses under /t/TENANT/audit/."""

from django.urls import path

from flownex.web.administration import audit

urlpatterns = [
    path("", audit.audit, name="audit"),
    path("verify/", audit.verify, name="verify_log"),
    path("tasks/<uuid:task_id>/delete/", audit.delete, name="delete_task"),
]
