"""The signed, short-lived token that says what one attempt may touch."""

import time
from uuid import UUID

from django.core import signing

from agents.failures import Denied
from agents.protocol import Message

SALT = "flownex.sandbox.token"


class Grant(Message):
    tenant_id: UUID
    node_id: UUID
    attempt_id: UUID
    fence: int
    expires: float  # seconds since the epoch
    tools: tuple[str, ...]
    sources: tuple[UUID, ...]  # document versions
    policies: tuple[UUID, ...] = ()  # those of the sources that were given as policies
    drafts: tuple[UUID, ...] = ()  # to be checked; they are not among the sources
    space_id: UUID
    revision: int  # of the node's checkpoint, at which it sees the space
    readable: tuple[str, ...]  # folders, beside its own
    folder: str


def sign(grant: Grant) -> str:
    return signing.Signer(salt=SALT).sign(grant.model_dump_json())


def open_token(token: str) -> Grant:
    try:
        grant = Grant.model_validate_json(signing.Signer(salt=SALT).unsign(token))
    except signing.BadSignature:
        raise Denied("The token's signature is not valid.") from None
    if grant.expires < time.time():
        raise Denied("The token has expired.")
    return grant
