"""The data folder, the secret key and the apps."""

import os
from pathlib import Path

from flownex.home import data_folder, old_secret_keys, secret_key
from flownex.settings.environment import text, zone

FLOWNEX_HOME = data_folder()
SECRET_KEY = os.environ.get("FLOWNEX_SECRET_KEY") or secret_key(FLOWNEX_HOME)
# These open what they sealed, and sign nothing. Django's SECRET_KEY_FALLBACKS would let a leaked key sign.
FLOWNEX_OLD_KEYS = [*filter(None, [os.environ.get("FLOWNEX_OLD_SECRET_KEY")]), *old_secret_keys(FLOWNEX_HOME)]
FLOWNEX_REPLACED_KEY = text("FLOWNEX_REPLACED_KEY")
DEBUG = False

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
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
FLOWNEX_TIME_ZONE = zone("FLOWNEX_TIME_ZONE")  # of dates that are written for every reader at once
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [Path(__file__).resolve().parents[1] / "locale"]
