import subprocess
import sys
import time
from pathlib import Path

import pytest

from knowledge.child import ChildCrashed, ChildOutOfMemory, ChildTimedOut, run_in_child
from knowledge.content import Unreadable
from tests.support import child_functions as functions
from tests.support.child_functions import Note

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


def run(function, text="", **options):
    return run_in_child(function, Note(text=text), **{"seconds": 60, "memory_mb": 400} | options).text


def test_the_answer_comes_back_whatever_the_child_prints():
    assert run(functions.shout, "收入\nrose") == "收入\nROSE"


def test_the_child_has_no_secrets(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    assert run(functions.environment, "OPENAI_API_KEY") == "unset"


def test_a_refusal_keeps_its_message():
    with pytest.raises(Unreadable, match=r"^Too long\.$"):
        run(functions.refuse, "Too long.", refusal=Unreadable)


def test_a_child_that_hangs_is_killed():
    with pytest.raises(ChildTimedOut):
        run(functions.hang, seconds=0.3)


@pytest.mark.parametrize(("function", "words"), [(functions.abort, "status"), (functions.divide, "Zero")])
def test_a_crash_is_reported(function, words):
    with pytest.raises(ChildCrashed, match=words):
        run(function)


@linux_only
def test_memory_is_capped():
    with pytest.raises(ChildOutOfMemory):
        run(functions.hoard)


@linux_only
def test_duckdb_works_under_the_cap_and_cannot_pass_it():
    assert run(functions.query, "SELECT sum(range) FROM range(1001)") == "500500"
    with pytest.raises(ChildOutOfMemory):
        run(functions.query, "SELECT length(repeat('ab', 600000000))")


def test_a_process_is_reused_only_on_request_and_never_after_a_crash():
    first = run(functions.process_id, reuse=True)
    assert run(functions.process_id, reuse=True) == first
    with pytest.raises(ChildCrashed):
        run(functions.divide, reuse=True)
    second = run(functions.process_id, reuse=True)
    assert len({first, second, run(functions.process_id)}) == 3


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] == "Z"
    except OSError:
        return True


@linux_only
def test_the_child_dies_with_its_parent(tmp_path):
    record = tmp_path / "pid"
    script = (
        "import sys; from knowledge.child import run_in_child; from tests.support.child_functions import *;"
        "run_in_child(hang, Note(text=sys.argv[1]), seconds=60, memory_mb=400)"
    )
    with subprocess.Popen([sys.executable, "-c", script, record]) as parent:
        started = eventually(lambda: record.exists() and record.read_text())
        parent.kill()
    assert started
    assert eventually(lambda: has_ended(started))


@linux_only
def test_a_check_that_raises_stops_the_child(tmp_path):
    record = tmp_path / "pid"

    def check():
        if record.exists() and record.read_text():
            raise InterruptedError

    with pytest.raises(InterruptedError):
        run(functions.hang, str(record), check=check, reuse=True)
    assert has_ended(record.read_text())
