"""What becomes of false, weak and disputed claims on their way to the report."""

import pytest

from graphs.models import Claim, Decision, Sentence
from graphs.preferences import set_weak_claims
from graphs.reports.layout import lay_out
from graphs.reports.markdown import to_markdown
from tenants.members import add_member
from tests.support import model_server as plays
from tests.support.tasks import NOTES, events, finish, report_text, start

CRANES = "The harbour project will replace 12 old cranes for $2,450,000 before the winter season."
STEEL = "The main risk is the late delivery of steel."
DOUBTFUL = "The late delivery of steel worries the whole board."


def quoting(asked, text, quote, **more):
    passage = next(
        item["passage"] for item in asked.material if quote in item.get("text", "") and "passage" in item
    )
    return {"text": text, "quotes": [{"passage": passage, "text": quote}], **more}


def researching(model, *claims):
    """The sub-task "Facts" makes these claims, each a text and its quote; "Risks" finds nothing."""

    def research(asked):
        wanted = claims if asked.brief["subtask"]["title"] == "Facts" else ()
        return {"claims": [quoting(asked, *claim) for claim in wanted]}

    model.script["researcher"] = research


def doubting(model, words, verdict="unsupported", only_model=None):
    def judge(asked):
        reply = plays.judge(asked)
        for item, ruling in zip(asked.material, reply["rulings"], strict=True):
            if words in item["claim"] and only_model in (None, asked.body["model"]):
                ruling |= {"verdict": verdict, "unsupported_part": "Not shown"}
        return reply

    model.script["judge"] = judge


def markdown(task):
    return to_markdown(lay_out(task.reports.latest("version")))


def verdicts(key="facts"):
    return {claim.text: claim.verdict for claim in Claim.objects.filter(node__key=key, current=True)}


def test_prose_is_split_so_that_a_true_sentence_cannot_carry_a_false_one(model):
    researching(model, (f"{STEEL} {DOUBTFUL}", STEEL))
    doubting(model, "worries")
    finish(start())
    assert verdicts() == {STEEL: "verified", DOUBTFUL: "weak"}


def test_duplicates_are_refused(model):
    researching(model, (STEEL, STEEL), (STEEL.upper(), STEEL), (CRANES, CRANES))
    task = finish(start())
    assert list(verdicts()) == [STEEL, CRANES]
    assert events(task, "claims_refused")[0]["summary"] == "1 duplicate"


def test_a_weak_claim_goes_back_to_its_author_once(model):
    mended = "Late delivery of steel is the main risk."
    researching(
        model, (CRANES, CRANES), (DOUBTFUL, STEEL), ("The cranes worry the board, and worries grow.", CRANES)
    )
    doubting(model, "worries")
    model.script["author"] = lambda asked: {
        "claims": [
            quoting(asked, mended, STEEL, key=asked.brief["doubted"][0]["key"]),
            quoting(
                asked,
                "Still, worries about the old cranes grow.",
                CRANES,
                key=asked.brief["doubted"][1]["key"],
            ),
            quoting(asked, "The harbour project needs steel.", STEEL, key="uninvited"),
        ]
    }
    finish(start())
    assert list(verdicts().items())[1:] == [
        (mended, "verified"),
        ("The cranes worry the board, and worries grow.", "weak"),
    ]
    assert [
        doubt["objection"] for request in model.asked("author") for doubt in request.brief["doubted"]
    ] == ["Not shown"] * 2


def test_a_weak_claim_may_come_back_in_parts_and_each_is_judged(model):
    parts = ["Late delivery of steel is the main risk.", "Steel worries all.", "Steel may be delivered late."]
    researching(model, (DOUBTFUL, STEEL), (CRANES, CRANES))
    doubting(model, "worries")
    model.script["author"] = lambda asked: {
        "claims": [quoting(asked, " ".join(parts), STEEL, key=asked.brief["doubted"][0]["key"])]
    }
    finish(start())
    assert list(verdicts().items()) == [(text, "verified") for text in (parts[0], CRANES, parts[2])]


