"""Tell the log which attempt a thread is working on."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from graphs.leases import Lease
from tenants.scope import ScopeError, current_tenant_id

logger = logging.getLogger(__name__)

_lease: ContextVar[Lease | None] = ContextVar("lease", default=None)


@contextmanager
def logging_for(lease: Lease) -> Iterator[None]:
    token, began = _lease.set(lease), time.monotonic()
    logger.info("The %s began attempt %d.", lease.node.role, lease.attempt.fence)
    try:
        yield
    except Exception as error:
        error.add_note(f"In the node {lease.node.pk} of the task {lease.task.pk}.")
        raise
    finally:
        logger.info("The attempt ended after %.2f s.", time.monotonic() - began)
        _lease.reset(token)


def current_ids() -> dict[str, str]:
    """Those of the tenant, task and node that are known here."""
    ids = {}
    with suppress(ScopeError):
        ids["tenant"] = str(current_tenant_id())
    if lease := _lease.get():
        ids |= {"task": str(lease.task.pk), "node": str(lease.node.pk)}
    return ids
