"""Sign in to a running server over HTTP, as a browser would."""

from contextlib import contextmanager

import httpx2

from tests.conftest import PASSWORD


@contextmanager
def signed_in(product, url, *, verify=False):
    """A client for the pages of `product.api_key()`'s member. It sends the CSRF token by itself."""
    member = ("owner@example.com", "--tenant", "acme", "--role", "analyst")
    link = product.run("adduser", *member, "--url", url).stdout.strip()
    with httpx2.Client(base_url=url, headers={"Origin": url}, verify=verify, trust_env=False) as client:
        client.timeout = 60
        form = {"password": PASSWORD, "csrfmiddlewaretoken": client.get(link).cookies["flownex_csrf"]}
        assert client.post(link, data=form).status_code == 302
        client.headers["X-CSRFToken"] = client.cookies["flownex_csrf"]
        yield client
