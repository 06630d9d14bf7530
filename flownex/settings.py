"""Django settings, read from the environment. `docs/settings.md` describes each variable."""

import os
import socket
from pathlib import Path
from typing import Any

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from flownex.home import data_folder, secret_key


def _number(name: str, default: int) -> int:
    value = os.environ.get(name, "").strip() or str(default)
    if not value.isdecimal():
        raise ImproperlyConfigured(f"{name} must be a whole number, not {value!r}.")
    return int(value)


def _list(name: str) -> list[str]:
    return [item.strip() for item in os.environ.get(name, "").split(",") if item.strip()]


FLOWNEX_HOME = data_folder()
SECRET_KEY = os.environ.get("FLOWNEX_SECRET_KEY") or secret_key(FLOWNEX_HOME)
FLOWNEX_REPLACED_KEY = os.environ.get("FLOWNEX_REPLACED_KEY", "").strip()
DEBUG = False

# Monitoring

FLOWNEX_METRICS_TOKEN = os.environ.get("FLOWNEX_METRICS_TOKEN", "").strip()
FLOWNEX_LOG_FORMAT = os.environ.get("FLOWNEX_LOG_FORMAT", "").strip().lower() or "text"
FLOWNEX_LOG_LEVEL = os.environ.get("FLOWNEX_LOG_LEVEL", "").strip().lower() or "warning"

# Limits

FLOWNEX_MAX_FILE_MB = _number("FLOWNEX_MAX_FILE_MB", 100)
FLOWNEX_MAX_UPLOAD_MB = _number("FLOWNEX_MAX_UPLOAD_MB", 500)
FLOWNEX_MAX_PAGES = _number("FLOWNEX_MAX_PAGES", 3_000)
FLOWNEX_MAX_TABLE_ROWS = _number("FLOWNEX_MAX_TABLE_ROWS", 1_000_000)
FLOWNEX_MAX_ARCHIVE_FILES = _number("FLOWNEX_MAX_ARCHIVE_FILES", 10_000)
FLOWNEX_MAX_ARCHIVE_MB = _number("FLOWNEX_MAX_ARCHIVE_MB", 1_000)
FLOWNEX_MAX_GOAL_CHARACTERS = _number("FLOWNEX_MAX_GOAL_CHARACTERS", 20_000)
FLOWNEX_MAX_NODES = _number("FLOWNEX_MAX_NODES", 500)
FLOWNEX_MIN_FREE_MB = _number("FLOWNEX_MIN_FREE_MB", 100)

# The model. Without a name no model is used, whatever keys the environment holds.

FLOWNEX_MODEL = os.environ.get("FLOWNEX_MODEL", "").strip()
FLOWNEX_JUDGE_MODEL = os.environ.get("FLOWNEX_JUDGE_MODEL", "").strip()
FLOWNEX_ARBITER_MODEL = os.environ.get("FLOWNEX_ARBITER_MODEL", "").strip()
FLOWNEX_MODEL_TIMEOUT = _number("FLOWNEX_MODEL_TIMEOUT", 600)
FLOWNEX_MODEL_CONTEXT = _number("FLOWNEX_MODEL_CONTEXT", 32_000)
FLOWNEX_MODEL_CONCURRENCY = _number("FLOWNEX_MODEL_CONCURRENCY", 16)
OPENAI_BASE_URL = os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"
OPENAI_API_KEY = os.environ.get("OPENAI_API_KEY", "")

# Search by meaning. The chat model's key is sent only to the chat model's address.

FLOWNEX_EMBEDDING_MODEL = os.environ.get("FLOWNEX_EMBEDDING_MODEL", "").strip()
FLOWNEX_EMBEDDING_URL = os.environ.get("FLOWNEX_EMBEDDING_URL") or OPENAI_BASE_URL
FLOWNEX_EMBEDDING_KEY = os.environ.get("FLOWNEX_EMBEDDING_KEY") or (
    OPENAI_API_KEY if FLOWNEX_EMBEDDING_URL == OPENAI_BASE_URL else ""
)
FLOWNEX_LOCAL_MODELS = bool(_number("FLOWNEX_LOCAL_MODELS", 0))
FLOWNEX_LOCAL_EMBEDDING_MODEL = (
    os.environ.get("FLOWNEX_LOCAL_EMBEDDING_MODEL")
    or "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
)
FLOWNEX_LOCAL_ENTAILMENT_MODEL = (
    os.environ.get("FLOWNEX_LOCAL_ENTAILMENT_MODEL")
    or "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
)

