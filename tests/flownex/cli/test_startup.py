import stat

import pytest

from tests.support.product import Product
from tests.support.servers import free_port, postgres, redis

ADDUSER = ("adduser", "ana@example.com", "--tenant", "acme", "--role", "admin", "--api-key")


def start_at_once(product):
    processes = [
        product.start("adduser", f"{name}@example.com", "--tenant", "acme", "--role", "admin", "--api-key")
        for name in ("ana", "bo", "cy")
    ]
    for process in processes:
        assert process.popen.wait(120) == 0, process.output
        assert process.output.startswith("fnx_")


def test_commands_that_start_at_once_share_the_setting_up_of_an_empty_home(tmp_path):
    with Product(tmp_path / "not" / "there") as product:
        start_at_once(product)

    assert stat.S_IMODE(product.home.stat().st_mode) == 0o700


def test_commands_that_start_at_once_share_the_setting_up_of_an_empty_postgresql(tmp_path):
    with (
        postgres() as database,
        redis() as broker,
        Product(tmp_path, DATABASE_URL=database.url, REDIS_URL=broker.url) as product,
    ):
        start_at_once(product)


@pytest.mark.parametrize("arguments", [(), ("fly",), ("read",), ("serve", "--port", "70000")])
def test_wrong_usage_exits_with_2(product, arguments):
    done = product.run(*arguments)

    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("usage: flownex")


def test_help_needs_no_working_data_folder(product, documents):
    done = product.run("run", "--help", FLOWNEX_HOME=str(documents / "notes.md"))

    assert done.returncode == 0
    assert "--playbook" in done.stdout


@pytest.mark.parametrize(
    ("environment", "cause"),
    [
        ({"FLOWNEX_WORKERS": "many"}, "FLOWNEX_WORKERS must be a whole number"),
        ({"FLOWNEX_HOME": __file__}, "(FLOWNEX_HOME) cannot be used"),
        ({"DATABASE_URL": "postgresql:///flownex"}, "Set both DATABASE_URL and REDIS_URL"),
        ({"DATABASE_URL": "nonsense", "REDIS_URL": "nonsense"}, "DATABASE_URL cannot be read"),
    ],
)
def test_a_wrong_setting_is_named_in_one_line(product, environment, cause):
    done = product.run(*ADDUSER, **environment)

    [line] = done.stderr.splitlines()
    assert cause in line
    assert done.returncode == 1


def test_a_database_that_is_down_is_named_in_one_line_without_its_password(product):
    closed = f"127.0.0.1:{free_port()}"

    done = product.run(
        *ADDUSER, DATABASE_URL=f"postgresql://ana:hunter2@{closed}/flownex", REDIS_URL=f"redis://{closed}"
    )

    [line] = done.stderr.splitlines()
    assert "DATABASE_URL cannot be reached" in line
    assert "hunter2" not in line
    assert done.returncode == 1


def test_a_damaged_database_is_named_in_one_line(product):
    (product.home / "flownex.sqlite3").write_bytes(b"not a database " * 100)

    done = product.run(*ADDUSER)

    [line] = done.stderr.splitlines()
    assert "flownex.sqlite3 cannot be set up" in line
    assert done.returncode == 1
