"""Playbooks: reusable plans, kept as one TOML file each in this folder."""

import tomllib
from functools import cache
from importlib.resources import files

from agents.protocol import Playbook


@cache
def playbooks() -> dict[str, Playbook]:
    paths = sorted((path for path in files(__name__).iterdir() if path.name.endswith(".toml")), key=str)
    loaded = (Playbook.model_validate(tomllib.loads(path.read_text("utf-8"))) for path in paths)
    return {playbook.name: playbook for playbook in loaded}
