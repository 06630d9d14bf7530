from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2

from tests.support.product import wait_for


def test_a_server_stops_with_requests_in_flight(product):
    server, answers = product.serve(), []

    def keep_asking():
        with suppress(httpx2.TransportError), httpx2.Client(trust_env=False, verify=False) as client:
            while True:
                answers.append(client.get(f"{server.url}/account/sign-in/"))

    with ThreadPoolExecutor(12) as pool:
        for _ in range(12):
            pool.submit(keep_asking)
        wait_for(lambda: len(answers) > 24, "answers")
        try:
            assert server.stop() == 0, server.output
        finally:
            server.kill()
