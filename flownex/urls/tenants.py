"""The addresses under /tenants/, for the instance's administrator."""

from django.urls import path

from flownex.web.administration import tenants

urlpatterns = [
    path("", tenants.tenants, name="tenants"),
    path("new/", tenants.create, name="new_tenant"),
    path("verify/", tenants.verify, name="verify_instance"),
    path("<uuid:tenant_id>/", tenants.tenant, name="tenant"),
    path("<uuid:tenant_id>/suspend/", tenants.suspend, name="suspend_tenant"),
    path("<uuid:tenant_id>/export/", tenants.export, name="export_tenant"),
    path("<uuid:tenant_id>/delete/", tenants.delete, name="delete_tenant"),
]
