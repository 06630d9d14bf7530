import os
import socket

import pytest
from kombu import Connection

from flownex.celery import _verifying
from flownex.operations.surroundings import examine_surroundings
from tests.support.outbound import authority
from tests.support.servers import free_port


@pytest.fixture(autouse=True)
def _nothing_set(monkeypatch):
    for name in list(os.environ):
        if name.upper().endswith(("_PROXY", "_CA_BUNDLE", "SSL_CERT_FILE", "SSLROOTCERT")):
            monkeypatch.delenv(name)


def findings():
    return "\n".join(f"{finding.level}: {finding.text}" for finding in examine_surroundings())


def test_nothing_is_said_of_what_is_not_set():
    assert findings() == ""


def test_a_wrong_proxy_is_named_without_its_password(monkeypatch, settings):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        host = f"127.0.0.1:{listener.getsockname()[1]}"
        monkeypatch.setenv("HTTPS_PROXY", f"http://me:hidden@{host}")
        assert findings() == f"ok: HTTPS goes through {host}, which takes connections."
        settings.FLOWNEX_PROXY_HOSTS = ["*"]
        assert "warning: FLOWNEX_PROXY_HOSTS is *" in findings()
    monkeypatch.setenv("HTTPS_PROXY", f"me:hidden@127.0.0.1:{free_port()}")
    monkeypatch.setenv("HTTP_PROXY", "http://me:hidden@127.0.0.1:port")
    assert "problem: HTTP_PROXY must look like" in findings() and "problem: HTTPS goes through" in findings()
    assert "hidden" not in findings()


@pytest.mark.parametrize(
    ("name", "level", "words"),
    [
        ("authority.pem", "ok", "holds 1"),
        ("server.key", "problem", "no PEM"),
        ("x", "problem", "No such file"),
    ],
)
def test_a_wrong_file_of_authorities_is_named(monkeypatch, tmp_path, name, level, words):
    authority(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / name))
    assert findings().startswith(f"{level}: SSL_CERT_FILE is {tmp_path / name}") and words in findings()


def test_a_wrong_folder_of_fonts_or_of_a_model_is_named(settings, tmp_path):
    folder = tmp_path / "here"
    settings.FLOWNEX_FONT_FOLDER = settings.FLOWNEX_LOCAL_EMBEDDING_MODEL = str(folder)
    settings.FLOWNEX_LOCAL_MODELS = True

    def levels():
        return [finding.level for finding in examine_surroundings()][:3]

    assert levels() == ["problem", "problem", "warning"] and f"{folder}, which is not a folder" in findings()
    folder.mkdir()
    assert levels() == ["problem", "problem", "warning"] and "holds no config.json" in findings()
    (folder / "config.json").touch()
    (folder / "Sans.TTF").touch()
    assert levels() == ["ok", "ok", "warning"]


@pytest.mark.parametrize("query", ["", "?ssl_ca_certs=/authority.pem"])
def test_celery_is_told_to_check_the_certificate_of_redis(query):
    assert Connection(_verifying(f"rediss://localhost/0{query}")).ssl["ssl_cert_reqs"].name == "CERT_REQUIRED"
