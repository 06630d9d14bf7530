"""How long the Replay tab takes to seek in a task of 10,000 events, in Chromium against a real server.

    python -m benchmarks.replay [--mode embedded|cluster] [--events 10000] [--nodes 100] [--seeks 20]

The last line is JSON. `docs/benchmarks.md` gives the method.
"""

import argparse
import json
import random
import statistics
import sys
import time

import psutil

from benchmarks.pages import MODES, Figures, answer_time, installed, processor_time
from tests.support.browser import browser_page
from tests.support.product import Server

TARGET_MS = 300
# From moving the slider to the end of the first frame that shows the event.
SEEK = """async (event) => {
  const slider = document.getElementById("seek"), began = performance.now();
  slider.value = event;
  slider.dispatchEvent(new Event("input", { bubbles: true }));
  while (!document.getElementById(`moment-${event}`)) await new Promise(requestAnimationFrame);
  await new Promise((painted) => setTimeout(painted));
  return performance.now() - began;
}"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--mode", choices=MODES, default="embedded")
    parser.add_argument("--events", type=int, default=10_000)
    parser.add_argument("--nodes", type=int, default=100, help="a task may have 500")
    parser.add_argument("--seeks", type=int, default=20)
    figures = measure(parser.parse_args())
    print(json.dumps(figures))
    return int(figures["seek_slowest_ms"] >= TARGET_MS)


def measure(options: argparse.Namespace) -> Figures:
    with installed(options.mode) as product:
        from benchmarks.busy_tenant import BusyTenant
        from benchmarks.long_task import store_long_task
        from tenants.scope import tenant_scope
        from tests.support.tasks import check_replay

        tenant = BusyTenant()
        with tenant_scope(tenant.tenant.pk):
            task = check_replay(store_long_task(nodes=options.nodes, events=options.events))
            size = {"events": task.event_count, "nodes": task.nodes.count(), "claims": task.claims.count()}
        server, path = product.serve(), f"{tenant.url}tasks/{task.pk}/?tab=replay"
        last = answer_time(server, tenant.analyst, path)
        places = [*random.Random(1).sample(range(2, task.event_count), options.seeks - 1), task.event_count]
        cookies = {name: cookie.value for name, cookie in tenant.analyst.client.cookies.items()}
        return size | {
            "last_event_answer_ms": last["ms"],
            "last_event_cpu_ms": last["cpu_ms"],
            **seek(server, path, cookies, places),
            "load": round(psutil.getloadavg()[0], 1),
        }


def seek(server: Server, path: str, cookies: dict[str, str], places: list[int]) -> Figures:
    with browser_page() as page:
        page.context.add_cookies(
            [{"name": name, "value": cookies[name], "url": server.url} for name in cookies]
        )
        page.goto(server.url + path)
        times, before = [], processor_time(server)
        for event in places:
            time.sleep(0.3)  # a person looks before moving on
            times.append(page.evaluate(SEEK, event))
        return {
            "seek_median_ms": round(statistics.median(times)),
            "seek_slowest_ms": round(max(times)),
            "seek_server_cpu_ms": round(1000 * (processor_time(server) - before) / len(times)),
        }


if __name__ == "__main__":
    sys.exit(main())
