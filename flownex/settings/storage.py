"""Where the contents of files are kept."""

from typing import Any

from flownex.settings.base import FLOWNEX_HOME
from flownex.settings.environment import text

STORAGES: dict[str, Any] = {
    "default": {"BACKEND": "agfs.storage.DurableFolder", "OPTIONS": {"location": FLOWNEX_HOME / "blobs"}},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _bucket := text("FLOWNEX_S3_BUCKET"):
    STORAGES["default"] = {
        "BACKEND": "agfs.bucket.Bucket",
        "OPTIONS": {
            "bucket_name": _bucket,
            "endpoint_url": text("FLOWNEX_S3_URL") or None,
            # boto3 would pass over the variable that every other client reads.
            "verify": text("AWS_CA_BUNDLE") or text("SSL_CERT_FILE") or None,
        },
    }
