from itertools import product

import pytest

from graphs.access import check_steers_task, viewers_of, visible_tasks, visible_versions
from graphs.changes import changing
from graphs.control import skip_node
from graphs.inbox.help import ask_for_help, open_requests
from graphs.models import TaskGraph
from graphs.removal.purging import archive_document
from graphs.sharing import share_collection, share_task
from graphs.tasks import create_task
from knowledge.access import NotAllowed, open_collections, who_may_open
from knowledge.documents import create_collection
from knowledge.models import Collection
from tenants.models import Member
from tenants.refusal import Refusal
from tests.graphs.reports.stored import store_claim, store_node, store_source, store_task
from tests.support.library import upload
from tests.support.shelves import join
from tests.support.tasks import GOAL, events

ROLES = {"ana": "analyst", "bo": "analyst", "rita": "reviewer", "adam": "admin"}


@pytest.fixture
def cast(scoped):
    return {name: join(scoped, name, role) for name, role in ROLES.items()}


def collection_of(owner, audience="private", members=()):
    collection = create_collection(name="Files", owner=owner)
    upload("notes.md", "The harbour is closed.", collection)
    share_collection(collection=collection, audience=audience, members=members, actor=owner)
    return collection


def task_of(member, *collections, **options):
    return create_task(
        creator=member and member.user,
        goal=GOAL,
        sources=[upload("own.md", "An upload.")],
        collections=collections,
        **options,
    )


def seen_by(task):
    """Pages ask from the member's side and sockets from the task's, so both are asked."""
    members = Member.objects.select_related("user")
    seeing = {member for member in members if visible_tasks(member).filter(pk=task.pk).exists()}
    assert set(viewers_of(task.pk)) == seeing
    return {member.user.email.partition("@")[0] for member in seeing}


def wait_for_help(task, node=None):
    with changing(task.pk) as change:
        ask_for_help(change, kind="timeout", problem="Stuck.", node=node)


def test_a_task_is_seen_by_those_it_is_shared_with_who_may_open_its_collections(cast):
    ana, bo, rita = cast["ana"], cast["bo"], cast["rita"]
    reach = {"private": {"ana"}, "chosen": {"ana", "bo", "rita"}, "tenant": set(ROLES)}
    shelves = {"private": {"ana"}, "chosen": {"ana", "bo"}, "tenant": set(ROLES)}
    everyones = collection_of(bo, "tenant")
    for shared, shelved in product(reach, shelves):
        collection = collection_of(ana, shelved, [bo])
        upload("more.md", "More.", collection)
        task = task_of(ana, everyones, collection)
        assert seen_by(task) == {"ana"}
        share_task(task=task, audience=shared, members=[bo, rita], actor=ana)
        assert seen_by(task) == reach[shared] & shelves[shelved]


def test_a_private_collection_is_closed_to_admins_until_its_owner_leaves(cast):
    collections = Collection.objects.filter(pk=collection_of(cast["ana"]).pk)

    def openers():
        members = {member for member in Member.objects.all() if open_collections(member).exists()}
        assert set(who_may_open(Member.objects.all(), collections)) == members
        return members

    assert openers() == {cast["ana"]}
    cast["ana"].delete()
    assert openers() == {cast["adam"]}


def test_a_task_reads_nothing_that_its_creator_may_not_open(cast):
    collection = collection_of(cast["ana"])
    version = collection.documents.get().versions.get()
    for grounds in ({"collections": [collection]}, {"sources": [version]}, {"policies": [version]}):
        with pytest.raises(Refusal, match="its creator may open"):
            create_task(creator=cast["bo"].user, goal=GOAL, **grounds)


def test_being_shut_out_of_a_collection_hides_and_cancels_ones_own_task(cast):
    collection = collection_of(cast["ana"], "tenant")
    theirs, owners = task_of(cast["bo"], collection), task_of(cast["ana"], collection)
    share_collection(collection=collection, audience="private", members=[], actor=cast["adam"])
    assert seen_by(theirs) == set()
    assert [TaskGraph.objects.get(pk=task.pk).status for task in (theirs, owners)] == ["cancelled", "pending"]