@pytest.mark.parametrize(
    ("choice", "kinds"), [("apart", ["unconfirmed"]), ("in_place", ["body"]), ("left_out", [])]
)
def test_the_tenant_chooses_what_becomes_of_a_claim_that_stays_weak(model, working, choice, kinds):
    set_weak_claims(choice=choice, actor=add_member(tenant=working, email="a@example.com", role="admin").user)
    researching(model, (DOUBTFUL, STEEL), (CRANES, CRANES), ("The cranes will cost $9,000,000.", CRANES))
    model.script["judge"] = lambda asked: {
        "rulings": [
            ruling | ({"verdict": "unsupported"} if item["claim"] == DOUBTFUL else {})
            for item, ruling in zip(asked.material, plays.judge(asked)["rulings"], strict=True)
        ]
    }
    model.script["reasoner"] = lambda asked: {
        "claims": [{"text": f"So: {item['text']}", "premises": [item["claim"]]} for item in asked.material]
    }
    task = finish(start())
    # Marked in place, it reaches the Reasoner too, and what is inferred from it is weak in turn.
    assert verdicts("meaning").get(f"So: {DOUBTFUL}") == ("weak" if choice == "in_place" else None)
    found = Sentence.objects.filter(text__contains="worries").order_by("section__position")
    assert [(line.section.kind, line.flag) for line in found] == [(kind, "unconfirmed") for kind in kinds]
    assert ("(unconfirmed" in markdown(task)) == bool(kinds)
    assert "9,000,000" not in markdown(task)


def test_a_stronger_model_arbitrates_a_judges_rejection_but_no_exact_check(model, settings):
    settings.FLOWNEX_ARBITER_MODEL = "stronger"
    contested = "Late delivery of steel is the main risk."
    model.script["researcher"] = lambda asked: {
        "claims": [
            quoting(asked, contested, STEEL),
            {"text": "It sank.", "quotes": [{"passage": "p0", "text": "sank"}]},
        ]
    }
    doubting(model, "Late delivery", "contradicted", only_model="scripted")
    finish(start())
    assert verdicts() == {contested: "verified", "It sank.": "rejected"}
    decision = Decision.objects.get(claim__ref="facts.1")
    assert (decision.model, decision.verdict_before, decision.verdict) == ("stronger", "rejected", "verified")


def test_a_judgement_brings_in_no_number_and_no_name_but_the_goals(model):
    researching(model, (STEEL, STEEL))
    opinions = [
        "Costs may reach $4m.",
        "The fault lies with Brannock Steelworks.",
        "The steel order needs attention.",
        "The outlook for Nordport is mixed.",
    ]
    model.script["synthesizer"] = lambda asked: {
        "paragraphs": [
            *plays.synthesize(asked)["paragraphs"],
            {"sentences": [{"text": text} for text in opinions]},
        ]
    }
    text = report_text(
        finish(start("Will the harbour project at Nordport cost $4m, and what are its risks?"))
    )
    assert [opinion in text for opinion in opinions] == [False, False, True, True]


@pytest.mark.parametrize(
    ("kind", "mark"), [("disagreement", "sources disagree"), ("overtaken", "overtaken by a later")]
)
def test_where_sources_disagree_the_report_shows_both_sides(model, kind, mark):
    later = "The harbour project will replace the old cranes for $3,100,000 after the winter season."
    researching(model, (CRANES, CRANES))
    model.script["reviewer"] = lambda asked: {
        "claims": [quoting(asked, later, later, key="r1"), {"key": "r2", "text": "It is free."}],
        "conflicts": [
            {"topic": "The cost of the cranes", "kind": kind, "sides": ["facts.1", "r1"]},
            {"topic": "Dangling", "sides": ["facts.1", "r2", "ghost.1"]},
        ],
    }
    # A writer that takes one side only.
    model.script["synthesizer"] = lambda asked: {
        "paragraphs": [
            {"sentences": [{"text": i["text"], "claims": [i["claim"]]} for i in asked.material[:1]]}
        ]
    }

    text = markdown(finish(start(files={"notes.md": NOTES, "update.md": later})))
    body, conflicts = text.split("## Where the sources disagree")
    said = [line for line in body.splitlines() if "2,450,000" in line]
    assert any("It follows" in line for line in said)  # what the Reasoner made of it is marked too
    assert all(mark in line for line in said)
    assert "- **The cost of the cranes**\n    - The harbour project will replace 12" in conflicts
    assert f"    - {later} [2] *(update.md)*" in conflicts
    assert "Dangling" not in text


