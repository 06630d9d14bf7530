"""Check the proxy, the certificate authorities and the folders that the settings name."""

import os
import socket
import ssl
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import httpx2
from django.conf import settings

from flownex.operations.doctor import Finding
from flownex.operations.health import PATIENCE_SECONDS
from tenants.outbound.errors import BadProxy
from tenants.outbound.network import PORTS, current_network

_FONT_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")


def examine_surroundings() -> Iterator[Finding]:
    """It says nothing of what is not set, and connects to nothing but the proxy."""
    yield from _proxies()
    for variable in ("SSL_CERT_FILE", "AWS_CA_BUNDLE", "PGSSLROOTCERT"):
        if (path := os.environ.get(variable)) and path != "system":
            yield _authorities(variable, path)
    if settings.FLOWNEX_FONT_FOLDER:
        yield _fonts(Path(settings.FLOWNEX_FONT_FOLDER))
    if settings.FLOWNEX_LOCAL_MODELS:
        yield from map(_local_model, ("FLOWNEX_LOCAL_EMBEDDING_MODEL", "FLOWNEX_LOCAL_ENTAILMENT_MODEL"))
        if not find_spec("sentence_transformers"):
            yield Finding("problem", "local model", "FLOWNEX_LOCAL_MODELS needs the “local” extra.")


def _proxies() -> Iterator[Finding]:
    network, found = current_network(), False
    for scheme in PORTS:
        try:
            if address := network.proxy(scheme):
                found = True
                yield _proxy(scheme, httpx2.URL(address))
        except BadProxy as error:
            yield Finding("problem", "proxy", str(error))
    if found and "*" in network.proxy_hosts:
        text = "FLOWNEX_PROXY_HOSTS is *, so the proxy itself must refuse private addresses."
        yield Finding("warning", "proxy", text)


def _proxy(scheme: str, url: httpx2.URL) -> Finding:
    port = url.port or PORTS[url.scheme]
    text = f"{scheme.upper()} goes through {url.host}:{port}"
    try:
        socket.create_connection((url.host, port), PATIENCE_SECONDS).close()
    except (OSError, UnicodeError) as error:
        return Finding("problem", "proxy", f"{text}, which cannot be reached. {error}")
    return Finding("ok", "proxy", f"{text}, which takes connections.")


def _authorities(variable: str, path: str) -> Finding:
    try:
        count = ssl.create_default_context(cafile=path).cert_store_stats()["x509"]
    except ssl.SSLError:
        return Finding("problem", "authorities", f"{variable} is {path}, which holds no PEM certificates.")
    except OSError as error:
        return Finding("problem", "authorities", f"{variable} is {path}: {error.strerror}.")
    return Finding("ok", "authorities", f"{variable} is {path}, which holds {count}.")


def _fonts(folder: Path) -> Finding:
    text = f"FLOWNEX_FONT_FOLDER is {folder}, which"
    if not folder.is_dir():
        return Finding("problem", "fonts", f"{text} is not a folder.")
    count = sum(path.suffix.lower() in _FONT_SUFFIXES for path in folder.rglob("*"))
    if not count:
        return Finding("problem", "fonts", f"{text} holds no {', '.join(_FONT_SUFFIXES)} file.")
    return Finding("ok", "fonts", f"{text} holds {count}.")


def _local_model(variable: str) -> Finding:
    name: str = getattr(settings, variable)
    folder, text = Path(name), f"{variable} is {name}, which"
    if (folder / "config.json").is_file() or (folder / "modules.json").is_file():
        return Finding("ok", "local model", f"{text} holds a model. It was not loaded.")
    if folder.is_dir():
        return Finding("problem", "local model", f"{text} holds no config.json.")
    if folder.is_absolute() or name.startswith((".", "~")):
        return Finding("problem", "local model", f"{text} is not a folder.")
    return Finding("warning", "local model", f"{text} is not a folder, so Hugging Face is asked for it.")
