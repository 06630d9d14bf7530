"""The addresses for signing in and looking after one's account. Of allauth's pages, only these are served."""

from allauth.account import views as allauth
from allauth.mfa.base import views as second_factor
from allauth.mfa.recovery_codes import views as codes
from allauth.mfa.totp import views as totp
from django.urls import path

from flownex.web import language
from flownex.web.accounts import invitations, own, passwords, single_sign_on
from flownex.web.accounts.own import after_password

urlpatterns = [
    path("setup/<str:token>/", passwords.first_admin, name="first_admin"),
    path("welcome/<uuid:user_id>/<str:token>/", passwords.set_password, name="set_password"),
    path("join/<str:token>/", invitations.join, name="join"),
    path("account/sign-in/", allauth.login, name="account_login"),
    path("account/sign-in/code/", second_factor.authenticate, name="mfa_authenticate"),
    path("account/sign-in/reset/", passwords.reset_password, name="account_reset_password"),
    path("account/sign-in/reset/sent/", allauth.password_reset_done, name="account_reset_password_done"),
    path("account/sign-in/sso/", single_sign_on.choose, name="single_sign_on"),
    path("account/sign-in/sso/<slug:provider_id>/", single_sign_on.callback, name="openid_connect_callback"),
    path("account/sign-out/", allauth.logout, name="account_logout"),
    path("account/language/", language.switch, name="language"),
    path("account/inactive/", allauth.account_inactive, name="account_inactive"),
    path("account/", own.account, name="account"),
    path("account/", own.account, name="mfa_index"),
    path("account/password/", after_password(allauth.password_change), name="account_change_password"),
    path("account/confirm/", after_password(allauth.reauthenticate), name="account_reauthenticate"),
    path("account/two-factor/on/", after_password(totp.activate_totp), name="mfa_activate_totp"),
    *(
        path(f"account/two-factor/{place}/", after_password(view, with_two_factor=True), name=name)
        for place, view, name in (
            ("off", totp.deactivate_totp, "mfa_deactivate_totp"),
            ("codes", codes.view_recovery_codes, "mfa_view_recovery_codes"),
            ("new-codes", codes.generate_recovery_codes, "mfa_generate_recovery_codes"),
        )
    ),
]
