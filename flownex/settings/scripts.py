"""How the Executor's scripts are confined."""

import os

from django.core.exceptions import ImproperlyConfigured

from flownex.settings.environment import number

FLOWNEX_SCRIPT_ENGINE = os.environ.get("FLOWNEX_SCRIPT_ENGINE", "").strip().lower() or "auto"
if FLOWNEX_SCRIPT_ENGINE not in ("auto", "monty"):
    raise ImproperlyConfigured(f"FLOWNEX_SCRIPT_ENGINE must be auto or monty, not {FLOWNEX_SCRIPT_ENGINE!r}.")
FLOWNEX_SCRIPT_SECONDS = number("FLOWNEX_SCRIPT_SECONDS", 20)
FLOWNEX_SCRIPT_MEMORY_MB = number("FLOWNEX_SCRIPT_MEMORY_MB", 512)
