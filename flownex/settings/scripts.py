"""How the Executor's scripts are confined."""

import os

from flownex.settings.environment import number

FLOWNEX_SCRIPT_ENGINE = os.environ.get("FLOWNEX_SCRIPT_ENGINE", "").strip().lower()
FLOWNEX_SCRIPT_SECONDS = number("FLOWNEX_SCRIPT_SECONDS", 20)
FLOWNEX_SCRIPT_MEMORY_MB = number("FLOWNEX_SCRIPT_MEMORY_MB", 512)
