"""One fingerprint for any plain value. Steps, batches and approvals are stored under it."""

import hashlib
import json


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()
