import pytest

from agfs import spaces
from agfs.blobs import open_blob, stored_digests
from audit import log
from graphs.access import visible_tasks
from graphs.conversations import follow_up
from graphs.files import projects
from graphs.files.keeping import keep_again
from graphs.models import ProjectTask
from graphs.removal.purging import purge_document
from graphs.sharing import share_collection, share_task
from graphs.tasks import create_task
from knowledge.access import NotAllowed
from knowledge.documents import create_collection
from knowledge.models import Audience
from tenants.members import add_member
from tenants.refusal import Refusal
from tests.support import library
from tests.support.projects import put, seen_by
from tests.support.tasks import NOTES, events, finish, upload

GOAL = "Summarise the harbour project."
OTHER = {"other.md": "# Harbour project\n\nThe harbour project has a risk of winter storms."}


@pytest.fixture
def ann(working):
    return add_member(tenant=working, email="ann@example.com", role="analyst")


@pytest.fixture
def bob(working):
    return add_member(tenant=working, email="bob@example.com", role="analyst")


@pytest.fixture
def project(ann, bob):
    project = projects.create_project(name="港口", owner=ann)
    share_collection(collection=project.collection, audience=Audience.TENANT, members=[], actor=ann)
    return project


def start_in(project, member, files=None, **options):
    sources = upload(files or {"notes.md": NOTES}) if "collections" not in options else []
    return create_task(creator=member.user, goal=GOAL, sources=sources, project=project, **options)


def given_to(task):
    copies = spaces.files(task.space_id).filter(spaces.under("project"))
    return {file.path: spaces.read(file).decode() for file in copies}


def names(files):
    return sorted(path.rpartition("/")[2] for path in files)


def test_a_tasks_results_are_kept_and_the_next_task_starts_with_them(project, ann, bob):
    put(project, bob, {"notes/术语.md": "TEU: a container."})
    first = finish(start_in(project, ann))
    kept = seen_by(project, bob)
    assert names(kept) == ["claims.json", "report.md", "术语.md"]
    assert "late delivery of steel" in next(text for path, text in kept.items() if path.endswith("report.md"))
    assert len(events(first, "results_kept")) == 1

    assert follow_up(task=first, goal="And the steel?", member=ann).in_project.project == project

    second = start_in(project, bob, OTHER)
    put(project, bob, {"notes/术语.md": "Changed afterwards."})
    assert given_to(second) == {f"project/{path}": text for path, text in kept.items()}


def test_results_of_a_private_collection_reach_nobody_who_may_not_open_it(project, ann, bob):
    shelf = create_collection(name="Private", owner=ann)
    library.upload("notes.md", NOTES, shelf)
    finish(start_in(project, ann, collections=[shelf]))
    [path] = [path for path in seen_by(project, ann) if path.endswith("report.md")]

    view = projects.view_for(project, bob)
    assert (seen_by(project, bob), list(view.history(path)), view.changes(0)) == ({}, [], [])
    # Ann may open them, but this task could be shared with someone who may not.
    assert given_to(start_in(project, ann, OTHER)) == given_to(start_in(project, bob, OTHER)) == {}
    assert names(given_to(start_in(project, ann, collections=[shelf]))) == ["claims.json", "report.md"]

    share_collection(collection=shelf, audience=Audience.TENANT, members=[], actor=ann)
    assert path in seen_by(project, bob)


def test_a_private_project_bars_its_tasks_even_once_it_is_deleted(ann, bob):
    project = projects.create_project(name="Private", owner=ann)
    put(project, ann, {"terms.md": "Private."})
    with pytest.raises(Refusal, match="creator may open"):
        start_in(project, bob)
    task = start_in(project, ann)
    share_task(task=task, audience=Audience.TENANT, members=[], actor=ann)
    assert not visible_tasks(bob).exists()
    projects.delete_project(project=project, actor=ann)
    assert (list(visible_tasks(ann)), list(visible_tasks(bob))) == ([task], [])
    assert finish(task).status == "completed"
    assert not any(
        "Private" in str(event.content) for event in log.read(tenant_id=ann.tenant_id, task_id=None)
    )


def test_a_purge_reaches_the_project_and_the_tasks_that_were_given_the_results(project, ann):
    first = finish(start_in(project, ann))
    later = finish(start_in(project, ann, OTHER))
    assert "steel" in str(given_to(later))
    purge_document(document=first.sources.get().version.document, actor=ann)

    assert given_to(later) == {}
    assert "winter storms" in str(seen_by(project, ann))
    for digest in stored_digests():
        with open_blob(digest) as blob:
            assert b"late delivery of steel" not in blob.read()


@pytest.mark.parametrize("path", ["results/x/report.md", "Results /x", "results", "../x", "a/./b", "x" * 401])
def test_nobody_writes_among_the_results_or_outside_the_space(project, ann, path):
    with pytest.raises(Refusal, match=r"Only FlowNex writes|not a plain path"):
        put(project, ann, {"fine.md": "Fine.", path: "Forged."})
    assert seen_by(project, ann) == {}


def test_an_upload_over_a_colleagues_unseen_change_is_refused(project, ann, bob):
    seen = put(project, ann, {"terms.md": "One."})
    put(project, bob, {"terms.md": "Two."}, seen=seen)
    with pytest.raises(spaces.FileConflict, match="changed by bob"):
        put(project, ann, {"terms.md": "Three."}, seen=seen)
    assert seen_by(project, ann) == {"terms.md": "Two."}


def test_a_full_project_fails_no_task_and_takes_its_results_once_there_is_room(project, ann, bob, settings):
    settings.FLOWNEX_MAX_PROJECTS_MB = 1
    put(project, bob, {"big.bin": b"0" * 999_990})
    with pytest.raises(spaces.OverQuota, match="1 MB together"):
        put(projects.create_project(name="Another", owner=bob), bob, {"more.md": "More than ten bytes."})
    task = finish(start_in(project, ann))
    assert (task.status, len(events(task, "results_not_kept"))) == ("completed", 1)

    with pytest.raises(NotAllowed):
        projects.erase_file(project=project, path="big.bin", actor=bob)
    projects.erase_file(project=project, path="big.bin", actor=ann)
    keep_again(task=task, actor=ann)
    assert (names(seen_by(project, ann)), ProjectTask.objects.get().problem) == (
        ["claims.json", "report.md"],
        "",
    )
