"""The signed, short-lived token that says what one attempt may touch."""

import time
from uuid import UUID

from django.core import signing

from agents.failures import Denied
from agents.protocol import Message
from agents.sandbox.bounds import INPUTS, OWN, UNBOUNDED, Bounds

SALT = "flownex.sandbox.token"


class Grant(Message):
    tenant_id: UUID
    task_id: UUID | None = None
    node_id: UUID
    attempt_id: UUID
    fence: int
    expires: float  # seconds since the epoch
    role: str = ""
    tools: tuple[str, ...]
    bounds: dict[str, Bounds] = {}  # of the tools that have any
    closed: tuple[UUID, ...] = ()  # collections that the task's creator may not open
    sources: tuple[UUID, ...]  # document versions
    policies: tuple[UUID, ...] = ()  # those of the sources that were given as policies
    drafts: tuple[UUID, ...] = ()  # to be checked; they are not among the sources
    pages: UUID | None = None  # the collection for snapshots, if the task may use the web
    space_id: UUID
    revision: int  # of the node's checkpoint, at which it sees the space
    readable: tuple[str, ...]  # folders, beside its own
    approved: dict[str, str] | None = None  # if given, the only inputs that it may read: paths with digests
    folder: str

    def bounds_of(self, tool: str) -> Bounds:
        return self.bounds.get(tool, UNBOUNDED)

    def place_of(self, path: str) -> str:
        """A path as limits name it, alike in every task: `own/notes.md` or `inputs/KEY/claims.json`."""
        if path.startswith(f"{self.folder}/"):
            return OWN + path.removeprefix(self.folder)
        return INPUTS + path.removeprefix("nodes") if path.startswith("nodes/") else path


def sign(grant: Grant) -> str:
    return signing.Signer(salt=SALT).sign(grant.model_dump_json())


def open_token(token: str) -> Grant:
    check_expiry(grant := read_token(token))
    return grant


def read_token(token: str) -> Grant:
    """What it says, expired or not."""
    try:
        return Grant.model_validate_json(signing.Signer(salt=SALT).unsign(token))
    except signing.BadSignature:
        raise Denied("The token's signature is not valid.", check="token") from None


def check_expiry(grant: Grant) -> None:
    if grant.expires < time.time():
        raise Denied("The token has expired.", check="token")
