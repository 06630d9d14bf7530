"""A plan that waits for a person: holding, editing, words, questions, playbooks, and gaps in mid-task."""

from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agents.models import Profile
from graphs.control import cancel_task, resume_task
from graphs.dag import dag_problems
from graphs.models import PendingPlan, SavedPlaybook
from graphs.plans import actions
from graphs.plans.edits import Edit
from graphs.plans.saved import remove_playbook, save_playbook
from graphs.plans.shape import plan_of
from graphs.scheduler import queue
from graphs.tasks import create_task
from graphs.workers.sweeper import sweep
from knowledge.access import NotAllowed
from tenants.members import add_member
from tenants.refusal import Refusal
from tests.support import model_server
from tests.support.tasks import NOTES, events, finish, node, report_text, start, statuses, upload

REPORT = "Write a briefing on the harbour project, covering cranes, steel and weather."
STAFF = "The harbour employs 340 dock workers, and their union signed a wage deal in March 2025."
FILES = {"notes.md": NOTES, "staff.md": f"# People\n\n{STAFF}\n"}
CHINESE = "撰写一份港口项目简报，包括起重机、钢材和天气。"


def held(goal=REPORT, files=FILES, **options):
    return finish(start(goal, files, hold_plan=True, **options))


def edit(task, *edits, **options):
    return actions.edit_plan(task=task, edits=[Edit(**one) for one in edits], actor=None, **options)


def run(task):
    return finish(actions.start_plan(task=task, actor=None))


def sections(task):
    return [section.title for section in task.reports.latest("version").sections.all()]


def key_of(task, title):
    return next(one.key for one in plan_of(task).subtasks if one.title == title)


def basis(task):
    section = task.reports.latest("version").sections.filter(kind="basis").first()
    return [(line.flag, line.text) for line in section.sentences.all()] if section else []


def test_a_held_plan_occupies_no_worker_and_outlasts_a_cancel(working):
    task = held()

    assert (task.status, task.pause_reason, statuses(task)) == ("paused", "plan", {"plan": "completed"})
    assert (queue(), sweep(), node(task, "plan").lease_until) == ([], 0, None)
    with pytest.raises(Refusal, match="start it"):
        resume_task(task=task, actor=None)
    cancel_task(task=task, actor=None)
    assert resume_task(task=task, actor=None).pause_reason == "plan"
    assert run(task).status == "completed"
    assert not PendingPlan.objects.exists()
    with pytest.raises(actions.NotHeld, match="has started"):
        actions.start_plan(task=task, actor=None)


def test_edits_shape_the_graph_and_the_report(working):
    task = held()
    Profile.objects.create(
        name="careful",
        role="researcher",
        max_steps=30,
        tools=["list_sources", "search", "read_document", "read_file"],
        priority=-1,
    )
    steel, policy = key_of(task, "Steel"), {"timeout": ["ask"]}
    edit(
        task,
        {"op": "remove", "key": key_of(task, "Weather")},
        {"op": "change", "key": key_of(task, "Cranes"), "title": "Old cranes", "section": "Cranes"},
        {"op": "add", "title": "Dock workers", "position": 0, "profile": "careful", "critical": True},
    )
    workers = key_of(task, "Dock workers")
    edit(task, {"op": "change", "key": steel, "depends_on": [workers], "failure_policy": policy})
    task = run(task)

    assert sections(task)[0] == "Dock workers"
    assert {"Old cranes", "Weather", "Cranes"} & set(sections(task)) == {"Old cranes"}
    assert STAFF in [line.text for line in task.reports.get().sections.first().sentences.all()]
    assert (node(task, workers).critical, node(task, workers).attempts.get().profile) == (True, "careful")
    assert [edge.source.key for edge in node(task, steel).incoming.all()] == [workers]
    assert node(task, steel).failure_policy == policy


def test_a_reworded_node_looks_for_what_it_now_says(working):
    task = held()
    key = key_of(task, "Weather")
    edit(task, {"op": "change", "key": key, "title": "Union wage deal"})

    assert [claim.text for claim in node(run(task), key).claims.all()] == [STAFF]


def test_a_plan_that_could_not_run_is_refused_and_stays_as_it_was(working, settings):
    task = held()
    before, cranes, steel = plan_of(task), key_of(task, "Cranes"), key_of(task, "Steel")
    circle = [{"op": "change", "key": a, "depends_on": [b]} for a, b in ((cranes, steel), (steel, cranes))]
    settings.FLOWNEX_MAX_NODES = len(before.subtasks) + 5
    for edits, cause in (
        (circle, "wait for each other: “Cranes”, “Steel”"),
        ([{"op": "change", "key": cranes, "depends_on": ["report"]}], "no node “report”"),
        ([{"op": "change", "key": cranes, "role": "reasoner"}], "cannot search"),
        ([{"op": "change", "key": cranes, "profile": "executor"}], "no profile “executor”"),
        ([{"op": "change", "key": cranes, "title": " "}], "needs a title"),
        ([{"op": "remove", "key": one.key} for one in before.subtasks], "at least one node"),
        ([{"op": "add", "title": "More"}] * 2, "FLOWNEX_MAX_NODES"),
    ):
        with pytest.raises(Refusal, match=cause):
            edit(task, *edits)
    assert plan_of(task) == before


