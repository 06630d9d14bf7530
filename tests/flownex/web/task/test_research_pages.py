"""The settings of web search, the analyst's switch, and the Research tab."""

import pytest

from agents.web.models import WebOptions
from agents.web.options import secret_name
from audit.models import Event
from graphs.models import Citation, TaskGraph
from graphs.tasks import create_task
from tenants.members import add_member
from tenants.scope import tenant_scope
from tenants.secrets import read_secret
from tests.flownex.web.visiting import signed_in
from tests.support.model_server import Raw
from tests.support.tasks import finish
from tests.support.topics import SECOND_ROUND_FACT, TIDES, TIDES_PAGES
from tests.support.web import Site, article, site  # noqa: F401

SETTINGS, NEW = "/t/acme/settings/search/", "/t/acme/new/"


def save(client, **fields):
    return client.post(SETTINGS, {"cache_hours": 24, **fields}, follow=True)


def test_an_admin_orders_engines_and_stores_a_key_that_is_never_shown(administrator, tenant, settings):
    with Site({"/search": Raw(432)}) as tavily, Site({"/a": "The weather"}) as searxng:
        settings.FLOWNEX_TAVILY_URL, settings.FLOWNEX_PRIVATE_HOSTS = tavily.url, [searxng.host]
        chosen = {"tavily": "1", "searxng": "2", "searxng_url": searxng.url}
        domains = "Example.com, *.例子.cn\nhttps://example.com/"
        page = save(administrator, **chosen, tavily_key=" tvly-SECRET ", denied_domains=domains, test="").text
    assert "Tavily: the plan&#x27;s limit is reached." in page and "SearXNG answered. Results: 1." in page
    assert tavily.visits[0].headers["Authorization"] == "Bearer tvly-SECRET"
    with tenant_scope(tenant.pk):
        options = WebOptions.objects.get()
        assert options.engines == ["tavily", "searxng"]
        assert options.denied_domains == ["example.com", "xn--fsqu00a.cn"]
        assert "SECRET" not in page + str(list(Event.objects.values()))
        save(administrator, tavily="1")
        assert read_secret(secret_name("tavily")) == "tvly-SECRET"
        assert "Tavily needs a key." in save(administrator, tavily="1", tavily_forget="on").text
        assert read_secret(secret_name("tavily")) == "tvly-SECRET"
        save(administrator, tavily_forget="on")
        assert read_secret(secret_name("tavily")) == ""


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"searxng": "1"}, "SearXNG needs an address."),
        ({"searxng_url": "{site}"}, "private network"),
        ({"searxng_url": "searx"}, "starts with https://"),
        ({"denied_domains": "example.com/news"}, "has a path"),
        ({"perplexity_key": "密钥"}, "A key has no spaces"),
    ],
)
def test_a_refused_form_names_the_cause_and_keeps_what_was_typed(administrator, tenant, fields, cause):
    with Site() as own:
        typed = {name: value.format(site=own.url) for name, value in fields.items()}
        response = save(administrator, allowed_domains="kept.example", **typed)
    assert response.status_code == 400 and cause in response.text and "kept.example" in response.text
    with tenant_scope(tenant.pk):
        assert not WebOptions.objects.exists()


def test_the_switch_warns_and_follows_the_admins_choice(analyst, administrator, tenant, site):  # noqa: F811
    assert "Queries leave this server: they go to SearXNG" in analyst.get(NEW).text
    assert "Add at least one document" in analyst.post(NEW, {"goal": TIDES}).text
    assert analyst.post(NEW, {"goal": TIDES, "web": "on"}).status_code == 302
    with tenant_scope(tenant.pk):
        assert TaskGraph.objects.get().playbook == "research"
    save(administrator)
    assert 'name="web"' not in analyst.get(NEW).text
    assert "No search engine is set up" in analyst.post(NEW, {"goal": "Waves", "web": "on"}).text


def test_the_research_tab_shows_the_work_and_a_citation_outlives_its_page(working, site, settings):  # noqa: F811
    member = add_member(tenant=working, email="owner@example.com", role="analyst")
    markup = "Tidal power in Orkney rose by 12% in <img src=x onerror=alert(1)> the year 2024."
    site.routes |= TIDES_PAGES | {"/odd": article("Tidal power in Orkney", markup)}
    with Site({"/search": lambda visit: Raw(200, {"results": site.find(visit.json["query"])})}) as tavily:
        site.routes["/search"] = Raw(429)
        settings.FLOWNEX_TAVILY_URL, settings.FLOWNEX_TAVILY_API_KEY = tavily.url, "key"
        task, client = create_task(creator=member.user, goal=TIDES, web=True), signed_in(member)
        url = f"/t/acme/tasks/{task.pk}/"
        assert "has not written any sub-tasks" in client.get(url).text
        finish(task)
    page = client.get(url, {"tab": "research"}).text
    for shown in ("Skerry Marine tidal power Orkney", "SearXNG failed: its limiter", "Tavily: 3 results"):
        assert shown in page
    assert f"{site.url}/skerry" in page and SECOND_ROUND_FACT in page and "from the cache" in page
    assert "&lt;img src=x" in page and "<img src=x" not in page

    site.routes.clear()
    citation = Citation.objects.filter(quote=SECOND_ROUND_FACT).first()
    opened = client.get(url, {"citation": citation.pk}).text
    assert f"<mark>{SECOND_ROUND_FACT}</mark>" in opened and "Snapshot taken" in opened
    assert SECOND_ROUND_FACT in client.get(f"/t/acme/library/documents/{citation.version.document_id}/").text
