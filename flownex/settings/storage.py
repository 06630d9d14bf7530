"""Where the contents of files are kept."""

import os
from typing import Any

from flownex.settings.base import FLOWNEX_HOME

STORAGES: dict[str, Any] = {
    "default": {"BACKEND": "agfs.storage.DurableFolder", "OPTIONS": {"location": FLOWNEX_HOME / "blobs"}},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _bucket := os.environ.get("FLOWNEX_S3_BUCKET", "").strip():
    STORAGES["default"] = {
        "BACKEND": "agfs.bucket.Bucket",
        "OPTIONS": {
            "bucket_name": _bucket,
            "endpoint_url": os.environ.get("FLOWNEX_S3_URL") or None,
            # boto3 would pass over the variable that every other client reads.
            "verify": os.environ.get("AWS_CA_BUNDLE") or os.environ.get("SSL_CERT_FILE") or None,
        },
    }
