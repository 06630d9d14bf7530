"""The addresses under /t/TENANT/library/."""

from django.urls import path

from flownex.web import sharing
from flownex.web.library import collections, documents

urlpatterns = [
    path("", collections.library, name="library"),
    path("<uuid:collection_id>/", collections.collection, name="collection"),
    path("<uuid:collection_id>/upload/", collections.upload, name="upload"),
    path("<uuid:collection_id>/share/", sharing.collection, name="share_collection"),
    path("<uuid:collection_id>/delete/", collections.remove, name="remove_collection"),
    path("documents/<uuid:document_id>/", documents.document, name="document"),
    path("documents/<uuid:document_id>/delete/", documents.delete, name="delete_document"),
    path("documents/<uuid:document_id>/restore/", documents.restore, name="restore_document"),
    path("versions/<uuid:version_id>/file", documents.original, name="original"),
    path("versions/<uuid:version_id>/pages/<int:page>.png", documents.page_picture, name="page_picture"),
]
