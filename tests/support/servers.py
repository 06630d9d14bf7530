"""Throw-away PostgreSQL, Redis, S3 and nginx servers on free loopback ports, for tests and benchmarks."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg
import pytest
from redis import Redis, RedisError

_PROGRAMS = {"redis": "redis-server", "seaweedfs": "weed"}
# Below those that the system hands out, which another test could be given before the server has started.
_PORTS = range(11_000, 32_000)
_NGINX_SITE = Path(__file__).parents[2] / "deploy" / "nginx.conf"


def find(name):
    """A program's path, or None. Debian keeps PostgreSQL's server programs off the PATH."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: -float(path.parent.name))
    folders = os.pathsep.join([*os.get_exec_path(), *map(str, debian), "/usr/sbin"])
    return shutil.which(_PROGRAMS.get(name, name), path=folders)


def require(name):
    """The path of a program such as "postgres", "redis" or "chromium". Without it: skip, or fail in CI."""
    return find(name) or _lacking(name)


def require_chinese_font():
    command = [require("fc-list"), "--format=%{file}\n", "Noto Sans CJK SC"]
    return subprocess.check_output(command, text=True).partition("\n")[0] or _lacking("Noto Sans CJK")


def _lacking(name):
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    give_up(f"{name} is not installed")


def free_port():
    return free_ports(1)[0]


def free_ports(count):
    ports = set()
    while len(ports) < count:
        with suppress(OSError), socket.create_server(("127.0.0.1", port := secrets.choice(_PORTS))):
            ports.add(port)
    return list(ports)


class Server:
    """A child process. After `stop()`, `start()` brings it back at the same `url`."""

    def __init__(self, *, url, command, folder, ping, account, stop_with=signal.SIGINT):
        self.url = url
        self._stop_with = stop_with  # on SIGTERM, PostgreSQL would wait for its clients to leave
        self._command, self._folder, self._ping, self._account = command, folder, ping, account
        self._process = None

    def start(self):
        if self._process is not None:
            return
        log = self._folder / "server.log"
        with log.open("ab") as output:
            self._process = subprocess.Popen(
                self._command, cwd=self._folder, stdout=output, stderr=output, **self._account
            )
        deadline = time.monotonic() + 60
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                self._ping(self.url)
            except (psycopg.OperationalError, RedisError, ConnectionError):
                time.sleep(0.05)
            else:
                return
        self.stop()
        raise RuntimeError(f"{self._command[0]} did not start:\n{log.read_text()}")

    def stop(self):
        if self._process is not None:
            self._process.send_signal(self._stop_with)
            self._process.wait(60)
            self._process = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_exception):
        self.stop()


@contextmanager
def postgres():
    """An empty database, whose rows outlive `stop()` and `start()`."""
    program, port = Path(require("postgres")).resolve(), free_port()
    with tempfile.TemporaryDirectory(prefix="flownex-postgres-") as name:
        folder, account = Path(name), _unprivileged_account()
        if account:
            shutil.chown(folder, account["user"])
        initdb = [program.with_name("initdb"), "--pgdata=data", "--username=flownex", "--auth=trust"]
        initdb += ["--encoding=UTF8", "--no-locale", "--no-sync"]
        subprocess.run(initdb, cwd=folder, check=True, stdout=subprocess.DEVNULL, **account)
        with Server(
            url=f"postgresql://flownex@127.0.0.1:{port}/postgres",
            command=[program, "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", "", "-c", "fsync=off"],
            folder=folder,
            ping=lambda url: psycopg.connect(url, connect_timeout=5).close(),
            account=account,
        ) as server:
            yield server


@contextmanager
def redis():
    """A Redis that saves nothing, so `stop()` loses every message."""
    program, port = require("redis"), free_port()
    with (
        tempfile.TemporaryDirectory(prefix="flownex-redis-") as name,
        Server(
            url=f"redis://127.0.0.1:{port}/0",
            command=[program, "--bind", "127.0.0.1", "--port", str(port), "--save", ""],
            folder=Path(name),
            ping=_ping_redis,
            account={},
        ) as server,
    ):
        yield server