def test_a_task_gets_the_newest_version_of_each_document_in_use_and_equal_files_once(cast):
    collection = collection_of(cast["ana"])
    newest = upload("notes.md", "The harbour is open.", collection)
    upload("same notes.md", "The harbour is open.", collection)
    archive_document(document=upload("old.md", "Old.", collection).document, actor=cast["ana"])
    task = create_task(creator=cast["ana"].user, goal=GOAL, collections=[collection])
    assert [source.version for source in task.sources.all()] == [newest]


def test_reviewers_see_a_task_and_its_uploads_while_it_waits_and_whoever_answers_keeps_it(cast):
    task = store_task(status="dispatched")
    version, node = store_source(task, "own.md"), store_node(task, "costs", status="failed")
    assert not visible_versions(cast["rita"]).exists()
    wait_for_help(task, node)
    assert seen_by(task) == {"ana", "rita", "adam"}
    assert list(visible_versions(cast["rita"])) == [version]
    skip_node(node=node, actor=cast["rita"].user)
    assert seen_by(task) == {"ana", "rita"}


@pytest.mark.parametrize(("review", "seen"), [("none", {"ana"}), ("each", {"ana", "rita", "adam"})])
def test_an_unjudged_claim_opens_a_task_to_reviewers_only_if_it_asks_for_review(cast, review, seen):
    task = store_task(review=review)
    store_claim(store_node(task, "costs"), "Perhaps.", store_source(task, "a.md"), verdict="pending")
    assert seen_by(task) == seen


def test_a_request_that_no_reviewer_could_open_goes_to_the_admins(cast):
    collection = collection_of(cast["adam"], "chosen", [cast["ana"]])
    closed, open_ = task_of(cast["ana"], collection), task_of(cast["ana"])
    cast["ana"].delete()
    for task in (closed, open_):
        wait_for_help(task)
    assert [len(events(task, "admin_alerted")) for task in (closed, open_)] == [1, 0]
    assert [request.task for request in open_requests(cast["rita"])] == [open_]
    assert seen_by(closed) == {"adam"}


def test_a_task_with_no_creator_is_seen_by_reviewers_and_admins(cast):
    assert seen_by(task_of(None)) == {"rita", "adam"}


def test_a_task_that_no_reviewer_could_open_is_refused(cast):
    with pytest.raises(Refusal, match="No reviewer could open"):
        task_of(cast["ana"], collection_of(cast["ana"], "chosen", [cast["bo"]]), review="final")
    collection = collection_of(cast["ana"], "chosen", [cast["rita"]])
    assert task_of(cast["ana"], collection, review="final").review == "final"


def test_only_the_owner_or_an_admin_shares(cast):
    task, collection = task_of(cast["ana"]), collection_of(cast["ana"], "tenant")
    with pytest.raises(NotAllowed):
        share_task(task=task, audience="tenant", members=[], actor=cast["rita"])
    with pytest.raises(NotAllowed):
        share_collection(collection=collection, audience="private", members=[], actor=cast["rita"])


def test_a_member_who_was_loaded_before_leaving_sees_nothing(cast):
    task_of(cast["ana"])
    assert visible_tasks(cast["ana"]).exists()
    Member.objects.filter(pk=cast["ana"].pk).delete()
    assert not visible_tasks(cast["ana"]).exists()


def test_only_its_creator_or_a_reviewer_makes_a_task_go_on_and_only_with_the_creators_access(cast):
    shelf = collection_of(cast["adam"], "tenant")
    task = task_of(cast["ana"], shelf)
    for name in ("ana", "rita", "adam"):
        check_steers_task(cast[name], task)
    with pytest.raises(NotAllowed, match="Only the task’s creator"):
        check_steers_task(cast["bo"], task)
    share_collection(collection=shelf, audience="private", members=(), actor=cast["adam"])
    with pytest.raises(NotAllowed, match="may no longer open"):
        check_steers_task(cast["adam"], task)


def test_removing_a_collection_does_not_open_its_tasks(cast):
    shelf = collection_of(cast["ana"])
    task = task_of(cast["ana"], shelf)
    share_task(task=task, audience="tenant", members=(), actor=cast["ana"])
    Collection.objects.filter(pk=shelf.pk).update(in_library=False)
    assert [task in visible_tasks(cast[name]) for name in ("ana", "bo")] == [True, False]
    assert list(viewers_of(task.pk)) == [cast["ana"]]
