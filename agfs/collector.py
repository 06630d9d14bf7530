"""Delete the blobs that no row names: mark them in one run, and delete them in a later one.

A blob is stored before the row that names it, so one that looks loose may be about to be named. The grace
period gives that row time to commit, and `store_blob` removes the mark of any blob that it hands out again.
"""

import re
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.apps import apps
from django.db import models, transaction
from django.utils import timezone

from agfs.blobs import delete_blob, stored_digests
from agfs.models import LooseBlob
from tenants.models import TenantModel
from tenants.scope import current_tenant_id

_DIGEST = re.compile(r"[0-9a-f]{64}")


def collect(*, grace: timedelta) -> tuple[int, int]:
    """For the tenant in scope. Returns how many blobs it deleted, and how many wait out the grace period."""
    loose = set(filter(_DIGEST.fullmatch, stored_digests())).difference(_named())
    marked = dict(LooseBlob.objects.values_list("digest", "pk"))
    for digest in marked.keys() - loose:
        LooseBlob.objects.filter(pk=marked[digest]).delete()
    LooseBlob.objects.bulk_create(
        (LooseBlob(digest=digest) for digest in loose - marked.keys()), ignore_conflicts=True, batch_size=500
    )
    # The marks are read before the last look at the rows, so that look comes after each grace period.
    due = dict(LooseBlob.objects.filter(since__lte=timezone.now() - grace).values_list("digest", "pk"))
    needed = {digest for digest in _mentioned() if digest in due} if due else set()
    deleted = 0
    for digest, mark in due.items():
        with transaction.atomic():
            if LooseBlob.objects.filter(pk=mark).delete()[0] and digest not in needed:
                delete_blob(digest)
                deleted += 1
    return deleted, LooseBlob.objects.count()


def _named() -> Iterator[str]:
    """The quick look: the columns that hold nothing but a digest."""
    for model in _tables():
        if any(field.name == "digest" for field in model._meta.concrete_fields):
            yield from _rows(model).values_list("digest", flat=True).iterator()


def _mentioned() -> Iterator[str]:
    """The thorough look, which needs no list to be kept: a digest in any text of any row keeps its blob."""
    for model in _tables():
        kinds = (models.CharField, models.TextField, models.JSONField)
        if columns := [field.name for field in model._meta.concrete_fields if isinstance(field, kinds)]:
            for row in _rows(model).values_list(*columns).iterator(100):
                yield from _DIGEST.findall(repr(row))


def _tables() -> list[Any]:
    return [model for model in apps.get_models() if issubclass(model, TenantModel) and model is not LooseBlob]


def _rows(model: Any) -> models.QuerySet[Any]:
    """A model's own manager may hide some."""
    return models.QuerySet(model).filter(tenant_id=current_tenant_id()).order_by()
