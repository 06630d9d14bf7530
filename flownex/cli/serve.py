"""`flownex serve`: the application, and in embedded mode its workers."""

import argparse
import os
import threading

from django.conf import settings
from django.db import connection

from flownex.cli.terminal import announce
from flownex.web.accounts.setup import first_admin_link
from graphs.workers import worker

_EVERY_ADDRESS = ("0.0.0.0", "::")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", default=8000, type=_port, help="0 takes a free one (default: %(default)s)")


def run(arguments: argparse.Namespace) -> None:
    from flownex.cli.http_server import STOP_SECONDS, HttpServer

    host = arguments.host.strip("[]") or "127.0.0.1"
    name = "localhost" if host in _EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append(name)

    from flownex.asgi import application

    server = HttpServer(application)
    url = f"http://{name}:{server.listen(host, arguments.port)}"
    link = first_admin_link(settings.FLOWNEX_PUBLIC_URL or url)
    connection.close()
    if not settings.FLOWNEX_CLUSTER:
        worker.start()
    try:
        print(f"FlowNex is serving at {url}", flush=True)
        if link:
            print(f"Create the first admin with this link, which works once:\n{link}", flush=True)
        server.run()
        announce("Stopping.")
    finally:
        if not settings.FLOWNEX_CLUSTER:
            worker.stop()
    # Python's exit joins each request's thread, and one may be waiting for the event loop that has ended.
    last_resort = threading.Timer(STOP_SECONDS, os._exit, [0])
    last_resort.daemon = True
    last_resort.start()


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65_535:
        raise argparse.ArgumentTypeError("a port is a number from 0 to 65535")
    return int(text)
