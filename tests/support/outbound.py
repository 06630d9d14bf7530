"""A real proxy, and a certificate authority of the tests' own."""

import re
import socket
import ssl
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.servers import Server, free_port, require


@contextmanager
def tinyproxy(*rules):
    """It wants the password in its `url`. `asked()` lists its requests' first lines, with no version."""
    program, port = require("tinyproxy"), free_port()
    with tempfile.TemporaryDirectory(prefix="flownex-proxy-") as name:
        folder = Path(name)
        lines = [f"Port {port}", "Listen 127.0.0.1", "BasicAuth flownex pass-word", "LogLevel Connect"]
        (folder / "proxy.conf").write_text("\n".join([*lines, *rules, ""]))
        with Server(
            url=f"http://flownex:pass-word@127.0.0.1:{port}",
            command=[program, "-d", "-c", "proxy.conf"],
            folder=folder,
            ping=lambda url: socket.create_connection(("127.0.0.1", port)).close(),
            account={},
        ) as server:
            log = folder / "server.log"
            server.asked = lambda: re.findall(r"Request \(.*?\): (\S+ \S+)", log.read_text())
            yield server


def authority(folder, *names):
    """A new authority's file, and a server's context with a certificate from it for these names."""
    request = [require("openssl"), "req", "-x509", "-nodes", "-newkey", "ec"]
    request += ["-pkeyopt", "ec_paramgen_curve:P-256"]
    root = ["-subj", "/CN=authority", "-keyout", "authority.key", "-out", "authority.pem"]
    root += ["-addext", "keyUsage=keyCertSign"]
    leaf = ["-subj", "/CN=server", "-keyout", "server.key", "-out", "server.pem"]
    leaf += ["-CA", "authority.pem", "-CAkey", "authority.key", "-addext", "basicConstraints=CA:FALSE"]
    leaf += ["-addext", f"subjectAltName=IP:127.0.0.1{''.join(f',DNS:{name}' for name in names)}"]
    for arguments in (root, leaf):
        subprocess.run([*request, *arguments], cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.pem", folder / "server.key")
    return str(folder / "authority.pem"), context


def secured(site, context):
    """The `Site`, not yet entered, behind TLS."""
    site._server.socket = context.wrap_socket(site._server.socket, server_side=True)
    site.url = f"https://{site.host}"
    return site
