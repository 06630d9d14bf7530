"""The addresses under /t/TENANT/inbox/."""

from django.urls import path

from flownex.web import arbitration, inbox

urlpatterns = [
    path("", inbox.inbox, name="inbox"),
    path("claims/", arbitration.queue, name="claims"),
]
