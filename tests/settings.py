"""The product's settings on a throw-away data folder, with nothing taken from the caller's environment."""

import atexit
import gc
import os
import shutil
import tempfile

gc.set_threshold(50_000)  # as the command does

for name in list(os.environ):
    if name.startswith(("FLOWNEX_", "OPENAI_")) or name in ("DATABASE_URL", "REDIS_URL"):
        del os.environ[name]
os.environ["FLOWNEX_HOME"] = tempfile.mkdtemp(prefix="flownex-tests-")
atexit.register(shutil.rmtree, os.environ["FLOWNEX_HOME"], ignore_errors=True)

from flownex.settings import *  # noqa: E402, F403
from flownex.settings import DATABASES  # noqa: E402

DATABASES["default"]["OPTIONS"]["init_command"] += ";PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
