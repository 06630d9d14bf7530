"""Blobs in an S3 bucket, through django-storages. It needs the `s3` extra."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from agfs.disk import StorageDown

try:
    from boto3.exceptions import Boto3Error
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, ClientError
    from storages.backends.s3 import S3Storage
except ImportError as error:
    raise ImproperlyConfigured('FLOWNEX_S3_BUCKET needs the s3 extra: pip install ".[s3]"') from error

logger = logging.getLogger(__name__)


@contextmanager
def _noticing_outages() -> Iterator[None]:
    try:
        yield
    except (Boto3Error, BotoCoreError, ClientError) as error:
        logger.warning("The S3 storage failed: %s", error)
        raise StorageDown from error


class Bucket(S3Storage):  # type: ignore[misc]
    def __init__(self, **options: Any) -> None:
        config = Config(
            connect_timeout=3,
            read_timeout=20,
            retries={"mode": "standard", "total_max_attempts": 2},
            max_pool_connections=50,
            # Several S3-compatible servers refuse the checksums that Amazon's client adds by default.
            request_checksum_calculation="when_required",
        )
        # Without a size, an opened blob would be held in memory whole.
        super().__init__(client_config=config, max_memory_size=1_000_000, **options)

    @cached_property
    def connection(self) -> Any:
        """One for all threads. Each request has a new thread, and a connection takes 0.1 s to build."""
        return super().connection

    def reach(self) -> None:
        self.connection.meta.client.head_bucket(Bucket=self.bucket_name)

    @_noticing_outages()
    def exists(self, name: str) -> Any:
        return super().exists(name)

    @_noticing_outages()
    def listdir(self, name: str) -> Any:
        return super().listdir(name)

    @_noticing_outages()
    def _save(self, name: str, content: Any) -> Any:
        return super()._save(name, content)

    @_noticing_outages()
    def _open(self, name: str, mode: str = "rb") -> Any:
        return super()._open(name, mode).open()  # which downloads it now, not at the first read
