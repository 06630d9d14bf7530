"""The addresses under /t/TENANT/settings/."""

from django.urls import path

from flownex.web.administration import checks, feishu, mcp, review, search, standards

urlpatterns = [
    path("", checks.settings, name="settings"),
    path("feishu/", feishu.feishu, name="feishu_settings"),
    path("review/", review.review, name="review_rules"),
    path("standards/", standards.page, name="standards"),
    path("standards/<int:standard_id>/", standards.download, name="download_standard"),
    path("standards/<int:standard_id>/remove/", standards.remove, name="remove_standard"),
    path("search/", search.search, name="search_settings"),
    path("mcp/", mcp.servers, name="mcp_servers"),
    path("mcp/new/", mcp.edit, name="new_mcp_server"),
    path("mcp/<int:server_id>/", mcp.server, name="mcp_server"),
    path("mcp/<int:server_id>/edit/", mcp.edit, name="edit_mcp_server"),
    path("mcp/<int:server_id>/list/", mcp.refresh, name="refresh_mcp_server"),
    path("mcp/<int:server_id>/remove/", mcp.remove, name="remove_mcp_server"),
]
