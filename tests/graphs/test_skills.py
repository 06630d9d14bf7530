import pytest

from agents.skills.library import retire_skill, save_skill
from graphs.control import retry_node
from graphs.sharing import share_collection
from graphs.tasks import create_task
from knowledge.documents import create_collection
from knowledge.models import Audience
from tenants.members import add_member
from tests.support import library
from tests.support.model_server import plan, research
from tests.support.tasks import GOAL, NOTES, events, finish, node, upload

SHELVED = "# Harbour project\n\nThe harbour project has a risk of late payment by its customer."


@pytest.fixture
def admin(working):
    return add_member(tenant=working, email="admin@example.com", role="admin")


@pytest.fixture
def shelf(admin):
    return library.upload(
        "shelved.md", SHELVED, create_collection(name="Credit", owner=admin)
    ).document.collection


def save(admin, **limits):
    words = {"name": "credit-check", "description": "For risks.", "instructions": "Start with payments."}
    return save_skill(**words | {"tools": None, "collections": None} | limits, actor=admin, replace=True)


def start(admin, shelf, goal=GOAL):
    return create_task(
        creator=admin.user, goal=goal, sources=upload({"notes.md": NOTES}), collections=[shelf]
    )


def cited_by(task, **which):
    return set(
        task.claims.filter(current=True, **which).values_list("citations__version__document__name", flat=True)
    )


def assigning(name):
    def play(asked):
        made = plan(asked)
        made["subtasks"][1]["skill"] = "credit-check" if "feedback" in asked.brief else name
        return made

    return play


def test_the_planner_assigns_a_skill_which_instructs_and_narrows_its_node_alone(model, admin, shelf):
    skill = save(admin, tools=["search", "sql"], collections=[str(shelf.pk)])
    model.script["planner"] = assigning("made-up")
    note = {"calls": [{"tool": "write_file", "arguments": {"name": "a.md", "text": "A"}}]}
    model.script["researcher"] = lambda asked: (
        research(asked) | ({} if asked.brief["your_claims_so_far"] else note)
    )
    task = finish(start(admin, shelf))

    first, second = model.asked("planner")
    assert first.brief["skills"] == [
        {"name": "credit-check", "description": "For risks.", "tools": ["search", "sql"]}
    ]
    assert "no skill 'made-up'" in second.brief["feedback"][0]
    briefs = {asked.brief["subtask"]["title"]: asked.brief for asked in model.asked("researcher")}
    assert (briefs["Risks"]["skill"]["instructions"], briefs["Facts"].get("skill")) == (
        "Start with payments.",
        None,
    )
    assert [tool["tool"] for tool in briefs["Risks"]["tools"]] == ["search"]  # no Researcher gains sql
    assert [event["node"] for event in events(task, "tool_denied")] == [str(node(task, "risks").pk)]
    assert (cited_by(task, node__key="risks"), cited_by(task, node__key="facts")) == (
        {"shelved.md"},
        {"shelved.md", "notes.md"},
    )

    retire_skill(skill=skill, actor=admin)
    retry_node(node=node(task, "risks"), actor=None)
    assert cited_by(finish(task), node__key="risks") == {"shelved.md"}


def test_with_no_model_a_goal_asks_for_a_skill_by_name(admin, shelf):
    save(admin, collections=[str(shelf.pk)])
    assert cited_by(finish(start(admin, shelf, "Summarise the harbour project."))) == {
        "shelved.md",
        "notes.md",
    }
    task = finish(start(admin, shelf, "Summarise the harbour project, with the Credit check."))
    assert cited_by(task) == {"shelved.md"}


def test_an_admin_who_cannot_open_a_chosen_collection_does_not_drop_it(admin, shelf, working):
    save(admin, collections=[str(shelf.pk)])
    other = add_member(tenant=working, email="other@example.com", role="admin")
    assert save(other, collections=["uploads"]).collections == [str(shelf.pk), "uploads"]
    share_collection(collection=shelf, audience=Audience.TENANT, members=[], actor=admin)
    assert save(other, collections=["uploads"]).collections == ["uploads"]
