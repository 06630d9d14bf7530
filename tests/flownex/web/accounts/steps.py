"""What people do on the account pages."""

import re
import time
from base64 import b32decode

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.test import Client

from audit import log
from tests.conftest import PASSWORD

NEW_PASSWORD = "another long phrase"


def shown(response, name):
    """The text of what a page shows once: a link, a key or codes."""
    return re.search(rf'id="{name}">([^<]*)<', response.text)[1].strip()


def invite(administrator, email, role="analyst", tenant="acme"):
    return shown(administrator.post(f"/t/{tenant}/members/invite/", {"email": email, "role": role}), "link")


def with_password(email, password=PASSWORD):
    client = Client()
    client.post("/account/sign-in/", {"login": email, "password": password})
    return client


def app_code(key, ahead=0):
    """What an authenticator app shows. A code works once, so the next one is `ahead` by 1."""
    app = TOTP(b32decode(key), 6, SHA1(), 30, enforce_key_length=False)
    return app.generate(time.time() + 30 * ahead).decode()


def turn_on_two_factor(client):
    """Returns the app's key and the recovery codes."""
    client.post("/account/confirm/", {"password": PASSWORD})
    key = shown(client.get("/account/two-factor/on/"), "totp-key")
    codes = client.post("/account/two-factor/on/", {"code": app_code(key)}, follow=True)
    return key, shown(codes, "recovery-codes").split()


def events(tenant_id):
    return [(event.type, event.content["agent"]) for event in log.read(tenant_id=tenant_id, task_id=None)]
