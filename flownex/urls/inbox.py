"""The addresses under /t/TENANT/inbox/."""

from django.urls import path

from flownex.web.review import bulk, inbox

urlpatterns = [
    path("", inbox.inbox, name="inbox"),
    path("count/", inbox.count, name="inbox_count"),
    path("bulk/", bulk.bulk, name="bulk"),
]
