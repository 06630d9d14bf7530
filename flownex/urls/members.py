"""The addresses for a tenant's members and their keys, under /t/TENANT/."""

from django.urls import path

from flownex.web.accounts import keys, single_sign_on
from flownex.web.administration import members, provider

urlpatterns = [
    path("members/", members.members, name="members"),
    path("members/invite/", members.invite, name="invite"),
    path("members/invitations/<int:invitation_id>/withdraw/", members.withdraw, name="withdraw_invitation"),
    path("members/single-sign-on/", provider.provider, name="provider"),
    path("members/<int:member_id>/", members.member, name="member"),
    path("members/<int:member_id>/reset/", members.reset, name="reset_member"),
    path("members/<int:member_id>/remove/", members.remove, name="remove_member"),
    path("keys/", keys.keys, name="keys"),
    path("keys/<int:key_id>/revoke/", keys.revoke, name="revoke_key"),
    path("single-sign-on/", single_sign_on.connection, name="connection"),
]
