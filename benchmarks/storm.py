"""The course of a chaos run: submit tasks, deal faults between them, and then check the promises."""

import time
from collections import Counter
from collections.abc import Callable
from io import BytesIO
from itertools import cycle, islice
from random import Random

from audit.models import Event
from benchmarks import promises
from benchmarks.cluster import Cluster
from benchmarks.faults import Faults, calls_of
from graphs.models import TaskGraph
from graphs.states import TASK_ACTIVE
from graphs.tasks import create_task
from knowledge.documents import add_upload, create_collection
from tenants.members import ensure_tenant
from tenants.scope import across_tenants, tenant_scope
from tests.support.model_server import Asked, ModelServer, research

MODEL_SECONDS = 0.3
TENANTS = 3
PATIENCE_SECONDS = 60  # with no new event for this long, the tasks are stuck
NOTES = """# {case} project

The {case} project will replace the old cranes before the winter season.

# Risks

The main risk to {case} is the late delivery of steel from the supplier.
"""


def research_apart(asked: Asked) -> dict[str, object]:
    """Two nodes that made the same claim would send the judge the same request, with no fault to blame."""
    reply = research(asked)
    for claim in reply["claims"]:
        claim["text"] = f"{asked.brief['subtask']['title']}: {claim['quotes'][0]['text']}"
    return reply


def submit(number: int) -> None:
    case = "Quay" + str(number).translate(str.maketrans("0123456789", "abcdefghij"))
    with tenant_scope(ensure_tenant(code=f"tenant-{number % TENANTS}").pk):
        stream = BytesIO(NOTES.format(case=case).encode())
        notes = add_upload(collection=create_collection(name=case), name=f"{case}.md", stream=stream)
        create_task(creator=None, goal=f"What are the risks of the {case} project?", sources=notes)


def at_work() -> bool:
    return across_tenants(TaskGraph).filter(status__in=TASK_ACTIVE).exists()


def wait_until(condition: Callable[[], object]) -> None:
    """Or until nothing moves any more, which the checks then report."""
    events, moved = 0, time.monotonic()
    while not condition() and at_work() and time.monotonic() - moved < PATIENCE_SECONDS:
        time.sleep(0.2)
        if events < (events := Event.objects.count()):
            moved = time.monotonic()


def run(servers: Cluster, *, tasks: int, faults: int, seed: int) -> dict[str, object]:
    with ModelServer(delay=MODEL_SECONDS) as model:
        model.script["researcher"] = research_apart
        servers.product.environment["OPENAI_BASE_URL"] = model.url
        return _run(servers, model, tasks=tasks, faults=faults, seed=seed)


def _run(servers: Cluster, model: ModelServer, *, tasks: int, faults: int, seed: int) -> dict[str, object]:
    random, started = Random(seed), time.monotonic()
    dealer = Faults(servers, random)
    order = list(islice(cycle(dealer.kinds), faults))
    random.shuffle(order)
    submitted, dealt = 0, Counter[str]()
    for number, fault in enumerate(order, start=1):
        while submitted * faults < number * tasks:
            submit(submitted := submitted + 1)
        time.sleep(random.uniform(0, 1))
        wait_until(lambda: calls_of(dealer.workers))
        if at_work():
            fault()
            dealt[fault.__name__] += 1
            print(f"{time.monotonic() - started:4.0f} s  {fault.__name__}", flush=True)
    for number in range(submitted, tasks):
        submit(number + 1)
    wait_until(lambda: False)

    repeated, in_flight = promises.repeats(model.requests), Counter(dealer.in_flight.values())
    breaches = [
        *promises.unfinished(),
        *promises.double_commits(),
        *promises.broken_chains(),
        *promises.overpaid(repeated, in_flight),
        *(
            f"A worker ended by itself:\n{each.output}"
            for each in dealer.workers
            if each.popen.poll() is not None
        ),
    ]
    if dealt.total() < faults:
        breaches.append(f"Only {dealt.total()} faults struck while there was work. Ask for more tasks.")
    return {
        "tasks": tasks,
        "faults": dict(dealt),
        "requests": len(model.requests),
        "repeated": repeated.total(),
        "in_flight": in_flight.total(),
        "leases_expired": Event.objects.filter(type="lease_expired").count(),
        "steps_replayed": Event.objects.filter(type="step_replayed").count(),
        "seconds": round(time.monotonic() - started),
        "breaches": breaches,
    }
