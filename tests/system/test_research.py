"""Web research through the real command and server, set up by their environment alone."""

import json
import sqlite3
from contextlib import closing

from tests.support.model_server import ModelServer
from tests.support.topics import SECOND_ROUND_FACT, TIDES, TIDES_PAGES, follow_the_lead
from tests.support.web import Site


def on(site):
    return {"FLOWNEX_SEARXNG_URL": site.url, "FLOWNEX_FETCH_PRIVATE_HOSTS": f"example.invalid, {site.host}"}


def test_the_command_warns_and_cites_pages_by_their_addresses(product):
    with Site(TIDES_PAGES) as site:
        done = product.run("run", TIDES, "--web", "--format", "json", **on(site))
    assert done.returncode == 0 and "Queries leave this machine. They go to SearXNG." in done.stderr
    claim = next(claim for claim in json.loads(done.stdout)["claims"] if claim["text"] == SECOND_ROUND_FACT)
    assert claim["in_report"] and claim["citations"][0]["document"] == f"{site.url}/skerry"


def test_notes_and_pages_outlive_a_killed_server(product):
    def in_second_round():
        return [asked for asked in model.asked("researcher") if len(asked.brief["searched"]) > 1]

    with Site(TIDES_PAGES) as site, ModelServer() as model:
        model.script["researcher"] = lambda asked: (
            model.closing.wait(120) if asked in in_second_round() else follow_the_lead(asked)
        )
        product.environment |= on(site) | {"FLOWNEX_MODEL": "scripted", "OPENAI_BASE_URL": model.url}
        key, server = product.api_key(), product.serve(FLOWNEX_LEASE_SECONDS="4")
        task = server.api(key).request("POST", "/tasks", data={"goal": TIDES, "web": "true"}).json()
        server.wait_until(lambda: len(in_second_round()) == 3, "the second round")
        server.kill()

        with closing(sqlite3.connect(next(product.home.glob("*.sqlite3")))) as database:
            query = "SELECT inline FROM agfs_fileversion WHERE path LIKE '%/notes/round-1.md'"
            assert [b"38 GWh" in text for (text,) in database.execute(query)] == [True] * 3
        visits, model.script["researcher"] = len(site.visits), follow_the_lead
        task = product.serve().api(key).wait_until_stopped(task["id"])

        assert task["status"] == "completed" and SECOND_ROUND_FACT in task["report"]["markdown"]
        assert len(site.visits) == visits and len(model.asked("researcher")) == 3 * 3