# Embedded or cluster

FLOWNEX_WORKERS = _number("FLOWNEX_WORKERS", 8)
FLOWNEX_LEASE_SECONDS = _number("FLOWNEX_LEASE_SECONDS", 15)
FLOWNEX_BACKOFF_SECONDS = _number("FLOWNEX_BACKOFF_SECONDS", 1)
FLOWNEX_BREAKER_SECONDS = _number("FLOWNEX_BREAKER_SECONDS", 60)
FLOWNEX_WORKER_ROLES = _list("FLOWNEX_WORKER_ROLES")
DATABASE_URL = os.environ.get("DATABASE_URL", "")
REDIS_URL = os.environ.get("REDIS_URL", "")
if bool(DATABASE_URL) != bool(REDIS_URL):
    raise ImproperlyConfigured("Set both DATABASE_URL and REDIS_URL for a cluster, or neither.")
FLOWNEX_CLUSTER = bool(DATABASE_URL)
FLOWNEX_NOTIFY = "flownex.live.notify"

DATABASES: dict[str, Any]
CHANNEL_LAYERS: dict[str, Any]
if FLOWNEX_CLUSTER:
    FLOWNEX_DISPATCH = "flownex.celery.dispatch"
    DATABASES = {"default": dj_database_url.parse(DATABASE_URL, conn_health_checks=True)}
    # Workers hand their connection back before each model call, so a pool keeps that cheap.
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {
        "min_size": 1,
        "max_size": _number("FLOWNEX_DATABASE_CONNECTIONS", 20),
    }
    # By this name, a restore finds the processes that use the database.
    DATABASES["default"]["OPTIONS"]["application_name"] = f"flownex {os.getpid()}@{socket.gethostname()}"
    CHANNEL_LAYERS = {
        "default": {
            "BACKEND": "channels_redis.core.RedisChannelLayer",
            # An idle receive blocks for 5 s, which is also redis-py's default socket timeout.
            "CONFIG": {"hosts": [{"address": REDIS_URL, "socket_timeout": 15, "max_connections": 1_000}]},
        }
    }
else:
    FLOWNEX_DISPATCH = "graphs.threads.dispatch"
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": FLOWNEX_HOME / "flownex.sqlite3",
            # A deferred transaction that later writes fails at once under contention; an immediate one waits.
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                "init_command": "PRAGMA journal_mode=WAL",
            },
        }
    }
    CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}

STORAGES: dict[str, Any] = {
    "default": {"BACKEND": "agfs.storage.DurableFolder", "OPTIONS": {"location": FLOWNEX_HOME / "blobs"}},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _bucket := os.environ.get("FLOWNEX_S3_BUCKET", "").strip():
    STORAGES["default"] = {
        "BACKEND": "agfs.bucket.Bucket",
        "OPTIONS": {"bucket_name": _bucket, "endpoint_url": os.environ.get("FLOWNEX_S3_URL") or None},
    }

# Django

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "audit",
    "tenants",
    "agfs",
    "knowledge",
    "agents",
    "graphs",
    "flownex.operations",
]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
AUTH_USER_MODEL = "tenants.User"

USE_TZ = True
TIME_ZONE = "UTC"
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]

# Pages

# A wheel holds templates/ and static/ inside this package; a checkout holds them beside it.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_list("FLOWNEX_HOSTS")]
ROOT_URLCONF = "flownex.urls"
MIDDLEWARE = [
    "flownex.api.errors.JsonErrors",
    "django.middleware.security.SecurityMiddleware",
    "flownex.web.headers.content_security_policy",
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
ALLAUTH_TRUSTED_PROXY_COUNT = _number("FLOWNEX_TLS_PROXIES", 0)
if ALLAUTH_TRUSTED_PROXY_COUNT:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
# Cookies ignore ports, so the default names would clash with any other Django site on localhost.
SESSION_COOKIE_NAME = "flownex_session"
CSRF_COOKIE_NAME = "flownex_csrf"

AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "flownex.web.accounts.Adapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
# Counts of failed sign-ins. In the data folder they outlive a restart, and every server shares them.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
        "LOCATION": FLOWNEX_HOME / "cache",
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    }
}