@contextmanager
def s3():
    """SeaweedFS with one empty bucket. Its `environment` points FlowNex at that bucket."""
    program, (port, *others) = require("seaweedfs"), free_ports(8)
    inner = ("s3.port.grpc", "master.port", "master.port.grpc", "volume.port", "volume.port.grpc")
    inner += ("filer.port", "filer.port.grpc")
    environment = {
        "FLOWNEX_S3_BUCKET": "flownex",
        "FLOWNEX_S3_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "flownex",
        "AWS_SECRET_ACCESS_KEY": "only-for-tests",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    key = {"accessKey": environment["AWS_ACCESS_KEY_ID"], "secretKey": environment["AWS_SECRET_ACCESS_KEY"]}
    with tempfile.TemporaryDirectory(prefix="flownex-s3-") as name:
        identity = {"name": "flownex", "credentials": [key], "actions": ["Admin", "Read", "List", "Write"]}
        Path(name, "s3.json").write_text(json.dumps({"identities": [identity]}))
        command = [program, "server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
        command += [f"-dir={name}", "-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=32"]
        command += ["-volume.minFreeSpace=0", f"-filer.localSocket={name}/filer.sock"]
        command += ["-s3", f"-s3.port={port}", "-s3.port.iceberg=0", "-s3.config=s3.json"]
        command += [f"-s3.localSocket={name}/s3.sock"]
        command += [f"-{option}={number}" for option, number in zip(inner, others, strict=True)]
        with Server(
            url=environment["FLOWNEX_S3_URL"],
            command=command,
            folder=Path(name),
            ping=lambda url: _make_bucket(environment),
            account={},
            stop_with=signal.SIGKILL,  # it would take 10 s to wind down
        ) as server:
            server.environment = environment
            yield server


@contextmanager
def nginx(upstream_port):
    """deploy/nginx.conf, with only its addresses changed. Trust its `certificate` to reach its `url`."""
    program, (plain_port, port) = require("nginx"), free_ports(2)
    with tempfile.TemporaryDirectory(prefix="flownex-nginx-") as name:
        folder = Path(name)
        request = [require("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
        request += ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out", "certificate.pem"]
        subprocess.run(request, cwd=folder, check=True, capture_output=True)
        site = _NGINX_SITE.read_text()
        for shipped, here in {
            "127.0.0.1:8000": f"127.0.0.1:{upstream_port}",
            "listen 80;": f"listen 127.0.0.1:{plain_port};",
            "listen 443 ": f"listen 127.0.0.1:{port} ",
            "/etc/ssl/flownex": name,
        }.items():
            assert shipped in site
            site = site.replace(shipped, here)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        (folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}\n"
            f"http {{ access_log off; {scratch}\n{site}}}"
        )
        with Server(
            url=f"https://127.0.0.1:{port}",
            command=[program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"],
            folder=folder,
            ping=lambda url: socket.create_connection(("127.0.0.1", port)).close(),
            account={},
        ) as server:
            server.certificate = folder / "certificate.pem"
            yield server


def _make_bucket(environment):
    from boto3 import Session
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError, ClientError

    session = Session(environment["AWS_ACCESS_KEY_ID"], environment["AWS_SECRET_ACCESS_KEY"])
    config = Config(retries={"total_max_attempts": 1}, proxies={}, defaults_mode="standard")
    client = session.client("s3", "us-east-1", endpoint_url=environment["FLOWNEX_S3_URL"], config=config)
    bucket = environment["FLOWNEX_S3_BUCKET"]
    try:
        if not client.list_buckets()["Buckets"]:
            client.create_bucket(Bucket=bucket)
        # It answers before it has a volume to write to.
        client.put_object(Bucket=bucket, Key="ready", Body=bytes(2_000))
    except (BotoCoreError, ClientError) as error:
        raise ConnectionError(error) from error
    finally:
        client.close()


def _ping_redis(url):
    with Redis.from_url(url, socket_timeout=5) as client:
        client.ping()


def _unprivileged_account():
    """PostgreSQL refuses to run as root."""
    if os.name != "posix" or os.geteuid() != 0:
        return {}
    import pwd

    users = {user.pw_name: user for user in pwd.getpwall()}
    user = users.get("postgres") or users["nobody"]
    return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}
