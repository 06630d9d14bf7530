import email
import email.policy
import re
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller

from tests.support.servers import free_port


@pytest.fixture
def letters(settings):
    """What a real mail server on loopback has received."""
    received = []

    async def take(server, session, envelope):
        if "unknown@example.com" in envelope.rcpt_tos:
            return "550 No such mailbox"
        letter = email.message_from_bytes(envelope.content, policy=email.policy.default)
        link = re.search(r"https://flownex\.example\.com(\S+)", letter.get_content())[1]
        received.append(SimpleNamespace(to=envelope.rcpt_tos, subject=letter["Subject"].strip(), link=link))
        return "250 OK"

    server = Controller(SimpleNamespace(handle_DATA=take), "127.0.0.1", free_port(), ready_timeout=60)
    server.start()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT, settings.EMAIL_USE_TLS = "127.0.0.1", server.port, False
    settings.FLOWNEX_EMAIL, settings.FLOWNEX_PUBLIC_URL = True, "https://flownex.example.com"
    yield received
    server.stop()
