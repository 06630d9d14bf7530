import json
import os
import re
import signal
import subprocess
from contextlib import suppress

import pytest

from tests.support.model_server import ModelServer, Raw
from tests.support.product import GOAL


def on(model):
    return {"FLOWNEX_MODEL": "scripted", "OPENAI_BASE_URL": model.url}


def test_the_report_goes_to_standard_output_and_plain_progress_to_standard_error(product, documents):
    done = product.run("run", GOAL, documents)

    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("# ")
    assert "late delivery of steel" in done.stdout
    assert re.search(r"^\[(\d+)/\1\] .*: Completed$", done.stderr, re.MULTILINE)
    assert "\x1b" not in done.stderr


def test_options_reach_the_task_and_bad_files_are_only_warned_about(product, documents, tmp_path):
    (documents / "broken.pdf").write_bytes(b"not a PDF")
    (tmp_path / "broken.zip").write_bytes(b"not a zip")
    (template := documents / "outline.md").write_text("# Report\n\n## Harbour risks\n\n## Harbour costs\n")
    (policy := tmp_path / "policy.md").write_text("# Policy\n\nEvery project must have a second supplier.\n")
    options = ("--template", template, "--policy", policy, "--playbook", "general", "--tenant", "acme")
    output = tmp_path / "task.json"

    done = product.run(
        "run", GOAL, documents, *options, "--format", "json", "--output", output, tmp_path / "broken.zip"
    )

    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    task = json.loads(output.read_bytes())
    assert (task["status"], task["engine"], task["playbook"]) == ("completed", "extractive", "general")
    assert "## Harbour risks" in task["report"]["markdown"]
    assert "broken.pdf" in [unread["document"] for unread in task["unread"]]
    assert "warning: broken.pdf: " in done.stderr
    assert "broken.zip: The file is corrupt" in done.stderr
    again = product.run("resume", task["id"], "--tenant", "acme")
    assert again.stdout == task["report"]["markdown"]
    assert "no task" in product.run("resume", task["id"], "--tenant", "first").stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((" ", __file__), "goal"),
        ((GOAL,), "document"),
        ((GOAL, __file__, "nowhere"), "nowhere: There is no such file or folder."),
        ((GOAL, __file__, "--web"), "No search engine is set up"),
        ((GOAL, __file__, "--output", "nowhere/report.md"), "there is no folder nowhere"),
    ],
)
def test_a_refusal_is_one_line_before_any_work(product, arguments, cause):
    done = product.run("run", *arguments)

    [line] = done.stderr.splitlines()
    assert cause in line
    assert (done.returncode, done.stdout) == (1, "")


def test_ctrl_c_cancels_the_task_and_resume_finishes_it(product, documents):
    with ModelServer() as model:
        model.delay = 600
        running = product.start("run", GOAL, documents, **on(model))
        running.wait_until(lambda: model.requests, "a model call")

        assert running.stop(signal.SIGINT) == 1
        last = running.output.splitlines()[-1]
        assert last.startswith("flownex: The task was cancelled.")

        model.delay = 0
        done = product.run(*last.rpartition("flownex ")[2].split(), "--format", "json", **on(model))

    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["status"] == "completed"


def test_a_task_that_cannot_go_on_gives_its_cause_and_how_to_resume(product, documents):
    with ModelServer() as model:
        model.script["*"] = lambda asked: Raw(401, {"error": {"message": "Incorrect API key"}})
        done = product.run("run", GOAL, documents, "--tenant", "acme", "--format", "json", **on(model))

    task, last = json.loads(done.stdout), done.stderr.splitlines()[-1]
    assert (done.returncode, task["status"], task["report"]) == (1, "paused", None)
    assert "key" in task["problem"]
    assert task["problem"].rstrip(".") in last
    assert last.endswith(f"flownex resume {task['id']} --tenant=acme")


def test_a_terminal_gets_a_live_table(product, documents):
    pty = pytest.importorskip("pty")
    screen, terminal = pty.openpty()
    invocation = product.invocation("run", GOAL, documents, TERM="xterm")
    shown = b""
    with subprocess.Popen(**invocation, stdout=subprocess.PIPE, stderr=terminal) as process:
        os.close(terminal)
        with os.fdopen(screen, "rb", buffering=0) as reader, suppress(OSError):  # Linux ends it with EIO
            while chunk := reader.read(65_536):
                shown += chunk
        report = process.stdout.read()

    assert process.returncode == 0
    assert re.search(rb"Completed: (\d+) of \1 done", shown)
    assert report.startswith(b"# ")
