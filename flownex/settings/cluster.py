"""Embedded or cluster: the database, the workers and the channel layer."""

import os
import socket
from typing import Any

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from flownex.settings.base import FLOWNEX_HOME
from flownex.settings.environment import listed, number, text

FLOWNEX_WORKERS = number("FLOWNEX_WORKERS", 8, least=0)
FLOWNEX_LEASE_SECONDS = number("FLOWNEX_LEASE_SECONDS", 15)
FLOWNEX_BACKOFF_SECONDS = number("FLOWNEX_BACKOFF_SECONDS", 1, least=0)
FLOWNEX_BREAKER_SECONDS = number("FLOWNEX_BREAKER_SECONDS", 60, least=0)
FLOWNEX_WORKER_ROLES = listed("FLOWNEX_WORKER_ROLES")
DATABASE_URL = text("DATABASE_URL")
REDIS_URL = text("REDIS_URL")
if bool(DATABASE_URL) != bool(REDIS_URL):
    raise ImproperlyConfigured("Set both DATABASE_URL and REDIS_URL for a cluster, or neither.")
FLOWNEX_CLUSTER = bool(DATABASE_URL)
FLOWNEX_NOTIFY = "flownex.live.notify"

DATABASES: dict[str, Any]
CHANNEL_LAYERS: dict[str, Any]
if FLOWNEX_CLUSTER:
    FLOWNEX_DISPATCH = "flownex.celery.dispatch"
    DATABASES = {"default": dj_database_url.parse(DATABASE_URL, conn_health_checks=True)}
    # Workers hand their connection back before each model call, so a pool keeps that cheap.
    DATABASES["default"].setdefault("OPTIONS", {})["pool"] = {
        "min_size": 1,
        "max_size": number("FLOWNEX_DATABASE_CONNECTIONS", 20),
    }
    # By this name, a restore finds the processes that use the database.
    DATABASES["default"]["OPTIONS"]["application_name"] = f"flownex {os.getpid()}@{socket.gethostname()}"
    CHANNEL_LAYERS = {
        "default": {
            "BACKEND": "channels_redis.core.RedisChannelLayer",
            # An idle receive blocks for 5 s, which is also redis-py's default socket timeout.
            "CONFIG": {"hosts": [{"address": REDIS_URL, "socket_timeout": 15, "max_connections": 1_000}]},
        }
    }
else:
    FLOWNEX_DISPATCH = "graphs.workers.worker.dispatch"
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": FLOWNEX_HOME / "flownex.sqlite3",
            # A deferred transaction that later writes fails at once under contention; an immediate one waits.
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
                "init_command": "PRAGMA journal_mode=WAL",
            },
        }
    }
    CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
