"""What `forking`'s parent process imports once, for all the commands that are forked from it."""

import gc
import os
from importlib import import_module

import django
from django.conf import settings
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.urls import get_resolver

# Not `flownex.asgi` or `flownex.celery`, which read settings, nor `daphne.server`, which opens an event loop.
MODULES = """
    flownex.cli.run flownex.cli.serve flownex.cli.adduser flownex.operations.upgrade flownex.web.live.sockets
    agents.llm.client openai.resources.chat django.db.backends.postgresql.base psycopg_pool
    celery.app.base celery.apps.worker kombu.transport.redis daphne.http_protocol daphne.ws_protocol
    twisted.internet.asyncioreactor twisted.internet.endpoints servestatic channels_redis.core
    pytest tests.support.forking
"""

gc.disable()
os.environ.update(DJANGO_SETTINGS_MODULE="flownex.settings", OPENBLAS_NUM_THREADS="1")
django.setup()
for name in MODULES.split():
    import_module(name)
get_resolver().reverse_dict  # noqa: B018  (imports every view)
PBKDF2PasswordHasher.iterations = 1_000
gc.freeze()
gc.enable()

read = [name for name in vars(settings) if name.startswith(("FLOWNEX_", "OPENAI_", "REDIS_", "EMAIL_"))]
assert not read, f"{read} must be read when used, not on import: a forked command would not get its own."
