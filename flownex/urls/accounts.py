"""The addresses for signing in and looking after one's account."""

from allauth.account import views as allauth
from django.urls import path

from flownex.web import accounts

urlpatterns = [
    path("setup/<str:token>/", accounts.first_admin, name="first_admin"),
    path("welcome/<uuid:user_id>/<str:token>/", accounts.set_password, name="set_password"),
    # Only these of allauth's pages: the others need open sign-up or outgoing email.
    path("account/sign-in/", allauth.login, name="account_login"),
    path("account/sign-out/", allauth.logout, name="account_logout"),
    path("account/password/", accounts.change_password, name="account_change_password"),
    path("account/inactive/", allauth.account_inactive, name="account_inactive"),
]
