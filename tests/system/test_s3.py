import json

from tests.support.product import GOAL
from tests.support.servers import s3


def test_files_live_in_the_bucket_and_work_waits_while_it_refuses(product, documents):
    key = product.api_key()
    with s3() as bucket:
        product.environment |= bucket.environment
        api = product.serve(FLOWNEX_WORKERS="0").api(key)
        task = api.create_task(GOAL, documents.iterdir())

        wrong = {"AWS_SECRET_ACCESS_KEY": "mistyped"}
        shut_out = product.start("serve", "--port", "0", FLOWNEX_LOG_FORMAT="json", **wrong)
        paused = api.wait_until_stopped(task["id"])
        shut_out.stop()
        assert paused["status"] == "paused"
        assert "The file storage cannot be reached" in paused["problem"]
        logged = [json.loads(line) for line in shut_out.output.splitlines() if line.startswith("{")]
        assert any("403" in line["message"] and line["task"] == task["id"] for line in logged)

        doctor = product.run("doctor", FLOWNEX_S3_BUCKET="misspelt")
        assert doctor.returncode == 1
        assert "The file storage cannot be reached" in doctor.stderr

        working = product.serve()
        working.wait_until(lambda: api.task(task["id"])["status"] == "completed", "the task's end")
        citations = [cited for claim in api.task(task["id"])["claims"] for cited in claim["citations"]]
        assert any(cited["quote"] for cited in citations)
        assert not (product.home / "blobs").exists()

    # With the bucket gone, a command that keeps nothing still works: it never used it.
    assert product.run("sql", documents, "--query", "SELECT sum(Cost) AS n FROM costs").stdout == "n\n320\n"
