import json
import signal

import pytest

from tests.support.model_server import ModelServer
from tests.support.product import GOAL


@pytest.mark.parametrize(("sent", "lease"), [(signal.SIGKILL, "3"), (signal.SIGTERM, "600")])
def test_a_task_finishes_after_its_server_is_killed_or_stopped(product, documents, sent, lease):
    """A server that is stopped hands its nodes back, so the next one does not wait out their long leases."""
    key = product.api_key()
    with ModelServer() as model:
        product.environment |= {"FLOWNEX_MODEL": "scripted", "OPENAI_BASE_URL": model.url}
        model.delay = 2
        first = product.serve(FLOWNEX_LEASE_SECONDS=lease)
        task = first.api(key).create_task(GOAL, documents.iterdir())
        first.wait_until(lambda: len(model.requests) > 1, "a model call after the plan")
        first.stop(sent)
        model.delay = 0

        task = product.serve(port=first.port).api(key).wait_until_stopped(task["id"])

    assert task["status"] == "completed", task["problem"]
    assert task["report"]["version"] == 1
    assert task["nodes"][0]["attempts"] == 1
    assert len(model.requests) > task["usage"]["model_calls"]  # the calls that were cut off
    assert (max(node["attempts"] for node in task["nodes"]) > 1) == (sent == signal.SIGKILL)


def test_run_works_beside_a_server_and_each_keeps_to_its_own_task(product, documents):
    key = product.api_key(tenant="local")
    with ModelServer() as model:
        # Only the server has a model, so the command would fail on any node of the server's task.
        model.delay = 0.3
        api = product.serve(FLOWNEX_MODEL="scripted", OPENAI_BASE_URL=model.url).api(key)
        command = product.start("run", GOAL, documents, "--format", "json", "--output", product.home / "out")
        served = api.create_task(GOAL, documents.iterdir())

        assert command.popen.wait(120) == 0, command.output
        served = api.wait_until_stopped(served["id"])

    ran = json.loads((product.home / "out").read_bytes())
    assert (ran["status"], ran["engine"]) == ("completed", "extractive")
    assert (served["status"], served["engine"]) == ("completed", "model")
    assert {node["attempts"] for node in (*ran["nodes"], *served["nodes"])} == {1}
