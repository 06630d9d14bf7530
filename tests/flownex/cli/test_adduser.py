from argparse import Namespace

import pytest

from flownex.cli import adduser
from tenants.refusal import Refusal
from tests.flownex.web.accounts.steps import turn_on_two_factor, with_password
from tests.flownex.web.visiting import signed_in


def test_it_prints_only_a_key_or_a_link_and_both_work(product):
    server = product.serve()
    member = ("adduser", "Ana@example.com", "--tenant", "new", "--role", "reviewer")

    keyed = product.run(*member, "--api-key")
    linked = product.run(*member, "--url", server.url)

    [key], [link] = keyed.stdout.splitlines(), linked.stdout.splitlines()
    assert keyed.stderr == ""
    assert server.api(key).request("GET", "/tasks").json() == {"items": [], "count": 0}
    assert "ana@example.com" in server.request("GET", link.removeprefix(server.url)).raise_for_status().text


def test_a_wrong_address_is_refused(product):
    done = product.run("adduser", "ana", "--tenant", "acme", "--role", "admin")

    assert (done.returncode, done.stderr) == (1, "flownex: “ana” is not an email address.\n")


def test_it_keeps_the_last_admin_and_can_reset_a_second_factor(outsider):
    turn_on_two_factor(signed_in(outsider))
    member = {"email": outsider.user.email, "tenant": "other", "api_key": False, "url": ""}

    with pytest.raises(Refusal, match="is the only admin"):
        adduser.run(Namespace(**member, role="analyst", reset_two_factor=True))
    assert with_password(outsider.user.email).get("/t/other/").status_code == 302
    adduser.run(Namespace(**member, role="admin", reset_two_factor=True))
    assert with_password(outsider.user.email).get("/t/other/").status_code == 200
