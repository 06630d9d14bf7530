"""Add, edit, test and remove a tenant's model endpoints."""

import re
import time
from contextlib import suppress

from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from agents.endpoints import NO_MODEL, SERVER, Model, connection_to, key_name
from agents.failures import Failure, Suspended, TimedOut
from agents.llm.completion import Request
from agents.llm.fitting import schema_of
from agents.llm.replies import Unusable, read_reply
from agents.models import ModelEndpoint, Profile
from agents.protocol import Message
from audit.log import Entry
from tenants.events import lock_tenant, record
from tenants.models import User
from tenants.refusal import Refusal
from tenants.secrets import delete_secret, has_secret, store_secret

SMALLEST_WINDOW, SMALLEST_CHUNK = 4_000, 500
TEST_SECONDS = 60
_SHOWN = ("name", "url", "model", "context_tokens", "chunk_tokens", "is_default")


class _Ready(Message):
    ready: bool


def tidy_address(typed: str) -> str:
    """Providers' manuals often give the address of the call, and not its base."""
    from tenants.outbound.network import check_address  # httpx2 is slow to import

    address = check_address(typed)
    if "?" in address or "#" in address:
        raise Refusal(_("Leave out the part from “?” or “#” on. Azure’s address ends in /openai/v1."))
    return address.rstrip("/").removesuffix("/chat/completions")


def tidy_key(typed: str) -> str:
    key = re.sub(r"^bearer\s+", "", typed.strip(), flags=re.I)
    if not re.fullmatch(r"[!-~]*", key):
        raise Refusal(_("A key has only Latin letters, digits and signs, and no spaces. Copy it again."))
    return key


def save_endpoint(*, endpoint: ModelEndpoint, key: str | None, actor: User) -> None:
    """A `key` of None keeps the stored one, which is refused if the address has changed. "" is no key."""
    endpoint.url, key = tidy_address(endpoint.url), key and tidy_key(key)
    if endpoint.name.lower() in (SERVER, NO_MODEL) or endpoint.name.startswith("endpoint:"):
        raise Refusal(_("That name is reserved. Choose another."))
    if (endpoint.chunk_tokens or 0) > endpoint.context_tokens:
        raise Refusal(_("A chunk cannot be larger than the context window."))
    with transaction.atomic():
        lock_tenant()
        others = ModelEndpoint.objects.exclude(pk=endpoint.pk)
        if others.filter(name=endpoint.name).exists():
            raise Refusal(_("Another endpoint already has that name."))
        stored = ModelEndpoint.objects.filter(pk=endpoint.pk).first()
        if stored and stored.url != endpoint.url and key is None and has_secret(key_name(stored)):
            raise Refusal(_("A stored key is never sent to another address. Enter the key again."))
        if stored and (key is not None or stored.url != endpoint.url):
            delete_secret(key_name(stored))
        if not stored or key is not None or (stored.url, stored.model) != (endpoint.url, endpoint.model):
            endpoint.tested_at, endpoint.problem = None, ""
        if endpoint.is_default:
            others.update(is_default=False)
        endpoint.save()
        if key:
            store_secret(key_name(endpoint), key)
        data = {name: getattr(endpoint, name) for name in _SHOWN} | {"key_changed": key is not None}
        _record("endpoint_saved", endpoint, actor, **data)


@transaction.atomic
def remove_endpoint(*, endpoint: ModelEndpoint, actor: User) -> None:
    if names := list(Profile.objects.filter(endpoint=endpoint).values_list("name", flat=True)):
        raise Refusal(_("Give these profiles another endpoint first: %s.") % ", ".join(sorted(names)))
    _record("endpoint_removed", endpoint, actor)
    delete_secret(key_name(endpoint))
    endpoint.delete()


def try_model(*, model: Model, actor: User) -> str:
    """Ask for one small JSON object, as a task would. Returns what went wrong, or nothing."""
    try:
        with translation.override(None):  # the problem is stored
            problem = _ask(model)
    except (Failure, Suspended) as error:
        problem = str(error)
    with transaction.atomic():
        if endpoint := model.endpoint:
            unchanged = ModelEndpoint.objects.filter(pk=endpoint.pk, url=endpoint.url, model=endpoint.model)
            unchanged.update(tested_at=timezone.now(), problem=problem)
        _record("endpoint_tested", endpoint, actor, ok=not problem)
    return problem


def _ask(model: Model) -> str:
    from agents.llm.client import complete  # openai takes a second to import

    give_up = time.monotonic() + TEST_SECONDS

    def check() -> None:
        if time.monotonic() > give_up:
            raise TimedOut(_("The model did not answer within %d seconds.") % TEST_SECONDS)

    messages = (
        {"role": "system", "content": "This tests a connection. Send the user's JSON object back as it is."},
        {"role": "user", "content": '{"ready": true}'},
    )
    request = Request(model=model.name, messages=messages, reply_schema=schema_of(_Ready), max_tokens=1_000)
    completion, _usage = complete(request, connection_to(model.name, model.endpoint_id), check=check)
    with suppress(Unusable):
        if completion.end == "whole" and read_reply(completion.text, _Ready):
            return ""
    return _("The endpoint answers, but the model did not send the JSON that it was asked for.")


def _record(type: str, endpoint: ModelEndpoint | None, actor: User, **data: object) -> None:
    name, data = endpoint.name if endpoint else SERVER, {"endpoint": endpoint and endpoint.pk, **data}
    record(Entry(type=type, summary=name, agent=actor.email, data=data))
