import pytest

from graphs.control import retry_node
from graphs.models import Sentence
from graphs.reports.comparison import compare
from graphs.reports.editing import Faults, Overtaken, edit_report
from graphs.reports.wanted import Wanted, as_wanted
from knowledge.access import NotAllowed
from tenants.members import add_member
from tests.graphs.claims.test_gate import doubting, markdown
from tests.graphs.repair.test_repair import claim
from tests.support import branches
from tests.support.reviewing import reject
from tests.support.tasks import finish, node, report_text, start

REWORDED = "In the spring, the railway wagon work cost 210 thousand euros."
OPINION = "This deserves a closer look."


@pytest.fixture
def task(model):
    return branches.run(model, "cranes", "railway")


def edit(task, rita, change):
    """`change` gets the sections by title, as dictionaries, and alters them in place."""
    report = task.reports.latest("version")
    sections = {part["title"]: part for part in as_wanted(report).model_dump(mode="json")["sections"]}
    sections = change(sections) or sections
    edit_report(task=task, base=report.version, wanted=Wanted(sections=list(sections.values())), member=rita)
    return finish(task)


def line(section, words):
    return next(each for each in section["sentences"] if words in each["text"])


def texts(task, title):
    return [text for text, _flag, _claims in branches.sections(task.reports.latest("version"))[title]]


def many_edits(sections):
    railway = sections["Railway"]
    line(railway, "wagon")["text"] = REWORDED
    railway["sentences"].remove(line(railway, "ballast"))
    railway["sentences"].append({"text": OPINION})
    railway["sentences"].remove(moved := line(railway, "signal"))
    sections["Cranes"]["sentences"].insert(0, moved)
    railway["title"] = "Rail"
    del sections["Summary"]
    return {"new": {"title": "Our view", "sentences": [{"text": "We met the mayor on 3 May."}]}, **sections}


def check_edits(task):
    titles = list(branches.sections(task.reports.latest("version")))
    assert titles == ["Our view", "Cranes", "Rail"]
    rail = texts(task, "Rail")
    assert REWORDED in rail and OPINION in rail
    assert not [text for text in rail if "On record: The railway wagon" in text and "follows" not in text]
    assert not [text for text in rail if "ballast" in text or "signal" in text]
    assert "signal" in texts(task, "Cranes")[0]


def test_edits_are_verified_attributed_and_ask_no_writer(model, task, rita):
    calls = len(model.requests)
    task = edit(task, rita, many_edits)
    check_edits(task)
    assert {asked.role for asked in model.requests[calls:]} == {"judge", "proofreader"}
    edited = Sentence.objects.filter(section__report__version=2).exclude(edit="")
    assert {(each.edit, each.flag, each.method) for each in edited} == {
        ("reworded", "", "judge"),
        ("added", "", ""),
        ("added", "unconfirmed", ""),
        ("moved", "", "judge"),
    }
    assert "rita@example.com" in markdown(task)
    kinds = {part.title: part.kind for part in compare(*task.reports.order_by("version")).sections}
    assert (kinds["Our view"], kinds["Summary"], kinds["Rail"]) == (
        "added",
        "removed",
        "changed",
    )


def test_edits_survive_a_repair_of_their_section_and_a_rewrite_of_the_whole_report(task, rita):
    task = edit(task, rita, many_edits)
    reject(rita, claim(task, "railway-a.1"))
    check_edits(task := finish(task))
    assert "siding" not in report_text(task)
    retry_node(node=node(task, "report"), actor=None, reason="Plainer, please.")
    check_edits(task := finish(task))
    assert (task.reports.count(), task.reports.latest("version").conflicts) == (4, [])


def test_an_edit_whose_claim_is_rejected_shows_as_a_conflict_until_someone_saves_again(task, rita):
    task = edit(task, rita, lambda sections: line(sections["Railway"], "wagon").update(text=REWORDED))
    reject(rita, claim(task, "railway-a.2"))
    retry_node(node=node(finish(task), "cranes-a"), actor=None)
    [conflict] = finish(task).reports.latest("version").conflicts
    assert (conflict["kind"], conflict["text"], conflict["editor"]) == (
        "ungrounded",
        REWORDED,
        rita.user.email,
    )
    assert REWORDED not in report_text(task)
    assert edit(task, rita, lambda sections: None).reports.latest("version").conflicts == []


def test_an_edit_that_the_judge_contradicts_leaves_the_original_in_place(model, task, rita):
    before = texts(task, "Railway")
    doubting(model, "In the spring,", "contradicted")
    task = edit(task, rita, lambda sections: line(sections["Railway"], "wagon").update(text=REWORDED))
    assert texts(task, "Railway") == before
    assert [(each["kind"], each["text"]) for each in task.reports.latest("version").conflicts] == [
        ("refused", REWORDED)
    ]


def test_a_changed_figure_an_old_version_and_a_bystander_are_refused_at_once(task, rita, working):
    with pytest.raises(Faults, match="999"):
        edit(task, rita, lambda s: line(s["Railway"], "wagon").update(text=REWORDED.replace("210", "999")))
    wanted = as_wanted(task.reports.get())
    assert edit_report(task=task, base=1, wanted=wanted, member=rita) is False
    edit(task, rita, many_edits)
    with pytest.raises(Overtaken):
        edit_report(task=task, base=1, wanted=wanted, member=rita)
    bystander = add_member(tenant=working, email="other@example.com", role="analyst")
    with pytest.raises(NotAllowed):
        edit_report(task=task, base=2, wanted=wanted, member=bystander)


def test_with_no_model_a_rewording_stands_as_unconfirmed(rita):
    def reword(sections):
        found = next(s for part in sections.values() for s in part["sentences"] if "main risk" in s["text"])
        found["text"] = "Late delivery of steel is the main risk."

    task = edit(finish(start("Summarise the harbour project.")), rita, reword)
    [edited] = Sentence.objects.filter(section__report__version=2).exclude(edit="")
    assert (edited.flag, edited.claims.count(), task.status) == ("unconfirmed", 1, "completed")
