"""Outgoing email, and the address that links in it begin with."""

import os
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from flownex.settings.environment import choice, number, text

FLOWNEX_PUBLIC_URL = text("FLOWNEX_PUBLIC_URL").rstrip("/")
_public = urlsplit(FLOWNEX_PUBLIC_URL)
if FLOWNEX_PUBLIC_URL and (_public.scheme not in ("http", "https") or not _public.hostname or _public.path):
    raise ImproperlyConfigured("FLOWNEX_PUBLIC_URL must look like https://flownex.example.com, with no path.")

EMAIL_HOST = text("FLOWNEX_SMTP_HOST")
FLOWNEX_EMAIL = bool(EMAIL_HOST)
if FLOWNEX_EMAIL and not FLOWNEX_PUBLIC_URL:
    raise ImproperlyConfigured("Set FLOWNEX_PUBLIC_URL beside FLOWNEX_SMTP_HOST, for the links in email.")

_PORTS = {"starttls": 587, "tls": 465, "none": 25}
_security = choice("FLOWNEX_SMTP_SECURITY", "starttls", among=_PORTS)
EMAIL_USE_TLS = _security == "starttls"
EMAIL_USE_SSL = _security == "tls"
EMAIL_PORT = number("FLOWNEX_SMTP_PORT", _PORTS[_security])
EMAIL_HOST_USER = text("FLOWNEX_SMTP_USER")
EMAIL_HOST_PASSWORD = os.environ.get("FLOWNEX_SMTP_PASSWORD", "")
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = text("FLOWNEX_EMAIL_FROM", f"FlowNex <flownex@{_public.hostname or 'localhost'}>")
