import os
import socket
from contextlib import suppress

import psutil
import pytest

from agents.failures import Interrupted
from agents.protocol import DraftClaim
from agents.scripts import running
from agents.scripts.running import run_script
from agents.scripts.text import marked
from agents.verifier import Ruling, verify
from agfs import spaces
from graphs.models import Citation
from knowledge.ingest import read_version
from knowledge.tables.sql import catalog
from tests.support.servers import require
from tests.support.tasks import COSTS, NOTES, eventually, finish, report_text, start, upload

GROWTH = """
by_year = {}
for row in tables["costs"]:
    by_year[row["Year"]] = by_year.get(row["Year"], 0) + row["Cost"]
result = [{"growth": round((by_year[2025] / by_year[2024] - 1) * 100, 2), "latest": by_year[2025]}]
"""


@pytest.fixture(params=["monty", "bubblewrap"])
def engine(request, settings):
    settings.FLOWNEX_SCRIPT_ENGINE = request.param
    if request.param == "bubblewrap":
        require("bwrap")
        if not running.bubblewrap_works():
            pytest.skip("this system forbids the namespaces that bubblewrap needs")
    assert running.engine() == request.param


@pytest.fixture
def costs(scoped):
    [version] = upload({"costs.csv": COSTS})
    read_version(version.pk)
    return [version.pk]


def test_a_script_reads_its_tables_and_files_and_hands_back_rows_and_files(engine, costs):
    script = f"{GROWTH}\nprint('完成')\nwrite('out/copy.md', files['a.md'].upper())"
    run = run_script(script, tables=catalog(costs), files={"a.md": "é"})
    assert (run.error, run.columns, run.rows) == ("", ("growth", "latest"), ((120, 220),))
    assert (run.printed, run.written) == ("完成\n", {"out/copy.md": "É"})


def test_a_mistake_is_named_and_is_no_refusal(engine):
    run = run_script("x = 1\nresult = x / 0", tables={})
    assert ("ZeroDivisionError" in run.error, "ine 2" in run.error, run.confined) == (True, True, False)


def test_a_script_reaches_no_file_socket_process_or_secret(engine, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-this-test")
    (secret := tmp_path / "secret.txt").write_text("kept")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        for script in (
            f"result = open({str(secret)!r}).read()",
            f"open({str(secret)!r}, 'w').write('changed')",
            "open('made.txt', 'w').write('x')",
            f"import socket\nsocket.create_connection({listener.getsockname()!r})",
            "import subprocess, sys\nsubprocess.run([sys.executable, '-V'])",
        ):
            assert run_script(script, tables={}).confined, script
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert (secret.read_text(), os.listdir(tmp_path)) == ("kept", ["secret.txt"])  # noqa: PTH208
    assert "sk-for" not in str(run_script("import os\nresult = str(dict(os.environ))", tables={}))
    assert "ModuleNotFoundError" in run_script("import django", tables={}).error


@pytest.mark.parametrize(
    ("script", "limit"),
    [
        ("while True: pass", "limit of 1 seconds"),
        ("x = 'a' * 2_000_000_000", "512 MB"),
        ("print('a' * 3_000_000)", "2,000,000 characters"),
        ("write('a', 'a' * 3_000_000)", "2,000,000 characters"),
        ("for n in range(21): write(str(n), '')", "20 files"),
    ],
)
def test_time_memory_and_output_are_capped(engine, settings, script, limit):
    settings.FLOWNEX_SCRIPT_SECONDS = 1 if "seconds" in limit else 60
    run = run_script(script, tables={})
    assert (run.confined, limit in run.error, run.written) == (True, True, {})


def test_a_cancel_kills_the_script(engine, settings):
    settings.FLOWNEX_SCRIPT_SECONDS, engines = 60, []

    def cancel_once_it_runs():
        with suppress(psutil.NoSuchProcess):
            family = psutil.Process().children(recursive=True)
            started = [each for each in family if {"monty", "bwrap"} & {each.name(), each.parent().name()}]
            engines.extend(each for each in started if each.cpu_times().user > 0.3)
        if engines:
            raise Interrupted

    def is_dead(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    with pytest.raises(Interrupted):
        run_script("while True: pass", tables={}, check=cancel_once_it_runs)
    assert eventually(lambda: all(map(is_dead, engines)), seconds=20)


@pytest.mark.parametrize("engine", ["bubblewrap"], indirect=True)
def test_bubblewrap_gives_full_python_with_numpy(engine):
    script = "import fractions, numpy\nresult = {'slope': numpy.polyfit([1, 2, 3], [2, 4, 6], 1)[0].round(6)}"
    assert run_script(script, tables={}).rows == ((2,),)


class Agreeable:
    def rule(self, cases):
        return [Ruling("verified", "judge", "", 1) for _ in cases]


@pytest.mark.parametrize(
    ("text", "script", "reason"),
    [
        ("Costs grew by 120% in 2025, to 220.", GROWTH, ""),
        ("There are 2 items.", "result = len({row['Item'] for row in tables['costs']})", ""),
        ("Costs grew by 125% in 2025.", GROWTH, "125% is not among"),
        ("Costs were 999.", "tables['costs']\nresult = 27 * 37", "takes nothing from a table"),
        ("Costs were 999.", "result = [27 * 37 for row in tables['costs']]", "takes nothing from a table"),
        ("Costs were 999.", "result = {'rows': len(tables['costs']), 'cost': 27 * 37}", "999 is not among"),
        ("Costs were 999.", "result = 999 if len(tables['costs']) == 3 else 0", "999 is not among"),
        ("Costs were 999.", "result = len(tables['costs'])  # 999", "999 is not among"),
        ("Costs were 999.", "result = int(files['notes.md']) + len(tables['costs'])", "fails"),
    ],
)
def test_a_scripts_figure_must_come_from_the_tables(costs, settings, text, script, reason):
    settings.FLOWNEX_SCRIPT_ENGINE = "monty"
    [checked] = verify(
        [DraftClaim(text=text, query=marked(script))], sources=costs, findings={}, judge=Agreeable()
    )
    assert (checked.verified, reason in checked.ruling.reason) == (not reason, True), checked.ruling


def test_a_scripts_result_is_cited_in_the_report_and_its_file_is_kept(model):
    script, claim = f"{GROWTH}write('growth.txt', str(result[0]['latest']))", "Costs grew by 120% in 2025."

    def play(asked):
        if computed := [item for item in asked.material if "script" in item]:
            return {"claims": [{"text": claim, "result": computed[0]["result"]}]}
        return {"calls": [{"tool": "run_script", "arguments": {"script": script}}]}

    model.script["executor"] = play
    task = finish(start(files={"notes.md": NOTES, "costs.csv": COSTS}))
    citation = Citation.objects.get(claim__text=claim)
    assert (citation.query, citation.result["rows"]) == (marked(script), [[120, 220]])
    assert (citation.version.document.name, citation.claim.kind) == ("costs.csv", "computed")
    assert claim in report_text(task)
    assert spaces.read(spaces.files(task.space_id).get(path="nodes/figures/growth.txt")) == b"220"
