"""What parallel dispatch and streaming each save, on a task of three layers: collect, reason, write.

    python -m benchmarks.overlap [--quick] [--rounds 1]

Five Researchers collect four batches each, one Reasoner reads them all, and the report is reviewed, written
and checked. The real agents, gate and scheduler run on PostgreSQL against a scripted model, whose latencies
give collection 80% of the serial time. The judge answers at once. The clock runs from the plan to the end.

`serial` has one thread and `parallel` eight, both with `requires` edges. `streaming` has eight threads and
the plan's own edges. It pays the Reasoner's fixed cost for each batch, and for a merge as well. A round
takes about five minutes. `--quick` shortens every latency to 0.3 of its length, for a round of about 90 s.
The engine's own time stays as it is, and streaming has more of it, so that is the harder test.

The targets: streaming takes at most 35% of the serial time, and at least 10% less than `parallel`.
Parallel dispatch alone cannot meet the first: a fifth of 80%, and the other 20%, make 36%.
"""

import argparse
import json
import time
from statistics import median

from benchmarks.cluster import cluster

COLLECTORS, BATCHES, CLAIMS_A_BATCH, CONCLUSIONS = 5, 4, 3, 5
# Serially: 20 batches take 120 s, reasoning 20 s and the last layer 10 s.
SECONDS = {"researcher": 6, "reviewer": 2, "synthesizer": 6, "proofreader": 2}
REASONING_A_CALL, REASONING_A_CLAIM, MERGING = 0.2, 0.33, 2
QUICK = 0.3
MODES = {"serial": (1, False), "parallel": (8, False), "streaming": (8, True)}  # threads, and if edges stream
KEYS = [f"part{letter}" for letter in "abcde"[:COLLECTORS]]
WORDS = {key: [f"{key}x{letter}" for letter in "abcd"[:BATCHES]] for key in KEYS}  # each finds one passage
ITEMS = ("cranes", "permits", "tugs")[:CLAIMS_A_BATCH]


def plan(asked: object) -> dict[str, object]:
    subtasks = [
        {"key": key, "role": "researcher", "title": key, "intent": "Collect", "queries": WORDS[key][:1]}
        for key in KEYS
    ]
    subtasks.append(
        {"key": "why", "role": "reasoner", "title": "Why", "intent": "Causes", "depends_on": KEYS}
    )
    outline = [{"title": "Findings", "subtasks": [*KEYS, "why"]}]
    return {
        "playbook": "general",
        "title": "Overlap",
        "subtasks": subtasks,
        "outline": outline,
        "acceptance": [],
    }


def collect(brief: dict, passage: dict) -> dict[str, object]:
    later = WORDS[brief["subtask"]["title"]][len(brief["calls_made"]) :]
    sentences = [f"{sentence.strip()}." for sentence in passage["text"].split(".")[:-1]]
    return {
        "claims": [
            {"text": text, "quotes": [{"passage": passage["passage"], "text": text}]} for text in sentences
        ],
        "calls": [{"tool": "search", "arguments": {"query": word}} for word in later[:1]],
    }


def reason(brief: dict) -> dict[str, object]:
    """A batch gives one draft, and every mode ends with as many conclusions."""
    if "drafts" in brief:
        return {"keep": [draft["id"] for draft in brief["drafts"][:CONCLUSIONS]]}
    premises = brief["material"][::CLAIMS_A_BATCH][:CONCLUSIONS]
    return {"claims": [{"text": f"It follows: {p['text']}", "premises": [p["claim"]]} for p in premises]}


def latency(role: str, brief: dict) -> float:
    if role != "reasoner":
        return SECONDS.get(role, 0)
    return MERGING if "drafts" in brief else REASONING_A_CALL + REASONING_A_CLAIM * len(brief["material"])


def time_task(threads: int, streams: bool, scale: float) -> tuple[float, float]:
    """The task's seconds, and the seconds that its Researchers worked."""
    from django.conf import settings

    from graphs.attempts import run_attempt
    from graphs.models import Attempt, TaskEdge, TaskGraph
    from graphs.scheduler import claim_next
    from graphs.workers.foreground import run_in_foreground
    from tests.support.model_server import ModelServer
    from tests.support.tasks import events, start

    files = {
        f"{word}.txt": " ".join(f"The {word} office ordered new {item}." for item in ITEMS)
        for words in WORDS.values()
        for word in words
    }
    with ModelServer() as model:
        model.script = {
            "*": lambda asked: time.sleep(latency(asked.role, asked.brief) * scale),
            "planner": plan,
            "researcher": lambda asked: collect(asked.brief, asked.material[0]),
            "reasoner": lambda asked: reason(asked.brief),
        }
        settings.OPENAI_BASE_URL, settings.FLOWNEX_WORKERS = model.url, threads
        task = start("What was ordered, and why?", files, reserved=True)
        run_attempt(claim_next(task_id=task.pk))
        if not streams:
            TaskEdge.objects.filter(task=task, kind="streams").update(kind="requires")
        run_in_foreground(task)
    task = TaskGraph.objects.get(pk=task.pk)
    assert task.status == "completed", task.problem
    assert task.claims.filter(node__key__in=KEYS, verdict="verified").count() == len(files) * CLAIMS_A_BATCH
    assert task.claims.filter(node__key="why", verdict="verified").count() == CONCLUSIONS
    batches = len(files) if streams else 0
    assert len(events(task, "batch_handed_over")) == len(events(task, "batch_taken")) == batches
    assert len(model.asked("reasoner")) == batches + 1
    collecting = Attempt.objects.filter(node__task=task, node__key__in=KEYS)
    seconds = (task.finished_at - min(each.started_at for each in collecting)).total_seconds()
    return seconds, sum((each.finished_at - each.started_at).total_seconds() for each in collecting)


def measure(rounds: int, scale: float) -> dict[str, object]:
    from tenants.members import ensure_tenant
    from tenants.scope import tenant_scope

    with tenant_scope(ensure_tenant(code="bench").pk):
        time_task(*MODES["parallel"], 0)  # or first imports would lengthen the serial time
        runs = [{name: time_task(*mode, scale) for name, mode in MODES.items()} for _ in range(rounds)]
    seconds = {name: median(run[name][0] for run in runs) for name in MODES}
    ratios = {
        "collection_share_of_serial": median(run["serial"][1] for run in runs) / seconds["serial"],
        "parallel_share_of_serial": seconds["parallel"] / seconds["serial"],
        "streaming_share_of_serial": seconds["streaming"] / seconds["serial"],
        "saved_over_parallel": 1 - seconds["streaming"] / seconds["parallel"],
    }
    met = ratios["streaming_share_of_serial"] <= 0.35 and ratios["saved_over_parallel"] >= 0.1
    figures = {name: round(value, 3) for name, value in (seconds | ratios).items()}
    return {"scale": scale, **figures, "targets_met": met}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--scale", type=float, default=1, help="multiplies every latency")
    parser.add_argument("--quick", dest="scale", action="store_const", const=QUICK, help=f"--scale {QUICK}")
    arguments = parser.parse_args()
    with cluster(FLOWNEX_MODEL="scripted"):
        print(json.dumps(measure(arguments.rounds, arguments.scale)))
