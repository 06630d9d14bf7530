"""The manual's shell sessions, typed into a shell."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.manual import blocks
from tests.support.product import product  # noqa: F401
from tests.support.servers import require

PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
FILES = {
    "notes.txt": "The pilot starts in March.",
    "minutes.md": "# Risks\n\nThe project's main risk is the late delivery of steel.\n",
    "sales.csv": "Region,Revenue\nNorth,100\nNorth,200\nSouth,-50\n",
}
SESSIONS = [*blocks("docs/commands.md", "console"), *blocks("docs/reference/verifier.md", "console")]


@pytest.fixture
def shell(product, tmp_path):  # noqa: F811
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)

    def run(script):
        options = {"env": product.environment | {"PATH": PATH}, "cwd": tmp_path, "encoding": "utf-8"}
        return subprocess.check_output(["bash", "-euo", "pipefail", "-c", script], timeout=180, **options)

    return run


@pytest.mark.parametrize("session", SESSIONS, ids=lambda session: re.search(r"flownex (\w+)", session)[1])
def test_a_command_prints_what_the_manual_shows(session, shell, tmp_path):
    for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", session, re.M):
        if command.startswith("cat "):
            (tmp_path / command.removeprefix("cat ")).write_text(shown)
        assert shell(command) == shown


def test_the_api_examples_end_in_a_report_and_a_shared_collection(shell, product, tmp_path):  # noqa: F811
    require("curl")
    require("jq")
    product.api_key("rita@example.com")
    script = "\n".join(blocks("docs/api.md", "sh")).replace("http://127.0.0.1:8000", product.serve().url)
    printed = shell(script)
    assert "late delivery of steel" in (tmp_path / "report.md").read_text()
    assert '"detail"' not in printed
    assert json.loads(printed[printed.rindex('{"id"', 0, printed.rindex('"goal"')) :])["collections"]
