"""How the Executor's scripts are confined."""

from flownex.settings.environment import choice, number

FLOWNEX_SCRIPT_ENGINE = choice("FLOWNEX_SCRIPT_ENGINE", "auto", among=("auto", "monty"))
FLOWNEX_SCRIPT_SECONDS = number("FLOWNEX_SCRIPT_SECONDS", 20)
FLOWNEX_SCRIPT_MEMORY_MB = number("FLOWNEX_SCRIPT_MEMORY_MB", 512)
