import json

from tests.support.model_server import ModelServer
from tests.support.product import GOAL


def test_a_run_gives_its_estimate_stops_at_its_cap_and_resumes_under_a_higher_one(product, documents):
    assert product.run("run", GOAL, documents, "--max-cost", "lots").returncode == 2
    with ModelServer() as server:
        model = {"FLOWNEX_MODEL": "scripted", "OPENAI_BASE_URL": server.url}
        stopped = product.run("run", GOAL, documents, "--max-tokens", 10, "--format", "json", **model)
        task = json.loads(stopped.stdout)
        resumed = product.run("resume", task["id"], "--max-tokens", 1_000_000, **model)

    assert (stopped.returncode, task["pause_reason"], resumed.returncode) == (1, "budget", 0)
    assert f"Estimate: {task['estimate']['tokens']:,} tokens" in stopped.stderr
