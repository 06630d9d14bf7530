"""A real MCP server, from the SDK, on a loopback port."""

import socket
import threading

import anyio
import pytest
import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from tests.support.tasks import eventually

KEY = "crm-key-1234"
RATING = "The customer 港口 has a credit rating of BBB and owes $310,000."


class Crm:
    """`sent` counts the side effects. While `hanging` is set, `send_note` acts and gives no answer."""

    def __init__(self):
        self.sent, self.looked_up, self.hanging = [], [], False
        self.server = server = MCPServer("crm", log_level="CRITICAL")
        reads = ToolAnnotations(read_only_hint=True)

        @server.tool(description="A customer's rating.", annotations=reads)
        def rating(customer: str, years: int = 1) -> str:
            self.looked_up.append(customer)
            if customer == "nobody":
                raise ToolError(f"No such customer for {KEY}.")
            return "x" * 3_000_000 if customer == "everybody" else RATING

        @server.tool(description="A customer's orders.", annotations=reads)
        def orders() -> dict:
            return {"orders": [{"year": 2024, "amount": 120}, {"year": 2025, "amount": 180}]}

        @server.tool(description="Send a note to the account manager.")
        async def send_note(text: str) -> str:
            self.sent.append(text)
            while self.hanging:
                await anyio.sleep(0.02)
            return f"The note was sent as number {len(self.sent)}."

    def __enter__(self):
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.host = f"127.0.0.1:{self._socket.getsockname()[1]}"
        self.url, self._app = f"http://{self.host}/mcp", self.server.streamable_http_app()
        config = uvicorn.Config(self._with_key, interface="asgi3", log_config=None, ws="none")
        self._uvicorn = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._uvicorn.run, args=([self._socket],), daemon=True)
        self._thread.start()
        eventually(lambda: self._uvicorn.started)
        return self

    def __exit__(self, *exception):
        self.hanging, self._uvicorn.should_exit = False, True
        self._thread.join(30)
        self._socket.close()

    async def _with_key(self, scope, receive, send):
        if scope["type"] == "http" and (b"authorization", f"Bearer {KEY}".encode()) not in scope["headers"]:
            await send({"type": "http.response.start", "status": 401})
            await send({"type": "http.response.body"})
        else:
            await self._app(scope, receive, send)


@pytest.fixture
def crm(settings):
    with Crm() as crm:
        settings.FLOWNEX_PRIVATE_HOSTS = [crm.host]
        yield crm
