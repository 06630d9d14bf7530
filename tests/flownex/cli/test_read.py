import json
import subprocess

from tests.support.product import Product
from tests.support.servers import free_port


def test_it_prints_passages_and_rows_in_utf8_names_bad_files_and_keeps_nothing(tmp_path, documents):
    (documents / "纪要.txt").write_text("项目将于三月启动。", "utf-8")
    (documents / "broken.pdf").write_bytes(b"not a PDF")
    (scratch := tmp_path / "scratch").mkdir()
    closed = f"127.0.0.1:{free_port()}"
    cluster = {"DATABASE_URL": f"postgresql://{closed}/flownex", "REDIS_URL": f"redis://{closed}"}

    with Product(tmp_path / "home", TMPDIR=str(scratch), PYTHONIOENCODING="ascii", **cluster) as product:
        done = product.run("read", documents, tmp_path / "missing.txt")

    assert done.returncode == 0, done.stderr
    passages = {line["document"]: line for line in map(json.loads, done.stdout.splitlines())}
    assert passages.keys() == {"notes.md", "costs.csv", "纪要.txt"}
    assert passages["纪要.txt"] == {"document": "纪要.txt", "locator": "line 1", "text": "项目将于三月启动。"}
    assert "Steel" in passages["costs.csv"]["text"]
    missing, broken = done.stderr.splitlines()
    assert missing.endswith("missing.txt: There is no such file or folder.")
    assert broken.startswith("warning: broken.pdf: ")
    assert not product.home.exists()
    assert list(scratch.iterdir()) == []


def test_it_fails_with_the_cause_when_nothing_can_be_read(product, tmp_path):
    (tmp_path / "empty.txt").touch()

    done = product.run("read", tmp_path / "empty.txt")

    assert (done.returncode, done.stdout, done.stderr) == (1, "", "flownex: empty.txt: The file is empty.\n")


def test_a_closed_pipe_gives_one_line(product, documents):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(**product.invocation("read", documents / "notes.md"), **pipes) as process:
        process.stdout.close()

        assert process.stderr.read() == "flownex: The output was closed before the end.\n"
        assert process.wait() == 1
