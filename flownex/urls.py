"""Every address that FlowNex answers."""

from allauth.account import views as allauth
from django.urls import path

from flownex.web import accounts, health

urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    path("sign-in/", allauth.login, name="account_login"),
    path("setup/<str:token>/", accounts.first_admin, name="first_admin"),
    path("welcome/<uuid:user_id>/<str:token>/", accounts.set_password, name="set_password"),
]