def test_of_two_people_changing_one_revision_the_second_is_told(working):
    task = held()
    edit(task, {"op": "add", "title": "Mine"}, revision=1)

    with pytest.raises(actions.NotHeld, match="changed since"):
        edit(task, {"op": "add", "title": "Theirs"}, revision=1)
    with pytest.raises(actions.NotHeld, match="changed since"):
        actions.start_plan(task=task, actor=None, revision=1)


def test_a_templates_sections_stay(working):
    (template,) = upload({"template.md": "# Cranes\n\nThe cranes.\n\n# Steel\n\nThe steel.\n"})
    task = held(template=template)

    plan = edit(task, {"op": "add", "title": "Workers", "position": 0})
    assert [heading.title for heading in plan.outline] == ["Cranes", "Steel"]
    with pytest.raises(Refusal, match="“Cranes” would have no node"):
        edit(task, {"op": "remove", "key": key_of(task, "Cranes")})


def test_no_run_of_edits_breaks_the_plan(working):
    task = held()
    first = PendingPlan.objects.get().content
    places = st.integers(0, 7)

    @settings(max_examples=20, suppress_health_check=list(HealthCheck))
    @given(
        st.lists(st.tuples(st.sampled_from(["add", "change", "move", "remove"]), places, places), max_size=8)
    )
    def check(steps):
        PendingPlan.objects.update(content=first)
        for op, one, other in steps:
            keys = [each.key for each in plan_of(task).subtasks] * 8
            values = {"title": f"Part {one}", "depends_on": [keys[other]], "position": other}
            try:
                plan = edit(task, {"op": op, "key": keys[one], **values})
            except Refusal:
                continue
            depends_on = {each.key: each.depends_on for each in plan.subtasks}
            assert len(depends_on) == len(plan.subtasks)
            assert dag_problems(depends_on, most_nodes=99) == []
            assert {key for heading in plan.outline for key in heading.subtasks} == set(depends_on)

    check()


@pytest.mark.parametrize(
    ("goal", "words", "outline"),
    [
        (
            REPORT,
            "Please add a section on dock workers, and remove the weather section.",
            "Cranes Steel Dock workers",
        ),
        (REPORT, "move steel before cranes; rename “Weather” to Storms", "Steel Cranes Storms"),
        (REPORT, "Could you drop Steel?\nPut weather first", "Weather Cranes"),
        (REPORT, "Add health and safety", "Cranes Steel Weather Health and safety"),
        (CHINESE, "请增加关于码头工人的一节，并删除天气。", "起重机 钢材 码头工人"),
        (CHINESE, "把钢材放到最前面；把天气改为风暴", "钢材 起重机 风暴"),
    ],
)
def test_with_no_model_set_forms_of_words_change_the_plan(working, goal, words, outline):
    task = held(goal)
    usual = {"Main points", "Decisions and next steps", "主要内容", "决定与后续安排"}

    assert actions.request_change(task=task, request=words, actor=None).not_done == []
    assert " ".join(h.title for h in plan_of(task).outline if h.title not in usual) == outline


def test_with_no_model_it_says_what_it_cannot_do(working):
    task = held()

    heard = actions.request_change(
        task=task, request="Remove steel. Be more sceptical. Drop pirates.", actor=None
    )
    assert heard.done == ["Remove steel"]
    assert [part.split(",")[0] for part in heard.not_done] == [
        "“Be more sceptical”: With no model",
        "“Drop pirates”: No node or section is called that.",
    ]
    with pytest.raises(Refusal, match="Nothing was changed"):
        actions.request_change(task=task, request="Make it sing", actor=None)


def test_a_model_changes_the_plan_and_what_a_person_set_stays(model):
    task = held()
    edit(task, {"op": "change", "key": "risks", "needs_review": True, "title": "Dangers"})

    def replan(asked):
        plan = asked.brief["plan"]
        plan["subtasks"].append(
            {"key": "staff", "role": "researcher", "title": asked.brief["request"], "intent": ""}
        )
        return plan

    model.script["planner"] = replan
    actions.request_change(task=task, request="Look at staff", actor=None)
    with pytest.raises(actions.NotHeld):
        actions.start_plan(task=task, actor=None)
    task = finish(task)

    plan = plan_of(task)
    assert (task.pause_reason, plan.node("staff").title) == ("plan", "Look at staff")
    assert (plan.node("risks").title, plan.node("risks").needs_review) == ("Dangers", True)
    with pytest.raises(Refusal, match="reviewer"):
        actions.start_plan(task=task, actor=None)