def test_a_sentence_is_marked_only_if_it_uses_what_is_disputed(model):
    early, later = "The cranes cost $2,450,000 and the quay opens in May.", "The cranes cost $3,100,000."
    marked = {"The bill is $2,450,000.": True, "The cranes are dear.": True, "The quay opens in May.": False}
    researching(model, (early, early))
    model.script["reviewer"] = lambda asked: {
        "claims": [quoting(asked, later, later, key="r1")],
        "conflicts": [{"topic": "Total outlay: cranes' cost", "sides": ["facts.1", "r1"]}],
    }
    model.script["synthesizer"] = lambda asked: {
        "paragraphs": [{"sentences": [{"text": text, "claims": ["facts.1"]} for text in marked]}]
    }
    task = finish(start(files={"notes.md": early, "update.md": later}))
    flags = dict(task.reports.get().sections.values_list("sentences__text", "sentences__flag"))
    assert {text: flags[text] == "disputed" for text in marked} == marked
    assert flags["Total outlay: cranes' cost"] == "topic"


def test_a_section_that_has_given_both_sides_is_not_marked_again(model):
    early, later = "The cranes cost $2,450,000.", "The cranes cost $3,100,000."
    researching(model, (early, early))
    model.script["reviewer"] = lambda asked: {
        "claims": [quoting(asked, later, later, key="r1")],
        "conflicts": [{"topic": "Cost", "sides": ["facts.1", "r1"]}],
    }
    lines = [
        {"text": "The bill is $2,450,000.", "claims": ["facts.1"]},
        {"text": "The cranes cost $2,450,000 or $3,100,000.", "claims": ["facts.1", "review.1"]},
        {"text": "So $2,450,000 goes on the cranes.", "claims": ["facts.1"]},
    ]
    model.script["synthesizer"] = lambda asked: {"paragraphs": [{"sentences": lines}]}
    task = finish(start(files={"notes.md": early, "update.md": later}))
    flags = dict(task.reports.get().sections.values_list("sentences__text", "sentences__flag"))
    assert [flags[line["text"]] for line in lines] == ["disputed", "", ""]


def test_with_no_model_two_amounts_for_one_thing_are_shown_side_by_side(working):
    files = {
        "profile.md": "# Finances\n\nThe bakery's revenue in 2025 was $1,630,220, up from the year before.",
        "minutes.md": "# Finances\n\nThe director said that the bakery's revenue in 2025 was $1,710,000.",
        "plan.md": "# Finances\n\nThe bakery's revenue in 2026 is forecast to reach $1,800,000.",
    }
    conflicts = markdown(finish(start("Write a business analysis of the bakery.", files))).split(
        "sources disagree\n"
    )[1]
    assert ("1,630,220" in conflicts, "1,710,000" in conflicts, "1,800,000" in conflicts) == (
        True,
        True,
        False,
    )


def test_a_section_that_the_writer_left_empty_does_not_claim_silence(model):
    researching(model, (STEEL, STEEL))
    model.script["synthesizer"] = lambda asked: (
        {"paragraphs": []} if asked.brief["section"]["title"] == "Facts" else None
    )
    assert f"## Facts\n\n- {STEEL}" in markdown(finish(start()))


def test_an_invented_quote_does_not_reach_the_report_as_the_cause_of_a_gap(model):
    model.script["researcher"] = lambda asked: {
        "claims": [
            {"text": "Bribes.", "quotes": [{"passage": asked.material[0]["passage"], "text": "took bribes"}]}
        ]
    }
    text = markdown(finish(start()))
    assert "None of its claims passed the verifier." in text
    assert not [words for words in ("bribes", "do not say") if words in text]


def test_the_reviewer_is_shown_a_cited_passage_only_when_it_asks(model):
    researching(model, (CRANES, CRANES))
    search = {"tool": "search", "arguments": {"query": "harbour cranes"}}
    model.script["reviewer"] = lambda asked: {"calls": [search][len(asked.brief["calls_made"]) - 1 :]}
    finish(start())
    shown = [[item["text"] for item in r.material if "passage" in item] for r in model.asked("reviewer")]
    assert [any(CRANES in text for text in texts) for texts in shown] == [False, True]
