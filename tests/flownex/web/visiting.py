"""Visit pages and sockets in this process."""

from contextlib import asynccontextmanager

from channels.testing import WebsocketCommunicator
from django.test import Client

from flownex.asgi import application

HOSTILE = """"'><img src=x onerror=alert(1)>SECRET [a](//example.com) {{ 7|add:7 }}"""


def signed_in(member):
    client = Client()
    client.force_login(member.user)
    return client


@asynccontextmanager
async def socket(client, path, origin="http://localhost:8000"):
    """Gives the open socket, or None if it was refused."""
    headers = [(b"host", b"localhost:8000"), (b"cookie", client.cookies.output([], "", ";").encode())]
    headers += [(b"origin", origin.encode())] if origin else []
    connection = WebsocketCommunicator(application, path, headers)
    accepted, _code = await connection.connect(10)
    try:
        yield connection if accepted else None
    finally:
        await connection.disconnect(timeout=10)
