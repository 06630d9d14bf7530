import re
from contextlib import ExitStack, contextmanager

import httpx2
import pytest
from websockets.sync.client import connect

from tests.conftest import PASSWORD
from tests.support.model_server import ModelServer
from tests.support.product import GOAL, Product
from tests.support.servers import postgres, redis


class Cluster:
    """PostgreSQL, Redis, a server and a scripted model. Each test starts its own workers."""

    def __init__(self, broker, model, product):
        self.broker, self.model, self.product = broker, model, product
        self.server = product.serve(FLOWNEX_DATABASE_CONNECTIONS="3")
        self.api = self.server.api(product.api_key())


@pytest.fixture
def cluster(tmp_path):
    with postgres() as database, redis() as broker, ModelServer() as model:
        environment = {"DATABASE_URL": database.url, "REDIS_URL": broker.url}
        environment |= {"FLOWNEX_MODEL": "scripted", "OPENAI_BASE_URL": model.url}
        with Product(tmp_path / "home", **environment) as product:
            yield Cluster(broker, model, product)


@contextmanager
def page_socket(cluster, task_id):
    """Sign in as a browser would, and open the socket that the task's page names."""
    url = cluster.server.url
    member = ("owner@example.com", "--tenant", "acme", "--role", "analyst")
    link = cluster.product.run("adduser", *member, "--url", url).stdout.strip()
    with httpx2.Client(base_url=url, trust_env=False, timeout=60) as browser:
        token = browser.get(link).cookies["flownex_csrf"]
        browser.post(link, data={"password": PASSWORD, "csrfmiddlewaretoken": token})
        page = browser.get(f"/t/acme/tasks/{task_id}/").raise_for_status().text
        cookie = {"Cookie": f"flownex_session={browser.cookies['flownex_session']}"}
    address = url.replace("http", "ws") + re.search(r'hx-ws:connect="([^"]+)"', page)[1]
    with connect(address, origin=url, additional_headers=cookie, proxy=None, max_queue=None) as socket:
        yield socket


def status_in(html):
    return re.sub(r"<[^>]*>", " ", html.partition('id="task-status"')[2].partition(">")[2]).split()[0]


def test_a_celery_worker_runs_a_task_and_its_page_hears_of_it_on_a_websocket(cluster, documents):
    cluster.model.delay = 0.2
    task = cluster.api.create_task(GOAL, documents.iterdir())

    with page_socket(cluster, task["id"]) as socket:
        statuses = [status_in(socket.recv(60))]
        assert cluster.model.requests == []  # the server does no work itself
        worker = cluster.product.worker()
        while statuses[-1] not in ("Completed", "Failed", "Paused"):
            statuses.append(status_in(socket.recv(60)))

    task = cluster.api.check_replay(task["id"])
    assert (statuses[0], statuses[-1]) == ("Planning", "Completed"), task["problem"]
    assert "Running" in statuses
    assert any(claim["in_report"] for claim in task["claims"])
    assert task["usage"]["model_calls"] == len(cluster.model.requests)
    assert worker.stop() == cluster.server.stop() == 0
    assert "Traceback" not in worker.output + cluster.server.output


def test_a_task_outlives_a_lost_redis_and_a_stopped_worker(cluster, documents):
    first = cluster.product.worker(FLOWNEX_LEASE_SECONDS="600")
    cluster.model.delay = 600
    cluster.broker.stop()
    task = cluster.api.create_task(GOAL, documents.iterdir())
    cluster.broker.start()
    first.wait_until(lambda: cluster.model.requests, "a model call")

    assert first.stop() == 0
    cluster.model.delay = 0
    cluster.product.worker()

    task = cluster.api.wait_until_stopped(task["id"])
    # A node that was handed back has spent no attempt.
    assert (task["status"], task["nodes"][0]["attempts"]) == ("completed", 1), task["problem"]
    assert len(cluster.model.asked("planner")) >= 2


def test_waiting_event_streams_hold_no_database_connection(cluster, documents):
    """There are more streams here than the server has connections."""
    task = cluster.api.create_task(GOAL, documents.iterdir())
    url = f"{cluster.server.url}/api/v1/tasks/{task['id']}/events"
    headers = cluster.api.headers | {"Accept": "text/event-stream"}

    with httpx2.Client(headers=headers, trust_env=False, timeout=20) as client, ExitStack() as stack:
        streams = [stack.enter_context(client.stream("GET", url)).iter_lines() for _ in range(10)]
        assert all(": waiting" in lines for lines in streams)
        cluster.api.request("POST", f"/tasks/{task['id']}/cancel").raise_for_status()

        assert all("cancelled" in "".join(lines) for lines in streams)
