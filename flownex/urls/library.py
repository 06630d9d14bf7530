"""The addresses under /t/TENANT/library/."""

from django.urls import path

from flownex.web import documents, library, sharing

urlpatterns = [
    path("", library.library, name="library"),
    path("<uuid:collection_id>/", library.collection, name="collection"),
    path("<uuid:collection_id>/upload/", library.upload, name="upload"),
    path("<uuid:collection_id>/share/", sharing.collection, name="share_collection"),
    path("<uuid:collection_id>/delete/", library.remove, name="remove_collection"),
    path("documents/<uuid:document_id>/", documents.document, name="document"),
    path("documents/<uuid:document_id>/delete/", documents.delete, name="delete_document"),
    path("documents/<uuid:document_id>/restore/", documents.restore, name="restore_document"),
    path("versions/<uuid:version_id>/file", documents.original, name="original"),
    path("versions/<uuid:version_id>/pages/<int:page>.png", documents.page_picture, name="page_picture"),
]
