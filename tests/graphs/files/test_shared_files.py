"""Nodes that write to one path, through the engine."""

import pytest

from agfs import spaces
from agfs.history import View
from graphs.attempts import run_attempt
from graphs.changes import changing
from graphs.files.projects import create_project
from graphs.files.restoring import restore_task_file
from graphs.repair.invalidation import leave_out
from graphs.scheduler import claim_next
from tenants.members import add_member
from tests.support.model_server import research
from tests.support.projects import put
from tests.support.tasks import events, finish, node, remedies, start, statuses

TERMS = "shared/terms.md"
DONE = {"claims": []}


def call(tool, **arguments):
    return {"calls": [{"tool": tool, "arguments": arguments}]}


def answers(asked):
    return [item["answer"] for item in asked.material if "answer" in item]


def add_a_line(names):
    """Each Researcher writes its title without looking. Told that the file has content, it merges."""

    def play(asked):
        title, made = asked.brief["subtask"]["title"], [each["tool"] for each in asked.brief["calls_made"]]
        name, read = names[title], next((each for each in answers(asked) if "files" in each), None)
        if "write_file" not in made:
            return research(asked) | call("write_file", name=name, text=title, shared=True)
        if "not seen" in str(asked.brief["errors"]):
            return call("read_file", paths=asked.brief["files"])
        if read and made[-1] == "read_file":
            text, version = f"{read['files'][TERMS]}\n{title}", read["versions"][TERMS]
            return call("write_file", name=name, text=text, shared=True, replaces=version)
        return DONE

    return play


def side_by_side():
    task = start()
    run_attempt(claim_next())
    for lease in (claim_next(), claim_next()):
        run_attempt(lease)
    return task


def shared(task):
    return {
        f.path: spaces.read(f).decode() for f in spaces.files(task.space_id).filter(spaces.under("shared"))
    }


def test_parallel_writes_to_one_path_climb_the_ladder_and_end_merged(model):
    model.script["researcher"] = add_a_line({"Facts": "terms.md", "Risks": "terms.md"})
    task = side_by_side()
    assert [event["data"]["kind"] for event in events(task, "node_failure")] == ["file_conflict"]
    assert (remedies(task), shared(task)) == (["roll_back"], {TERMS: "Facts"})
    # Nothing of the losing attempt was committed.
    assert not spaces.files(task.space_id).filter(author="risks").exists()
    assert not node(task, "risks").claims.exists()

    assert finish(task).status == "completed"
    assert (statuses(task)["risks"], shared(task)) == ("completed", {TERMS: "Facts\nRisks"})


@pytest.mark.parametrize("paths", [("a", "a/b.md"), ("a/b.md", "a")])
def test_a_file_against_a_folder_is_a_conflict_too(model, paths):
    model.script["researcher"] = add_a_line(dict(zip(("Facts", "Risks"), paths, strict=True)))
    task = side_by_side()
    assert node(task, "risks").problem == "shared/a would be both a file and a folder."
    assert finish(task).status == "completed"
    assert "Choose another name" in model.asked("researcher")[-1].brief["errors"][0]
    assert shared(task) == {f"shared/{paths[0]}": "Facts"}


@pytest.mark.parametrize(
    ("order", "between"), [(("facts", "risks"), "Facts\nRisks"), (("risks", "facts"), "Facts")]
)
def test_rolling_back_one_node_keeps_its_siblings_files(model, order, between):
    model.script["researcher"] = add_a_line({"Facts": "terms.md", "Risks": "terms.md"})
    task = finish(side_by_side())
    for key, left in zip(order, ({TERMS: between}, {}), strict=True):
        with changing(task.pk) as change:
            leave_out(change, node(task, key), reason="", agent="someone")
        assert shared(task) == left
        folders = {file.path.split("/")[1] for file in spaces.files(task.space_id)}
        assert (key in folders, order[1] in folders) == (False, bool(left))


def test_a_restore_brings_a_shared_file_back_and_a_nodes_only_as_a_copy(model, working):
    model.script["researcher"] = add_a_line({"Facts": "terms.md", "Risks": "terms.md"})
    task, admin = finish(side_by_side()), add_member(tenant=working, email="admin@example.com", role="admin")
    view, claims = View(task.space_id), "nodes/facts/claims.json"
    with changing(task.pk) as change:
        leave_out(change, node(task, "facts"), reason="Wrong.", agent="someone")

    assert restore_task_file(task=task, version=view.history(TERMS).last(), actor=admin) == TERMS
    copy = restore_task_file(task=task, version=view.history(claims).last(), actor=admin)
    assert (shared(task), copy, view.version(claims)) == ({TERMS: "Facts"}, f"restored/{claims}", None)
    assert len(events(task, "file_restored")) == 2


def test_a_node_past_the_quota_fails_with_its_name(model, settings):
    settings.FLOWNEX_MAX_SPACE_MB = 1
    model.script["researcher"] = lambda asked: (
        research(asked) | call("write_file", name="big.txt", text="0" * 600_000)
        if len(asked.brief["calls_made"]) < 3
        else DONE
    )
    task = side_by_side()
    assert "quota of 1 MB" in node(task, "risks").problem


def test_a_researcher_reads_the_projects_files_in_any_encoding_and_its_own_are_kept(model, working):
    member = add_member(tenant=working, email="ann@example.com", role="analyst")
    project, terms = (
        create_project(name="港口", owner=member),
        "术语说明：标准箱是指二十英尺长的集装箱，吞吐量按标准箱计算。",
    )
    put(project, member, {"术语.txt": terms.encode("gbk")})

    def play(asked):
        if read := [each["files"]["project/术语.txt"] for each in answers(asked) if "files" in each]:
            return DONE if len(answers(asked)) > 1 else call("write_file", name="seen.md", text=read[0])
        return research(asked) | call("read_file", paths=asked.brief["files"])

    model.script["researcher"] = play
    assert finish(start(project=project)).status == "completed"
    kept = spaces.files(project.space_id).get(path__endswith="/unchecked/facts/seen.md")
    assert spaces.read(kept).decode() == terms
    assert "术语" not in str([asked.body for asked in model.asked("synthesizer")])