def test_a_models_questions_are_answered_or_become_assumptions(model):
    questions = [{"text": f"Question {n}?", "assumption": f"Assumption {n}."} for n in range(5)]
    model.script["planner"] = lambda asked: (
        model_server.plan(asked) | {"questions": questions[: 5 if "plan" not in asked.brief else 3]}
    )
    task = held()
    assert len(plan_of(task).questions) == 3

    actions.answer_questions(task=task, answers=["", "Only 2025"], actor=None)
    task = run(finish(task))

    for role in ("planner", "researcher", "synthesizer"):
        assert model.asked(role)[-1].brief["analysts_answers"] == {"Question 1?": "Only 2025"}
    assert basis(task) == [
        ("asked", "Question 1? Only 2025"),
        ("assumed", "Assumption 0."),
        ("assumed", "Assumption 2."),
    ]


def test_with_no_model_answers_set_the_date_and_add_topics(working):
    goal = "Write a briefing on the harbour project so far."
    assert [flag for flag, _text in basis(finish(start(goal, FILES)))] == ["assumed"]
    task = held(goal)

    with pytest.raises(Refusal, match="one day"):
        actions.answer_questions(task=task, answers=["soon", "dock workers"], actor=None)
    actions.answer_questions(task=task, answers=["30 June 2025", "Yes: dock workers, and tides"], actor=None)
    task = run(task)

    assert task.brief["as_of"] == date(2025, 6, 30).isoformat()
    assert sections(task)[-3:] == ["Dock workers", "Tides", "Basis of this report"]
    assert {flag for flag, _text in basis(task)} == {"asked"}


@pytest.mark.parametrize("engine", ["working", "model"])
def test_a_saved_playbook_runs_again_on_other_documents(working, request, engine):
    if engine == "model":
        request.getfixturevalue("model").script["planner"] = lambda asked: asked.brief.get("plan")
    ann, bob = (add_member(tenant=working, email=f"{name}@example.com", role="analyst") for name in "ab")
    task = finish(create_task(creator=ann.user, goal=REPORT, sources=upload(FILES), hold_plan=True))
    edit(task, {"op": "add", "title": "Dock workers", "failure_policy": {"timeout": ["ask"]}})
    task = run(task)
    playbook = save_playbook(task=task, name=" Harbour  review", actor=ann)
    for name in ("HARBOUR review", "general"):
        with pytest.raises(Refusal, match="already"):
            save_playbook(task=task, name=name, actor=ann)

    other = start(
        "Review Hull.", {"hull.md": "Hull hired 90 dock workers in May 2025."}, playbook="harbour review"
    )
    with pytest.raises(NotAllowed):
        remove_playbook(playbook=playbook, actor=bob)
    remove_playbook(playbook=playbook, actor=ann)
    other = finish(other)

    assert (other.playbook, sections(other), SavedPlaybook.objects.count()) == (
        "Harbour review",
        sections(task),
        0,
    )
    assert other.nodes.get(title="Dock workers").failure_policy == {"timeout": ["ask"]}
    assert "90 dock workers" in report_text(other)


def in_dependency_order(task):
    return all(edge.source.position < edge.target.position for edge in task.edges.all())


def test_the_planner_fills_a_gap_once_and_within_the_limit(model, settings):
    settings.FLOWNEX_MAX_ADDED_NODES = 2
    wanted = {"role": "researcher", "title": "Staff", "queries": ["dock workers union"], "section": "People"}
    model.script["reviewer"] = lambda asked: {"gaps": ["Nobody looked at the staff."]}
    model.script["planner"] = lambda asked: {"additions": [wanted] * 5} if "gaps" in asked.brief else None
    task = finish(start(files=FILES))

    children = list(node(task, "plan+gaps").children.all())
    assert (task.status, [child.key for child in children]) == ("completed", ["added+1", "added+2"])
    assert model.asked("planner")[-1].brief["gaps"] == ["Nobody looked at the staff."]
    assert "added+1.1" in [item.get("claim") for item in model.asked("reviewer")[-1].material]
    assert (len(model.asked("planner")), sections(task)[-1], len(events(task, "plan_extended"))) == (
        2,
        "People",
        1,
    )
    assert in_dependency_order(task)


@pytest.mark.parametrize(("limit", "added"), [(4, ["Headcount: figures"]), (0, [])])
def test_with_no_model_a_silent_section_is_put_to_a_table(working, settings, limit, added):
    settings.FLOWNEX_MAX_ADDED_NODES = limit
    files = {"notes.md": NOTES, "people.csv": "Year,Headcount\n2024,310\n2025,340\n"}
    task = held("What is the main risk?", files)
    edit(task, {"op": "add", "title": "Headcount"})
    task = run(task)

    assert [one.title for one in task.nodes.filter(key__startswith="added")] == added
    assert ("340" in report_text(task)) == bool(added)
    assert in_dependency_order(task)
