"""The addresses under /t/TENANT/settings/."""

from django.urls import path

from flownex.web.administration import checks, feishu, review, search

urlpatterns = [
    path("", checks.settings, name="settings"),
    path("feishu/", feishu.feishu, name="feishu_settings"),
    path("review/", review.review, name="review_rules"),
    path("search/", search.search, name="search_settings"),
]
