"""A report's Markdown says how it stands wherever it can be fetched, not only as an export."""

from agfs import spaces
from graphs.review.arbitration import Choice, decide
from tenants.keys import create_api_key
from tenants.members import add_member
from tests.graphs.files.test_projects import ann, bob, project, seen_by, start_in  # noqa: F401
from tests.support.tasks import finish, node

DRAFT = "Draft: this version has not been approved."


def reports_of_nodes(task):
    files = spaces.files(task.space_id).filter(path__endswith="/report.md")
    return {file.path.split("/")[1]: DRAFT in spaces.read(file).decode() for file in files}


def test_with_no_review_only_the_unchecked_copy_is_a_draft(project, ann):  # noqa: F811
    assert reports_of_nodes(finish(start_in(project, ann))) == {"report": True, "final-check": False}
    assert not any(DRAFT in text for text in seen_by(project, ann).values())


def test_under_review_each_copy_is_a_draft_until_it_is_approved(working, project, ann, client):  # noqa: F811
    rita = add_member(tenant=working, email="rita@example.com", role="reviewer")
    task = finish(start_in(project, ann, review="final"))
    assert reports_of_nodes(task) == {"report": True, "final-check": True}
    key = {"Authorization": f"Bearer {create_api_key(member=ann)}"}
    assert DRAFT in client.get(f"/api/v1/tasks/{task.pk}/reports/1", headers=key).json()["markdown"]

    decide(member=rita, choice=Choice(subject=node(task, "report"), decision="approve"))

    [kept] = [text for path, text in seen_by(project, ann).items() if path.endswith("report.md")]
    assert ("Approved by rita" in kept, DRAFT in kept) == (True, False)
