"""What each release offered is still offered, and what it stored still opens."""

import json

import pytest

from tests.released.record import HERE, SECRET_KEY, interface
from tests.support.product import Product

each_release = pytest.mark.parametrize(
    "release", [path.parent for path in sorted(HERE.glob("*/backup.zip"))], ids=lambda path: path.name
)


def grounds(task):
    return [
        (claim["text"], claim["verdict"], [(one["quote"], one["query"]) for one in claim["citations"]])
        for claim in task["claims"]
    ]


@each_release
def test_nothing_has_left_the_interface(release):
    assert set((release / "interface.txt").read_text().splitlines()) - interface() == set()


@each_release
def test_its_backup_and_bundle_open_and_its_work_goes_on(release, tmp_path):
    tasks = json.loads((release / "tasks.json").read_text("utf-8"))
    with Product(tmp_path, FLOWNEX_SECRET_KEY=SECRET_KEY) as product:
        for command in (("audit", "verify", release / "bundle.zip"), ("restore", release / "backup.zip")):
            assert (done := product.run(*command)).returncode == 0, done.stderr
        api = product.serve().api(product.api_key(tenant="local", role="admin"))
        assert api.request("POST", "/audit/verify").json()["broken"] == 0
        for then in tasks:
            assert grounds(api.check_replay(then["id"])) == grounds(then)

        # New claims need the stored passages, search index and tables.
        path, goal = (
            f"/tasks/{tasks[0]['id']}/follow-ups",
            "What was the revenue, and what are the risks?",
        )
        reply = api.wait_until_stopped(api.request("POST", path, json={"goal": goal}).json()["id"])
        assert reply["status"] == "completed"
        assert {"quoted", "computed"} <= {claim["kind"] for claim in reply["claims"] if not claim["origin"]}
