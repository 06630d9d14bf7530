"""The Members page: people and their roles, invitations, API keys and single sign-on."""

from allauth.mfa.models import Authenticator
from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _

from flownex.web.accounts.invitations import deliver
from flownex.web.accounts.mail import public_url
from flownex.web.accounts.own import has_two_factor
from flownex.web.accounts.setup import issue_password_link, reset_two_factor
from flownex.web.administration.lists import Listing
from flownex.web.refusals import noting_refusals, telling_refusals
from flownex.web.visits import Visit, admin_page
from graphs.tenancy import dismiss_member, unfinished_tasks
from tenants import invitations
from tenants.members import change_role, looks_after, withdraw_invitation
from tenants.models import ApiKey, Identity, Invitation, Member, Provider, Role


class RoleForm(forms.Form):
    role = forms.ChoiceField(
        label=_("Role"),
        choices=Role.choices,
        help_text=_("Analysts run tasks. Reviewers also approve them. Admins also run the organisation."),
    )


class InvitationForm(RoleForm):
    email = forms.EmailField(label=_("Email"), max_length=254, widget=forms.EmailInput({"autofocus": True}))

    field_order = ["email", "role"]


@admin_page("GET", "HEAD")
def members(visit: Visit) -> HttpResponse:
    query = visit.request.GET
    people = Member.objects.select_related("user").annotate(
        two_factor=Exists(Authenticator.objects.filter(user=OuterRef("user"), type=Authenticator.Type.TOTP)),
        connected=Exists(Identity.objects.filter(member=OuterRef("pk"))),
    )
    context = {
        "people": Listing("people", people.order_by("user__email"), query),
        "invited": Listing("invited", Invitation.objects.order_by("-expires_at"), query),
        "keys": Listing("keys", ApiKey.objects.select_related("member__user").order_by("-pk"), query),
        "provider": Provider.objects.first(),
        "site": public_url(visit.request),
    }
    return visit.render("members/page.html", context)


@admin_page("GET", "HEAD", "POST")
def invite(visit: Visit) -> HttpResponse:
    form = InvitationForm(visit.posted, initial=visit.request.GET.dict())
    if form.is_valid():
        with noting_refusals(form, "email"):
            token = invitations.invite(**form.cleaned_data, actor=visit.member.user, invited_by=visit.member)
            if link := deliver(visit.request, token):
                return _show_link(visit, link, form.cleaned_data["email"], invitation=True)
            return redirect(visit.url("members"))
    context = {"form": form, "by_email": settings.FLOWNEX_EMAIL, "days": invitations.DAYS}
    return visit.render("members/invite.html", context, status=400 if form.errors else 200)


@admin_page("POST")
def withdraw(visit: Visit, invitation_id: int) -> HttpResponse:
    invitation = get_object_or_404(Invitation.objects, pk=invitation_id)
    withdraw_invitation(invitation=invitation, actor=visit.member.user)
    messages.success(visit.request, _("The invitation was withdrawn."))
    return redirect(visit.url("members"))


@admin_page("GET", "HEAD", "POST")
def member(visit: Visit, member_id: int) -> HttpResponse:
    person = _load(member_id)
    form = RoleForm(visit.posted, initial={"role": person.role})
    if form.is_valid():
        with noting_refusals(form, "role"):
            change_role(member=person, role=form.cleaned_data["role"], actor=visit.member.user)
            messages.success(visit.request, _("The role was saved."))
            stepped_down = person == visit.member and person.role != Role.ADMIN
            return redirect(visit.url("tasks" if stepped_down else "members"))
    context = {
        "form": form,
        "person": person,
        "looked_after": looks_after(visit.member, person.user),
        "by_email": settings.FLOWNEX_EMAIL,
        "two_factor": has_two_factor(person.user),
    }
    return visit.render("members/member.html", context, status=400 if form.errors else 200)


@admin_page("POST")
def reset(visit: Visit, member_id: int) -> HttpResponse:
    """A link that sets the member's password, or the end of their second factor."""
    user = _load(member_id).user
    with telling_refusals(visit):
        if "two_factor" not in visit.request.POST:
            link = issue_password_link(user=user, admin=visit.member, base_url=public_url(visit.request))
            return _show_link(visit, link, user.email, invitation=False)
        reset_two_factor(user=user, admin=visit.member)
        messages.success(visit.request, _("Two-factor sign-in is off for %(email)s.") % {"email": user.email})
    return redirect(visit.url("member", member_id))


@admin_page("GET", "HEAD", "POST")
def remove(visit: Visit, member_id: int) -> HttpResponse:
    person, form = _load(member_id), forms.Form(visit.posted)
    if form.is_valid():
        with noting_refusals(form):
            dismiss_member(member=person, actor=visit.member.user)
            messages.success(visit.request, _("%(email)s was removed.") % {"email": person.user.email})
            return redirect("home" if person == visit.member else visit.url("members"))
    counts = {"keys": person.api_keys.count(), "tasks": unfinished_tasks(person.user).count()}
    context = {"form": form, "person": person, **counts}
    return visit.render("members/remove.html", context, status=400 if form.errors else 200)


def _load(member_id: int) -> Member:
    return get_object_or_404(Member.objects.select_related("user"), pk=member_id)


def _show_link(visit: Visit, link: str, email: str, *, invitation: bool) -> HttpResponse:
    context = {"link": link, "email": email, "invitation": invitation, "unsent": settings.FLOWNEX_EMAIL}
    return visit.render("members/link.html", context)
