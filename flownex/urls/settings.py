"""The addresses under /t/TENANT/settings/."""

from django.urls import path

from flownex.web.administration import checks, feishu, review, search, standards

urlpatterns = [
    path("", checks.settings, name="settings"),
    path("feishu/", feishu.feishu, name="feishu_settings"),
    path("review/", review.review, name="review_rules"),
    path("standards/", standards.page, name="standards"),
    path("standards/<int:standard_id>/", standards.download, name="download_standard"),
    path("standards/<int:standard_id>/remove/", standards.remove, name="remove_standard"),
    path("search/", search.search, name="search_settings"),
]
