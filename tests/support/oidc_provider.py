"""A real OpenID Connect provider, django-oauth-toolkit, as a process of its own on loopback.

It has one confidential client and insists on PKCE. Its sign-in page believes whoever it is told one is.
"""

import subprocess
import sys
from contextlib import contextmanager

CLIENT_ID, CLIENT_SECRET = "flownex", "the-providers-client-secret"


@contextmanager
def oidc_provider(folder, redirect_uri):
    """Gives the issuer."""
    command = [sys.executable, "-P", __file__, str(folder), redirect_uri]
    with (
        (folder / "provider.log").open("w") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as process,
    ):
        try:
            port = process.stdout.readline().strip()
            assert port, (folder / "provider.log").read_text()
            yield f"http://127.0.0.1:{port}/o"
        finally:
            process.kill()


def _configure(folder):
    from cryptography.hazmat.primitives import serialization as pem
    from cryptography.hazmat.primitives.asymmetric import rsa
    from django.conf import settings

    key = rsa.generate_private_key(65537, 2048)
    apps = ["django.contrib.auth", "django.contrib.contenttypes", "oauth2_provider"]
    settings.configure(
        SECRET_KEY="provider",
        ALLOWED_HOSTS=["127.0.0.1", "localhost"],
        ROOT_URLCONF="__main__",
        INSTALLED_APPS=apps,
        MIGRATION_MODULES={app.rpartition(".")[2]: None for app in apps},
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{folder}/provider.sqlite3"}},
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
        ],
        SESSION_ENGINE="django.contrib.sessions.backends.signed_cookies",
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
        LOGIN_URL="/login/",
        OAUTH2_PROVIDER={
            "OIDC_ENABLED": True,
            "OIDC_RSA_PRIVATE_KEY": key.private_bytes(
                pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption()
            ).decode(),
            "SCOPES": dict.fromkeys(["openid", "profile", "email"], "-"),
            "OAUTH2_VALIDATOR_CLASS": "__main__.Claims",
        },
    )


def _login(request):
    from django.contrib import auth
    from django.http import HttpResponse, HttpResponseRedirect

    if request.method != "POST":
        return HttpResponse(
            '<form method="post"><input name="name" aria-label="Name"><button>Go</button></form>'
        )
    claims = {"email": request.POST.get("email", ""), "is_staff": request.POST.get("verified") == "true"}
    auth.login(
        request, auth.get_user_model().objects.update_or_create(claims, username=request.POST["name"])[0]
    )
    return HttpResponseRedirect(request.GET["next"])


if __name__ == "__main__":
    from wsgiref.simple_server import make_server

    from django.core.management import call_command
    from django.core.servers.basehttp import ThreadedWSGIServer
    from django.core.wsgi import get_wsgi_application
    from django.urls import include, path

    _configure(sys.argv[1])
    application = get_wsgi_application()

    from oauth2_provider.models import Application
    from oauth2_provider.oauth2_validators import OAuth2Validator

    class Claims(OAuth2Validator):
        def get_additional_claims(self, request):
            return {"email": request.user.email, "email_verified": request.user.is_staff}

    urlpatterns = [path("o/", include("oauth2_provider.urls")), path("login/", _login)]
    call_command("migrate", run_syncdb=True, verbosity=0)
    Application.objects.create(
        client_id=CLIENT_ID,
        client_secret=CLIENT_SECRET,
        client_type="confidential",
        authorization_grant_type="authorization-code",
        algorithm="RS256",
        redirect_uris=sys.argv[2],
        skip_authorization=True,
    )
    server = make_server("127.0.0.1", 0, application, ThreadedWSGIServer)
    print(server.server_port, flush=True)
    server.serve_forever()
