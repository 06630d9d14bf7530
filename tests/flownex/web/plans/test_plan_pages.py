"""The Plan page, saved playbooks, and the conversation under a task."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from agents.skills.library import save_skill
from graphs.models import SavedPlaybook, TaskGraph
from graphs.plans.shape import plan_of
from graphs.sharing import share_task
from tenants.members import add_member
from tests.flownex.web.visiting import HOSTILE, signed_in
from tests.graphs.test_briefs import GOAL, HARBOUR
from tests.support.tasks import finish, report_text


@pytest.fixture
def ann(working):
    return add_member(tenant=working, email="ann@example.com", role="admin")


def begin(client, **fields):
    source = SimpleUploadedFile("harbour.md", HARBOUR.encode())
    return client.post("/t/acme/new/", {"goal": GOAL, "source": source, **fields})


def test_the_analyst_shapes_a_plan_saves_it_and_starts_it(ann):
    client = signed_in(ann)
    url = begin(client, hold_plan="on", audience=HOSTILE, language="zh").url
    task = finish(TaskGraph.objects.get())
    assert "Open the plan" in client.get(url).text
    first, second, *_ = (node.key for node in plan_of(task).subtasks)

    values = {"title": HOSTILE, "role": "researcher", "policy": "ask", "depends_on": first, "critical": "on"}
    assert client.post(f"{url}plan/node/", values).status_code == 302
    client.post(f"{url}plan/arrange/", {"up": second})
    page = client.get(f"{url}plan/").text
    client.post(f"{url}plan/playbook/", {"name": HOSTILE})
    assert client.post(f"{url}plan/start/").url == url

    added = finish(task).nodes.get(title=HOSTILE)
    assert (added.critical, added.failure_policy["timeout"], task.language) == (True, ["ask"], "zh")
    assert task.nodes.all()[1].key == second
    assert "Ask a person at once" in page
    for shown in (page, client.get("/t/acme/new/").text, client.get("/t/acme/agents/").text):
        assert ("SECRET" in shown, HOSTILE in shown) == (True, False)
    client.post(f"/t/acme/agents/playbooks/{SavedPlaybook.objects.get().pk}/remove/")
    assert not SavedPlaybook.objects.exists()


def test_a_skill_that_is_picked_narrows_its_node_and_can_be_taken_off(ann):
    words = {"description": "For risks.", "instructions": "Start with payments."}
    save_skill(name="信用核查", **words, tools=["search"], collections=[], actor=ann)
    client = signed_in(ann)
    url = begin(client, hold_plan="on").url
    task = finish(TaskGraph.objects.get())
    assert '<option value="信用核查">' in client.get(f"{url}plan/node/").text

    def pick(node, skill):
        values = {
            "title": node.title,
            "role": node.role,
            "queries": "\n".join(node.queries),
            "policy": "skip",
        }
        return client.post(f"{url}plan/node/?key={node.key}", values | {"skill": skill}).status_code

    first, second, *_ = plan_of(task).subtasks
    picks = [pick(first, "信用核查"), pick(second, "信用核查"), pick(second, ""), pick(second, "other")]
    assert [status == 302 for status in picks] == [True, True, True, False]
    assert client.get(f"{url}plan/").text.count("skill: 信用核查") == 1
    client.post(f"{url}plan/start/")
    assert [node.key for node in finish(task).nodes.exclude(skill="")] == [first.key]
    assert [task.claims.filter(node__key=node.key).exists() for node in (first, second)] == [False, True]


def test_a_refused_form_keeps_what_was_typed(ann):
    client = signed_in(ann)
    refused = begin(client, length="three pages", audience="the harbour master")
    assert (refused.status_code, "the harbour master" in refused.text) == (422, True)
    url = begin(client, hold_plan="on").url
    task = finish(TaskGraph.objects.get())

    for path, typed, cause in (
        ("request", {"request": "Make it sing"}, "With no model"),
        ("start", {"request": "Make it sing"}, "not sent yet"),
        ("node", {"title": "Make it sing", "role": "reasoner", "policy": "usual"}, "cannot search"),
        (
            "node",
            {"title": "Make it sing", "role": "executor", "policy": "ask", "revision": 7},
            "changed since",
        ),
    ):
        page = client.post(f"{url}plan/{path}/", typed).text
        assert ("Make it sing" in page, cause in page) == (True, True)
    assert finish(task).pending_plan.revision == 1


def test_the_conversation_shows_each_reader_only_what_they_may_see(ann, working):
    client, bob = signed_in(ann), add_member(tenant=working, email="bob@example.com", role="analyst")
    url = begin(client).url
    task = finish(TaskGraph.objects.get())
    share_task(task=task, audience="tenant", members=[], actor=ann)
    question = {"goal": "How much did the new cranes cost?", "nonce": "1"}

    assert client.post(f"{url}follow-up/", question).url == client.post(f"{url}follow-up/", question).url
    finish(task.follow_ups.get())

    assert question["goal"] in client.get(url).text
    assert question["goal"] not in signed_in(bob).get(url).text


def test_feedback_on_a_sentence_starts_a_revision(ann):
    client = signed_in(ann)
    url = begin(client).url
    task = finish(TaskGraph.objects.get())
    line = task.reports.get().sections.get(title="Steel").sentences.first()

    assert f'{line.pk}" selected' in client.get(f"{url}feedback/?sentence={line.pk}").text
    assert client.post(f"{url}feedback/", {"comment": " "}).status_code == 422
    client.post(f"{url}feedback/", {"sentence": line.pk, "rating": "unhelpful", "comment": HOSTILE})
    page = client.get(f"{url}feedback/").text
    assert ("Start a revision" in page, "SECRET" in page, HOSTILE in page) == (True, True, False)
    assert client.post(f"{url}revision/").url == url
    assert line.text not in report_text(finish(task))
