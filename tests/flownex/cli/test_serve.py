import http.client
import json
import re
import signal
import socket
from contextlib import closing

import pytest


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGINT])
def test_it_prints_a_link_for_the_first_admin_and_stops_cleanly(product, sent):
    server = product.serve()
    [link] = re.findall(rf"{server.url}(/setup/\S+)", server.output)

    assert server.request("GET", link).status_code == 200
    assert server.stop(sent) == 0
    assert "Traceback" not in server.output


def test_a_busy_port_is_one_line(product):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        done = product.run("serve", "--port", port)

    assert done.stderr == f"flownex: Port {port} is already in use. Choose another with --port.\n"
    assert (done.returncode, done.stdout) == (1, "")


def test_an_upload_past_the_limit_is_refused_however_it_is_sent(product):
    server = product.serve(FLOWNEX_MAX_UPLOAD_MB="1")

    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)) as connection:
        connection.request("POST", "/api/v1/tasks", headers={"Content-Length": "5000000000"})
        before_the_body = json.load(connection.getresponse())
    whole = server.request("POST", "/api/v1/tasks", content=b"x" * 20_000_000)
    chunked = server.request("POST", "/api/v1/tasks", content=(b"x" * 100_000 for _ in range(30)))
    browser = {"Accept": "text/html", "Accept-Language": "en", "Cookie": "flownex_language=zh-hans"}
    page = server.request("POST", "/t/first/new/", content=b"x" * 2_000_000, headers=browser)

    assert before_the_body == {"detail": "The upload is larger than the limit of 1 MB."}
    assert (whole.status_code, whole.json()) == (413, before_the_body)
    assert (chunked.status_code, chunked.json()) == (413, before_the_body)
    assert (page.status_code, page.headers["Content-Type"]) == (413, "text/html; charset=utf-8")
    assert "上传内容超过 1 MB 的上限。" in page.text and page.text.rstrip().endswith("</html>")
    assert server.is_ready()


def test_a_worker_refuses_to_start_in_embedded_mode(product):
    done = product.run("worker")

    [line] = done.stderr.splitlines()
    assert "set DATABASE_URL and REDIS_URL" in line
    assert done.returncode == 1
