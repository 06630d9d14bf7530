"""Serving pages: hosts, middleware, templates and cookies."""

from pathlib import Path
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from flownex.settings.email import FLOWNEX_PUBLIC_URL
from flownex.settings.environment import listed, number, switch

# A wheel holds templates/ and static/ inside this package; a checkout holds them beside it.
_PACKAGE = Path(__file__).resolve().parents[1]
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *listed("FLOWNEX_HOSTS")]
if _public_host := urlsplit(FLOWNEX_PUBLIC_URL).hostname:
    ALLOWED_HOSTS.append(_public_host)
ROOT_URLCONF = "flownex.urls"
MIDDLEWARE = [
    "flownex.api.errors.JsonErrors",
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "flownex.web.headers.content_security_policy",
    "flownex.web.language.PageLanguage",
    "flownex.operations.full_disk.FullDisk",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["django.templatetags.i18n", "django.templatetags.static", "flownex.web.tags"],
        },
    }
]
DATA_UPLOAD_MAX_NUMBER_FILES = 500

# Behind proxies that end TLS, only their X-Forwarded headers tell the scheme and the visitor's address.
ALLAUTH_TRUSTED_PROXY_COUNT = number("FLOWNEX_TLS_PROXIES", 0, least=0)
if ALLAUTH_TRUSTED_PROXY_COUNT:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
# Browsers remember this for a year, for the host and all below it, so the operator has to ask for it.
if switch("FLOWNEX_HTTPS_ONLY"):
    if not ALLAUTH_TRUSTED_PROXY_COUNT:
        raise ImproperlyConfigured("FLOWNEX_HTTPS_ONLY needs FLOWNEX_TLS_PROXIES, as a proxy ends TLS.")
    SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]  # probes go straight to the port
# Cookies ignore ports, so the default names would clash with any other Django site on localhost.
SESSION_COOKIE_NAME = "flownex_session"
CSRF_COOKIE_NAME = "flownex_csrf"
LANGUAGE_COOKIE_NAME = "flownex_language"
LANGUAGE_COOKIE_AGE = 365 * 24 * 60 * 60
LANGUAGE_COOKIE_SAMESITE = "Lax"
