"""Review on PostgreSQL, Redis and Celery: waiting through a restart, email, and two reviewers at once."""

from concurrent.futures import ThreadPoolExecutor

import psycopg

from tests.flownex.web.accounts.conftest import letters  # noqa: F401
from tests.support.product import GOAL, wait_for
from tests.system.test_cluster import cluster  # noqa: F401

BLOCKED = "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'"


def at_once(database_url, task_id, *calls):
    """Both requests have read the subject, and queue for the task's lock, before either may go on."""
    with (
        psycopg.connect(database_url, autocommit=True) as watcher,
        ThreadPoolExecutor() as pool,
        psycopg.connect(database_url) as holder,
    ):
        holder.execute("SELECT 1 FROM graphs_taskgraph WHERE id = %s FOR UPDATE", [task_id])
        answers = [pool.submit(api.request, "POST", path, json=body) for api, path, body in calls]
        wait_for(lambda: watcher.execute(BLOCKED).fetchone()[0] >= len(calls), "both to reach the lock")
    return [answer.result() for answer in answers]


def test_waiting_survives_a_restart_and_a_race_has_one_winner(cluster, documents, letters, settings):  # noqa: F811
    product, names = cluster.product, ("rita@example.com", "raj@example.com")
    keys = [product.api_key(name, role="reviewer") for name in names]
    mail = {"FLOWNEX_SMTP_HOST": "127.0.0.1", "FLOWNEX_SMTP_PORT": str(settings.EMAIL_PORT)}
    mail |= {"FLOWNEX_SMTP_SECURITY": "none", "FLOWNEX_PUBLIC_URL": settings.FLOWNEX_PUBLIC_URL}
    worker = product.worker(FLOWNEX_WORKERS="1", **mail)
    files = {"files": ("notes.md", (documents / "notes.md").read_bytes())}
    task_id = cluster.api.request(
        "POST", "/tasks", data={"goal": GOAL, "review": "each"}, files=files
    ).json()["id"]
    wait_for(lambda: cluster.api.task(task_id)["status"] == "awaiting_review", "the review")
    wait_for(lambda: {to for letter in letters for to in letter.to} == set(names), "the mail")

    worker.kill()
    cluster.server.kill()
    server = product.serve()
    rita, raj = map(server.api, keys)
    task = rita.task(task_id)
    first, second = (item["id"] for item in rita.request("GET", "/inbox?kind=node").json()["items"])
    claim = next(claim["id"] for claim in task["claims"] if claim["node"] == second)

    for path, verbs in (
        (f"/claims/{claim}/decision", ("approve", "reject")),
        (f"/nodes/{first}/decision", ("reject", "approve")),
        (f"/nodes/{second}/decision", ("approve", "approve")),
    ):
        calls = [
            (api, path, {"decision": verb, "reason": "Seen."})
            for api, verb in zip((rita, raj), verbs, strict=True)
        ]
        answers = at_once(product.environment["DATABASE_URL"], task_id, *calls)
        codes = [answer.status_code for answer in answers]
        assert sorted(codes) == [200, 409]
        assert f"{names[codes.index(200)]} has already" in answers[codes.index(409)].json()["detail"]
        winner = (rita, raj)[codes.index(200)]  # one who has decided nothing may lose sight of the task
        assert len(winner.request("GET", path.replace("decision", "review")).json()["decisions"]) == 1

    product.worker()

    def approved_to_the_end():
        for item in rita.request("GET", "/inbox").json()["items"]:
            if item["blocks_report"]:
                rita.request("POST", f"/nodes/{item['id']}/decision", json={"decision": "approve"})
        return (
            server.request("GET", f"/api/v1/tasks/{task_id}", headers=cluster.api.headers).json()["status"]
            == "completed"
        )

    wait_for(approved_to_the_end, "the task's end")
    assert rita.check_replay(task_id)["report"]["approved_by"] == names[0]
