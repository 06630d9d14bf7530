"""How fast pages answer and follow a node's change, and what an idle server takes, on real processes.

    python -m benchmarks.pages [--mode embedded|cluster] [--tasks 10000] [--rounds 12] [--idle 10]

The last line is JSON. `docs/benchmarks.md` gives the method.
"""

import argparse
import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import httpx2
import psutil
import websockets

from benchmarks.cluster import cluster
from flownex.cli.startup import database, load_django
from tests.support.product import Product, Server, wait_for

if TYPE_CHECKING:
    from benchmarks.busy_tenant import BusyTenant, Person

MODES = ("embedded", "cluster")
REQUESTS = 7
# What each of the tenant's 20 members has open: their own list, and nine pages of the task that changes.
WATCHED = [None, *["graph"] * 4, *["report"] * 2, "claims", "events", "files"]
Figures = dict[str, Any]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--mode", choices=MODES, help="only this one")
    parser.add_argument("--tasks", type=int, default=10_000, help="stored, with 100 events each")
    parser.add_argument("--rounds", type=int, default=12, help="changes that the sockets wait for")
    parser.add_argument("--idle", type=float, default=10, help="seconds of each idle measurement")
    options = parser.parse_args()
    if options.mode:
        print(json.dumps({options.mode: measure(options)}))
        return
    figures: Figures = {}
    for mode in MODES:  # a process can load Django's settings only once
        command = [sys.executable, "-m", "benchmarks.pages", *sys.argv[1:], "--mode", mode]
        figures |= json.loads(subprocess.check_output(command).splitlines()[-1])
    print(json.dumps(figures))


def measure(options: argparse.Namespace) -> Figures:
    with installed(options.mode) as product:
        from benchmarks.busy_tenant import BusyTenant

        tenant, server, figures = BusyTenant(), product.serve(), {}
        if options.mode == "cluster":
            product.worker()
        else:
            figures["idle"] = idle(server, options.idle)
        with browser(server, tenant.analyst) as web:
            web.post(f"{tenant.url}sample/")
        wait_for(tenant.sample_is_done, "the sample")
        if options.mode == "embedded":
            figures["idle_after_sample"] = idle(server, options.idle)

        few = tenant.count_queries()
        figures |= tenant.fill(options.tasks)
        many = tenant.count_queries()
        note(f"{options.mode}: {figures}")
        pages = {name: answer_time(server, *page) for name, page in tenant.pages().items()}
        for name, times in pages.items():
            note(f"  {name:16} {times}, {few[name]} then {many[name]} queries")
        return figures | {
            "page_ms": max(pages[name]["ms"] for name in pages if name.startswith(("list", "task"))),
            "queries_fixed": few == many,
            "pages": {name: times | {"queries": many[name]} for name, times in pages.items()},
            **follow_changes(server, tenant, options.rounds),
            "load": round(psutil.getloadavg()[0], 1),
        }


@contextmanager
def installed(mode: str) -> Iterator[Product]:
    """This process joins the install, so Django's models can be imported only inside the block."""
    if mode == "cluster":
        with cluster() as running:
            yield running.product
        return
    with tempfile.TemporaryDirectory(prefix="flownex-") as home, Product(home) as product:
        os.environ.update(FLOWNEX_HOME=home, DATABASE_URL="", REDIS_URL="")
        load_django()
        with database():
            yield product


def browser(server: Server, person: "Person") -> httpx2.Client:
    return httpx2.Client(base_url=server.url, headers=person.headers, trust_env=False, timeout=60)


def idle(server: Server, seconds: float) -> Figures:
    time.sleep(seconds / 5)  # what was just done may still be winding down
    before, began = processor_time(server), time.monotonic()
    time.sleep(seconds)
    share = (processor_time(server) - before) / (time.monotonic() - began)
    memory = sum(process.memory_info().rss for process in family(server))
    return {"mb": round(memory / 1e6), "cpu_percent": round(100 * share, 2), "processes": len(family(server))}


def family(server: Server) -> list[psutil.Process]:
    parent = psutil.Process(server.popen.pid)
    return [parent, *parent.children(recursive=True)]


def processor_time(server: Server) -> float:
    times = [process.cpu_times() for process in family(server)]
    return sum(one.user + one.system + one.children_user + one.children_system for one in times)


def answer_time(server: Server, person: "Person", path: str) -> Figures:
    """The median after a first request, and the server's own processor time, which load barely changes."""
    with browser(server, person) as web:
        web.get(path).raise_for_status()
        before = processor_time(server)
        seconds = [web.get(path).raise_for_status().elapsed.total_seconds() for _ in range(REQUESTS)]
    used = (processor_time(server) - before) / REQUESTS
    return {"ms": round(1000 * statistics.median(seconds)), "cpu_ms": round(1000 * used)}


def follow_changes(server: Server, tenant: "BusyTenant", rounds: int) -> Figures:
    """From the time in a change's event, which precedes its commit, to its arrival at each socket."""
    changes = tenant.prepare_changes(rounds)
    watched = [(person, tab) for person in tenant.people for tab in WATCHED]
    arrivals, used = asyncio.run(watch(server, tenant, watched, changes))
    delays = [
        (tab, arrived - changed)
        for changed, times in zip(tenant.change_times(), arrivals, strict=True)
        for (_person, tab), arrived in zip(watched, times, strict=True)
    ]
    return {
        "sockets": len(watched),
        "live_p95_ms": p95([delay for _tab, delay in delays]),
        "live_task_p95_ms": p95([delay for tab, delay in delays if tab]),
        "live_list_p95_ms": p95([delay for tab, delay in delays if not tab]),
        "live_cpu_ms": round(1000 * used / rounds),
    }


async def watch(
    server: Server,
    tenant: "BusyTenant",
    watched: list[tuple["Person", str | None]],
    changes: list[tuple[str, str]],
) -> tuple[list[list[float]], float]:
    async def arrival(socket: websockets.ClientConnection, sign: str) -> float:
        while sign not in await socket.recv():
            pass
        return time.time()

    async with AsyncExitStack() as stack:
        sockets, arrivals = [], []
        for person, tab in watched:
            path = f"{tenant.task_url}live/?tab={tab}" if tab else f"{tenant.url}live/"
            options = {"origin": server.url, "additional_headers": person.headers, "proxy": None}
            connecting = websockets.connect(server.url.replace("http", "ws") + path, **options)
            sockets.append(await stack.enter_async_context(connecting))
            await sockets[-1].recv()
        web, before = stack.enter_context(browser(server, tenant.analyst)), processor_time(server)
        for path, sign in changes:
            await asyncio.sleep(0.7)  # out of step with the server's look each second
            async with asyncio.timeout(60):
                waits = [arrival(socket, sign) for socket in sockets]
                _response, *times = await asyncio.gather(asyncio.to_thread(web.post, path), *waits)
            arrivals.append(times)
        return arrivals, processor_time(server) - before


def p95(seconds: list[float]) -> int:
    return round(1000 * statistics.quantiles(seconds, n=20)[-1])


def note(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


if __name__ == "__main__":
    main()
