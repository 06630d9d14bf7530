"""`finish` compares the replayed state with the stored one, for every task that a test runs."""

from datetime import UTC, datetime, timedelta

import pytest

from agfs import spaces
from flownex.web.task.timeline_tab import Axis
from graphs.control import retry_node
from graphs.history.given import given_to
from graphs.history.replay import state_at
from graphs.history.timeline import Span, timeline
from graphs.models import Claim
from tests.flownex.web.visiting import signed_in
from tests.support.reviewing import reject
from tests.support.tasks import check_replay, events, finish, node, start


def test_the_state_before_a_rejection_comes_back_with_no_model_call(model, rita):
    task = finish(start())
    wrong, inferred = Claim.objects.get(ref="facts.1"), Claim.objects.get(ref="meaning.1")
    before, file = task.event_count, spaces.files(task.space_id).get(path="nodes/facts/claims.json")
    reject(rita, wrong)
    task, calls = finish(task), len(model.requests)

    then, now = state_at(task, before), state_at(task, task.event_count)
    assert (then.claims[str(wrong.pk)], then.claims[str(inferred.pk)], then.report) == (
        "verified",
        "verified",
        1,
    )
    assert (now.claims[str(wrong.pk)], str(inferred.pk) in now.claims, now.report) == ("rejected", False, 2)
    assert spaces.files(task.space_id, revision=then.revision).get(path=file.path) == file
    first_start = state_at(task, events(task, "worker_start")[0]["seq"])
    assert ([each.status for each in first_start.nodes.values()], first_start.claims) == (["running"], {})

    browser = signed_in(rita)
    for seq in range(1, task.event_count + 2, 9):
        assert browser.get(f"/t/acme/tasks/{task.pk}/?tab=replay&event={seq}").status_code == 200
    assert inferred.text in browser.get(f"/t/acme/tasks/{task.pk}/?tab=replay&event={before}").text
    assert len(model.requests) == calls


def test_a_change_that_bypassed_the_log_is_noticed(model):
    task = finish(start())
    Claim.objects.filter(ref="facts.1").update(verdict="weak")
    with pytest.raises(AssertionError):
        check_replay(task)


def test_the_timeline_splits_the_time_and_follows_the_input_that_came_last(model, rita):
    task = finish(start())
    retry_node(node=node(task, "facts"), actor=None)
    lanes = {lane.node.key: lane for lane in timeline(finish(task))}
    assert [key for key, lane in lanes.items() if lane.critical] == [
        *("plan", "facts", "meaning", "review", "report", "final-check")
    ]
    facts = lanes["facts"]
    assert all(facts.seconds(kind) > 0 for kind in ("waiting", "model", "tool", "work"))
    assert (facts.seconds("review"), sum(span.kind == "work" for span in facts.spans)) == (0, 2)
    assert "The critical path" in signed_in(rita).get(f"/t/acme/tasks/{task.pk}/?tab=timeline").text


def test_a_wait_for_a_person_is_review_time(model, rita):
    lanes = timeline(finish(start(review="each")))
    assert {lane.node.key for lane in lanes if lane.seconds("review")} == {"facts", "risks"}


def test_a_long_lull_is_drawn_short():
    def at(seconds):
        return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)

    spans = [
        Span("work", at(0), at(10)),
        Span("review", at(10), at(86_400)),
        Span("work", at(86_400), at(86_410)),
    ]
    axis = Axis(spans)
    assert [round(axis.place(at(n))) for n in (0, 10, 86_400, 86_410)] == [0, 43, 57, 100]


def test_each_attempt_shows_the_claims_and_passages_that_it_had(model, rita):
    task = finish(start())
    wrong = Claim.objects.get(ref="facts.1")
    reject(rita, wrong)
    first, second = map(given_to, node(finish(task), "meaning").attempts.all())
    assert [wrong.ref in {claim.ref for claim in given.claims} for given in (first, second)] == [True, False]
    [search] = node(task, "facts").attempts.all()
    shown = {passage.id for call in given_to(search).calls for passage in call.passages}
    assert f"p{wrong.citations.get().passage_id}" in shown
    page, passage = f"/t/acme/tasks/{task.pk}/attempts/{search.pk}/", wrong.citations.get().passage
    link = f'{passage.version.document_id}/?version=1&amp;page=1#p{passage.position}">notes.md'
    assert link in signed_in(rita).get(page).text
