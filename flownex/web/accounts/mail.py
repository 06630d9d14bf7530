"""Letters about accounts. A template's first line is the subject."""

import logging

from django.conf import settings
from django.core.mail import send_mail
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.utils import translation

from tenants.models import User

logger = logging.getLogger(__name__)


def public_url(request: HttpRequest) -> str:
    return settings.FLOWNEX_PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")


def send_letter(template: str, address: str, **context: object) -> bool:
    """Whether a mail server took it. Someone who has never signed in gets the language of the page."""
    if not settings.FLOWNEX_EMAIL:
        return False
    own = User.objects.filter(email=address).values_list("language", flat=True).first()
    with translation.override(own or translation.get_language()):
        subject, _gap, body = render_to_string(f"account/letters/{template}.txt", context).partition("\n\n")
    try:
        send_mail(" ".join(subject.split()), body, None, [address])
    except (OSError, ValueError) as error:
        logger.warning("The mail server did not take a letter: %s", error)
        return False
    return True
