"""The Tenants page, for the instance's administrator: create, suspend, export and delete."""

import asyncio
import tempfile
from collections.abc import AsyncIterator, Callable
from functools import wraps
from typing import IO, Any, cast
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from audit import log
from flownex.operations.tenant_data import delete_tenant, export_tenant
from flownex.web.accounts.invitations import deliver
from flownex.web.accounts.sessions import is_operator
from flownex.web.administration.lists import Listing
from flownex.web.refusals import noting_refusals, refusals_as_invalid
from graphs.models import TaskGraph
from graphs.tenancy import restore_tenant, suspend_tenant
from tenants.invitations import invite
from tenants.members import add_member, check_not_suspended, clean_code, ensure_tenant
from tenants.models import Instance, Member, Role, Tenant, User
from tenants.refusal import Refusal
from tenants.scope import across_tenants, tenant_scope

View = Callable[..., HttpResponseBase]


def operator_page(*methods: str) -> Callable[[View], View]:
    """Give a view the request and its user, if that is the instance's administrator."""

    def decorate(view: View) -> View:
        @never_cache
        @login_required
        @require_http_methods(methods)
        @wraps(view)
        def page(request: HttpRequest, **arguments: Any) -> HttpResponseBase:
            user = cast(User, request.user)
            if not is_operator(user, request.session):
                raise PermissionDenied
            return view(request, user, **arguments)

        return page

    return decorate


class AdminForm(forms.Form):
    email = forms.EmailField(
        label=_("Admin’s email"),
        max_length=254,
        help_text=_("They get an invitation. With your own address, you join at once."),
    )


class TenantForm(AdminForm):
    name = forms.CharField(label=_("Name"), max_length=200, widget=forms.TextInput({"autofocus": True}))
    code = forms.CharField(
        label=pgettext_lazy("of a tenant", "Code"),
        help_text=_("For its addresses and for commands, such as northbank. It cannot change."),
    )

    field_order = ["name", "code", "email"]

    def clean_code(self) -> str:
        with refusals_as_invalid():
            code = clean_code(self.cleaned_data["code"])
        if Tenant.objects.filter(code=code).exists():
            raise forms.ValidationError(_("A tenant already has this code."))
        return code


@operator_page("GET", "HEAD")
def tenants(request: HttpRequest, user: User) -> HttpResponse:
    listing = Listing("tenants", Tenant.objects.order_by("code"), request.GET)
    shown = list(listing.page)
    members, tasks = (
        dict(rows.filter(tenant__in=shown).order_by().values_list("tenant").annotate(Count("pk")))
        for rows in (across_tenants(Member), across_tenants(TaskGraph))
    )
    context = {
        "tenants": listing,
        "rows": [(one, members.get(one.pk, 0), tasks.get(one.pk, 0)) for one in shown],
        "events": Listing("events", log.read(tenant_id=Instance.CHAIN, task_id=None).reverse(), request.GET),
    }
    return render(request, "tenants/page.html", context)


@operator_page("POST")
def verify(request: HttpRequest, user: User) -> HttpResponse:
    try:
        log.verify(Instance.objects.first() or Instance(), tenant_id=Instance.CHAIN, task_id=None)
    except log.BrokenChain as problem:
        messages.error(request, _("The history was altered. %(problem)s") % {"problem": problem})
    else:
        messages.success(request, _("The history is intact."))
    return redirect("tenants")


@operator_page("GET", "HEAD", "POST")
def create(request: HttpRequest, user: User) -> HttpResponse:
    form = TenantForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "tenants/new.html", {"form": form}, status=400 if form.errors else 200)
    code, name, email = (form.cleaned_data[field] for field in ("code", "name", "email"))
    with transaction.atomic():
        made = ensure_tenant(code=code, name=name, actor=user)
        token = _appoint(made, email, user)
    messages.success(request, _("%(name)s was created.") % {"name": name})
    return _pass_on(request, made, email, token)


@operator_page("GET", "HEAD", "POST")
def tenant(request: HttpRequest, user: User, tenant_id: UUID) -> HttpResponse:
    found = get_object_or_404(Tenant, pk=tenant_id)
    form = AdminForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        email = form.cleaned_data["email"]
        with noting_refusals(form, "email"):
            return _pass_on(request, found, email, _appoint(found, email, user))
    admins = across_tenants(Member).filter(tenant=found, role=Role.ADMIN).select_related("user")
    context = {"found": found, "form": form, "admins": admins.order_by("user__email")}
    return render(request, "tenants/tenant.html", context, status=400 if form.errors else 200)


@operator_page("POST")
def suspend(request: HttpRequest, user: User, tenant_id: UUID) -> HttpResponse:
    change = restore_tenant if "restore" in request.POST else suspend_tenant
    change(tenant=get_object_or_404(Tenant, pk=tenant_id), actor=user)
    return redirect("tenant", tenant_id)


@operator_page("GET", "HEAD", "POST")
def export(request: HttpRequest, user: User, tenant_id: UUID) -> HttpResponseBase:
    found = get_object_or_404(Tenant, pk=tenant_id)
    if request.method != "POST":
        return redirect("tenant", tenant_id)
    file = tempfile.TemporaryFile()  # noqa: SIM115  (the response closes it)
    export_tenant(tenant=found, file=file, actor=user)
    name = f"flownex-{found.code}-{timezone.now():%Y%m%d}.zip"
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Content-Length": str(file.tell())}
    return StreamingHttpResponse(_chunks(file), "application/zip", headers=headers)


@operator_page("GET", "HEAD", "POST")
def delete(request: HttpRequest, user: User, tenant_id: UUID) -> HttpResponse:
    found, form = get_object_or_404(Tenant, pk=tenant_id), forms.Form(request.POST or None)
    if form.is_valid():
        with noting_refusals(form):
            if request.POST.get("code", "").strip().lower() != found.code:
                raise Refusal(_("That is not the tenant’s code."))
            delete_tenant(tenant=found, actor=user)
            messages.success(request, _("%(name)s was deleted.") % {"name": found.name})
            return redirect("tenants")
    context = {"found": found, "form": form}
    return render(request, "tenants/delete.html", context, status=400 if form.errors else 200)


def _appoint(tenant: Tenant, email: str, actor: User) -> str:
    """Returns the invitation's token, or "" for the administrator, who needs none."""
    check_not_suspended(tenant)
    if email.lower() == actor.email:
        add_member(tenant=tenant, email=email, role=Role.ADMIN, actor=actor)
        return ""
    with tenant_scope(tenant.pk):
        return invite(email=email, role=Role.ADMIN, actor=actor)


def _pass_on(request: HttpRequest, tenant: Tenant, email: str, token: str) -> HttpResponse:
    if link := token and deliver(request, token):
        context = {"link": link, "email": email, "invitation": True, "unsent": settings.FLOWNEX_EMAIL}
        return render(request, "tenants/link.html", context)
    return redirect("tenant", tenant.pk)


async def _chunks(file: IO[bytes]) -> AsyncIterator[bytes]:
    """Under ASGI, Django would read an ordinary file whole into memory."""
    with file:
        file.seek(0)
        while chunk := await asyncio.to_thread(file.read, 1 << 20):
            yield chunk
