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
