"""The `flownex` command with agents that do no work: each sleeps for the seconds that its intent names."""

import sys
import time
from typing import Any

from agents.protocol import Work
from flownex.cli import main
from flownex.cli.startup import load_django


def sleep(desk: Any) -> Work:
    if seconds := float(desk.assignment.intent or 0):
        time.sleep(seconds)
    return Work()


if __name__ == "__main__":
    load_django()
    from agents.runner import AGENTS
    from agents.skills import SKILLS

    AGENTS["extractive"] = dict.fromkeys(AGENTS["extractive"], sleep)
    SKILLS.clear()
    sys.exit(main())
