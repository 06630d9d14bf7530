import json
import subprocess
import sys
from collections import Counter

from audit.models import Event
from benchmarks import promises
from benchmarks.cluster import CHECKOUT
from benchmarks.storm import NOTES, research_apart
from graphs.models import Attempt, TaskNode
from graphs.recovery import hand_back
from graphs.scheduler import claim_next
from tests.support.servers import require
from tests.support.tampering import unguarded
from tests.support.tasks import finish, start


def test_no_fault_loses_a_task_or_pays_twice():
    require("postgres"), require("redis")
    command = [sys.executable, "-m", "benchmarks.chaos", "--tasks=12", "--faults=6", "--lease=4", "--seed=1"]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, encoding="utf-8", timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    result = json.loads(done.stdout.splitlines()[-1])
    assert len(result["faults"]) == 6
    assert result["leases_expired"]


def test_each_check_can_fail(model):
    def breaches():
        repeated = promises.repeats(model.requests)
        checks = [promises.unfinished(), promises.double_commits(), promises.broken_chains()]
        return [list(check) for check in (*checks, promises.overpaid(repeated, Counter(Quayc=9)))]

    model.script["researcher"] = research_apart
    task = start("What are the risks of Quayb?", {"Quayb.md": NOTES.format(case="Quayb")})
    hand_back(claim_next())
    assert list(promises.unfinished()) == ["Quayb is pending. "]
    finish(task)
    assert breaches() == [[], [], [], []]

    Attempt.objects.update(ending="committed")
    with unguarded():
        Event.objects.filter(task_id=task.pk, seq=3).delete()
    TaskNode.objects.filter(key="risks").update(status="skipped")
    model.requests.append(model.requests[-1])
    assert breaches() == [
        ["Quayb ended with risks skipped. "],
        ["Quayb committed plan 2 times."],
        [
            "Quayb has a broken chain. Event 3 is missing.",
            "Quayb has a log that does not give its stored state.",
        ],
        ["Quayb repeated 1 requests, and had 0 in flight at the faults."],
    ]
