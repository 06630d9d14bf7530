from graphs.history.provenance import provenance_of
from graphs.history.trail import trail_of
from graphs.models import Claim, Feedback, Sentence
from tests.flownex.web.visiting import signed_in
from tests.support.reviewing import approve, reject
from tests.support.tasks import COSTS, NOTES, finish, start


def test_each_version_lists_what_it_was_made_from_and_who_had_a_word_on_it(model, rita):
    model.script["reviewer"] = lambda asked: {"conflicts": [], "conclusions": ["Nothing contradicts it."]}
    task = finish(start(files={"notes.md": NOTES, "unused.md": "Zebras graze."}))
    Feedback.objects.create(report=task.reports.get(), author=rita.user, comment="Too long.")
    approve(rita, Claim.objects.get(ref="risks.1"), reason="Checked.")
    reject(rita, Claim.objects.get(ref="meaning.1"))
    first, second = map(provenance_of, finish(task).reports.order_by("version"))

    assert [node.key for node in first.nodes] == ["plan", "facts", "risks", "meaning", "review", "report"]
    assert [next(n.claims for n in each.nodes if n.key == "meaning") for each in (first, second)] == [1, 0]
    assert {file.path for file in set(first.files) - set(second.files)} == {"nodes/meaning/claims.json"}
    assert [(each.document, len(each.digest)) for each in first.knowledge] == [
        ("notes.md", 64),
        ("unused.md", 64),
    ]
    assert (first.reviewer.conclusions, first.reviewer.checklist[0].item) == (
        ("Nothing contradicts it.",),
        "Cited",
    )
    assert [(word.person, word.subject, word.reason) for word in second.approvals] == [
        ("rita@example.com", "risks.1", "Checked.")
    ]
    assert ([each.comment for each in first.feedback], second.feedback) == (["Too long."], ())
    page = signed_in(rita).get(f"/t/acme/tasks/{task.pk}/provenance/?version=1").text
    assert all(
        words in page for words in ("Too long.", "Nothing contradicts it.", "notes.md", "--key sha256:")
    )


def test_a_sentence_leads_back_through_its_premise_and_the_search_to_the_passage(model, rita):
    task = finish(start(files={"notes.md": NOTES, "costs.csv": COSTS}))
    sentence = Sentence.objects.get(claims__ref="meaning.1")
    inference, premise = trail_of(sentence).links
    assert (inference.node_key, inference.grounds, inference.handoff.to) == ("meaning", (), ("review",))
    assert (premise.premise_of, premise.verdict, premise.handoff.sender) == ("meaning.1", "verified", "facts")
    [ground] = premise.grounds
    assert (ground.call.tool, ground.quote in ground.passage) == ("search", True)
    [figure] = trail_of(Sentence.objects.get(claims__ref="figures.1")).links
    assert (figure.grounds[0].call.tool, "count(*)" in figure.grounds[0].query) == ("sql", True)
    assert "<mark>" in signed_in(rita).get(f"/t/acme/tasks/{task.pk}/sentences/{sentence.pk}/why/").text
