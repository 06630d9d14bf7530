from graphs.models import Claim, TaskGraph
from graphs.preferences import weak_claims_setting
from tenants.keys import create_api_key
from tenants.members import add_member
from tests.flownex.web.visiting import signed_in
from tests.graphs.review.test_arbitration import CONTESTED, claim, task  # noqa: F401
from tests.support.tasks import finish, report_text


def test_a_reviewer_goes_from_the_inbox_through_the_waiting_claims(task, rita):  # noqa: F811
    client, first, second = signed_in(rita), claim(CONTESTED), claim("It sank.")
    pages = [f"/t/acme/tasks/{task.pk}/claims/{each.pk}/" for each in (first, second)]
    assert pages[0] in client.get("/t/acme/inbox/?kind=claim").text
    assert "<mark>The main risk is the late delivery of steel.</mark>" in client.get(pages[0]).text

    assert client.post(pages[0], {"decision": "approve", "reason": "<b>It says so</b>"}).url == pages[1]
    assert "&lt;b&gt;It says so" in client.get(pages[0]).text
    refused = client.post(pages[1], {"decision": "approve", "reason": "Typed with care"})
    assert (refused.status_code, "Typed with care" in refused.text) == (409, True)
    assert client.post(pages[1], {"decision": "reject"}).url == "/t/acme/inbox/"
    assert CONTESTED in report_text(finish(task))
    assert "Quality score" in client.get(f"/t/acme/tasks/{task.pk}/").text


def test_only_a_reviewers_key_decides_a_claim(task, rita, working, client):  # noqa: F811
    TaskGraph.objects.update(audience="tenant")
    analyst = add_member(tenant=working, email="analyst@example.com", role="analyst")

    def decide(member):
        headers = {"Authorization": f"Bearer {create_api_key(member=member)}"}
        url = f"/api/v1/claims/{claim(CONTESTED).pk}/decision"
        return client.post(url, {"decision": "approve"}, content_type="application/json", headers=headers)

    assert [decide(member).status_code for member in (analyst, rita, rita)] == [403, 200, 409]
    assert Claim.objects.get(pk=claim(CONTESTED).pk).verdict == "verified"


def test_an_admin_sets_what_becomes_of_weak_claims_and_sees_each_checks_record(task, working):  # noqa: F811
    client = signed_in(add_member(tenant=working, email="admin@example.com", role="admin"))
    assert client.post("/t/acme/settings/", {"choice": "burn"}).status_code == 400
    assert "Model judge" in client.post("/t/acme/settings/", {"choice": "left_out"}, follow=True).text
    assert weak_claims_setting() == "left_out"
