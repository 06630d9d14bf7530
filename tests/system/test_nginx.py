import re
import ssl

from websockets.sync.client import connect

from tests.support.product import GOAL
from tests.support.servers import nginx
from tests.support.visitor import signed_in


def test_pages_uploads_sockets_and_event_streams_work_through_the_shipped_configuration(product):
    """The server has no workers, so the task waits, and whatever arrives was not held back until its end."""
    bearer = {"Authorization": f"Bearer {product.api_key()}"}
    server = product.serve(FLOWNEX_TLS_PROXIES="1", FLOWNEX_WORKERS="0", FLOWNEX_MAX_UPLOAD_MB="3")
    with nginx(server.port) as proxy:
        trust = ssl.create_default_context(cafile=proxy.certificate)
        with signed_in(product, proxy.url, verify=trust) as browser:
            assert all(cookie.secure for cookie in browser.cookies.jar)

            def send(size):
                files = {"source": ("notes.txt", b"Cranes. \n\n" * (size // 10))}
                return browser.post("/t/acme/new/", data={"goal": GOAL}, files=files)

            too_large = send(3_100_000)
            assert (too_large.status_code, "limit of 3 MB" in too_large.text) == (413, True)
            address = send(2_000_000).headers["Location"]  # more than nginx takes by default
            page = browser.get(address).raise_for_status().text
            for asset in re.findall(r'(?:href|src)="(/static/[^"]+)"', page):
                browser.get(asset).raise_for_status()

            live = proxy.url.replace("https", "wss") + re.search(r'hx-ws:connect="([^"]+)"', page)[1]
            cookie = {"Cookie": f"flownex_session={browser.cookies['flownex_session']}"}
            task = f"/api/v1/tasks/{address.split('/')[-2]}"
            with (
                connect(live, ssl=trust, origin=proxy.url, additional_headers=cookie, proxy=None) as socket,
                browser.stream(
                    "GET", f"{task}/events", headers=bearer | {"Accept": "text/event-stream"}
                ) as s,
            ):
                lines = s.iter_lines()
                assert ": waiting" in lines
                assert "Cancelled" not in socket.recv(60)

                browser.post(f"{task}/cancel", headers=bearer).raise_for_status()

                assert "cancelled" in "".join(lines)
                assert any("Cancelled" in socket.recv(60) for _ in range(5))
