"""Outgoing email, and the address that links in it begin with."""

import os
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from flownex.settings.environment import number

FLOWNEX_PUBLIC_URL = os.environ.get("FLOWNEX_PUBLIC_URL", "").strip().rstrip("/")
_public = urlsplit(FLOWNEX_PUBLIC_URL)
if FLOWNEX_PUBLIC_URL and (_public.scheme not in ("http", "https") or not _public.hostname or _public.path):
    raise ImproperlyConfigured("FLOWNEX_PUBLIC_URL must look like https://flownex.example.com, with no path.")

EMAIL_HOST = os.environ.get("FLOWNEX_SMTP_HOST", "").strip()
FLOWNEX_EMAIL = bool(EMAIL_HOST)
if FLOWNEX_EMAIL and not FLOWNEX_PUBLIC_URL:
    raise ImproperlyConfigured("Set FLOWNEX_PUBLIC_URL beside FLOWNEX_SMTP_HOST, for the links in email.")

_security = os.environ.get("FLOWNEX_SMTP_SECURITY", "").strip().lower() or "starttls"
_PORTS = {"starttls": 587, "tls": 465, "none": 25}
if _security not in _PORTS:
    raise ImproperlyConfigured(f"FLOWNEX_SMTP_SECURITY must be starttls, tls or none, not {_security!r}.")
EMAIL_USE_TLS = _security == "starttls"
EMAIL_USE_SSL = _security == "tls"
EMAIL_PORT = number("FLOWNEX_SMTP_PORT", _PORTS[_security])
EMAIL_HOST_USER = os.environ.get("FLOWNEX_SMTP_USER", "")
EMAIL_HOST_PASSWORD = os.environ.get("FLOWNEX_SMTP_PASSWORD", "")
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = (
    os.environ.get("FLOWNEX_EMAIL_FROM") or f"FlowNex <flownex@{_public.hostname or 'localhost'}>"
)
