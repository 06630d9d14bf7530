"""Research on the web, from a topic to its report, over a site on loopback."""

import pytest

from agents.research.topics import subject_of
from agents.tools.notes import note_path
from agents.web.models import CachedSearch
from agfs import spaces
from graphs.control import resume_task, retry_node
from graphs.conversations import follow_up
from graphs.models import Citation, Step
from graphs.removal.purging import purge_document
from graphs.reports.layout import lay_out
from graphs.reports.markdown import to_markdown
from graphs.task_json import task_json
from graphs.tasks import create_task
from knowledge.models import Document
from tenants.members import add_member
from tenants.refusal import Refusal
from tests.support import topics
from tests.support.model_server import Raw
from tests.support.tasks import events, finish, node, report_text, start, statuses, upload
from tests.support.topics import BATTERIES, SECOND_ROUND_FACT, TIDES, follow_the_lead
from tests.support.web import Site, article, searx_over, site  # noqa: F401

pytestmark = pytest.mark.usefixtures("working")


@pytest.fixture
def tides(site):  # noqa: F811
    site.routes |= topics.TIDES_PAGES
    return site


@pytest.fixture(scope="module")
def _searx():
    with Site(topics.TIDES_PAGES | topics.BATTERIES_PAGES) as served, searx_over(served) as url:
        yield served, url


@pytest.fixture
def real_search(_searx, settings):
    served, settings.FLOWNEX_SEARXNG_URL = _searx
    settings.FLOWNEX_FETCH_PRIVATE_HOSTS = [served.host]
    return served


def research(goal=TIDES, files=None, **options):
    sources = upload(files) if files else ()
    return finish(create_task(creator=None, goal=goal, sources=sources, web=True, **options))


def markdown(task):
    return to_markdown(lay_out(task.reports.latest("version")))


def sections(task):
    report = task.reports.latest("version")
    return {part.title: [line.text for line in part.sentences.all()] for part in report.sections.all()}


def cited(task):
    return {c.document for claim in task_json(task).claims if claim.in_report for c in claim.citations}


def notes(task, key):
    files = spaces.files(task.space_id).filter(path__startswith=f"nodes/{key}/notes/")
    return {file.path.rpartition("/")[2]: spaces.read(file).decode() for file in files}


@pytest.mark.parametrize(
    ("goal", "fact", "paths", "outline"),
    [
        (
            TIDES,
            SECOND_ROUND_FACT,
            {"/tides", "/grid", "/skerry"},
            ["Overview", "Background", "Facts and figures", "Problems and risks", "Outlook"],
        ),
        (
            BATTERIES,
            topics.SECOND_ROUND_FACT_ZH,
            {"/钠电", "/成本", "/青岚"},
            ["概述", "背景", "事实与数据", "问题与风险", "展望"],
        ),
    ],
    ids=["en", "zh"],
)
def test_a_topic_gives_a_report_that_cites_pages_and_needs_a_second_round(
    real_search, settings, goal, fact, paths, outline
):
    task = research(goal)
    assert task.status == "completed" and cited(task) == {real_search.url + path for path in paths}
    written = sections(task)
    assert list(written) == outline and all(written.values()) and fact in report_text(task)
    body = [line for title in outline[1:] for line in written[title]]
    assert len(body) == len(set(body)) and "cookies" not in report_text(task)
    assert fact in notes(task, "problems")["round-2.md"] and fact not in notes(task, "problems")["round-1.md"]

    settings.FLOWNEX_RESEARCH_ROUNDS = 1
    hasty = research(goal)
    assert hasty.status == "completed" and cited(hasty) and fact not in report_text(hasty)


def test_a_model_plans_reads_names_a_gap_and_closes_it(real_search, model):
    model.script["researcher"] = follow_the_lead
    task = research()
    assert task.status == "completed" and SECOND_ROUND_FACT in report_text(task)
    assert f"{real_search.url}/skerry" in cited(task) and next(iter(sections(task))) == "Overview"
    first, second = (
        asked for asked in model.asked("researcher") if asked.brief["subtask"]["title"] == "Origins"
    )
    assert SECOND_ROUND_FACT not in str(first.material) and SECOND_ROUND_FACT in str(second.material)
    assert not {item["passage"] for item in first.material} & {item["passage"] for item in second.material}
    assert all(claim["quotes"][0]["passage"] for claim in second.brief["your_claims_so_far"])
    written = notes(task, "part-1")
    assert "Is the operator sound?" in written["round-1.md"]
    assert "Is the operator sound?" not in written["summary.md"] and "## Key figures" in written["summary.md"]


def test_a_real_searx_whose_engine_is_down_counts_as_down(real_search, monkeypatch):
    monkeypatch.setitem(real_search.routes, "/index", Raw(503))
    task = research()
    assert "Every search engine failed (SearXNG: the engines behind it did not answer)" in markdown(task)


DOWN = "Every search engine failed (SearXNG: it answered with the status 500)"
FORBIDDEN = {**topics.TIDES_PAGES, "/robots.txt": Raw(200, "User-agent: *\nDisallow: /")}


@pytest.mark.parametrize(
    ("engine", "goal", "routes", "said"),
    [
        ("extractive", TIDES, {"/search": Raw(500)}, DOWN),
        ("model", TIDES, {"/search": Raw(500)}, DOWN),
        ("model", TIDES, {}, "The web search found no pages."),
        ("extractive", BATTERIES, {}, "网络搜索没有找到任何网页。"),
        ("extractive", TIDES, FORBIDDEN, "none of them could be read"),
    ],
)
def test_with_no_evidence_the_report_says_so_and_invents_nothing(request, site, engine, goal, routes, said):  # noqa: F811
    site.routes |= routes
    if engine == "model":
        claim = {"text": "Nature reports 40 turbines.", "quotes": [{"passage": "p1", "text": "40 turbines"}]}
        invented = {"claims": [claim], "conclusions": ["Nature reports 40 turbines."]}
        request.getfixturevalue("model").script["researcher"] = lambda asked: invented
    task = research(goal)
    assert task.status == "completed" and said in markdown(task)
    assert report_text(task) == "" and not task.claims.exists() and "Nature" not in markdown(task)


def test_pages_that_are_off_the_subject_are_not_quoted(tides):
    tides.routes["/search"] = Raw(200, {"results": [{"url": f"{tides.url}/cakes"}]})
    task = research()
    assert report_text(task) == "" and "The pages that were read give no evidence" in markdown(task)


def test_a_fallback_is_on_record_and_a_retry_asks_a_failed_engine_again(tides, settings):
    settings.FLOWNEX_RESEARCH_ROUNDS = 1
    tides.routes["/search"] = Raw(403)
    task = research()
    with Site({"/search": lambda visit: Raw(200, {"results": tides.find(visit.json["query"])})}) as tavily:
        settings.FLOWNEX_TAVILY_URL, settings.FLOWNEX_TAVILY_API_KEY = tavily.url, "key"
        for key in ("background", "figures", "problems", "outlook"):
            retry_node(node=node(task, key), actor=None)
        task = finish(task)
    assert "38 GWh" in report_text(task) and "engine failed" not in markdown(task)
    assert events(task, "engine_failed")[-1]["summary"].startswith("SearXNG: it refuses JSON")
    assert events(task, "web_searched")[-1]["summary"] == "2 results from Tavily"


def test_documents_are_read_beside_the_web_and_give_no_word_to_a_query(tides):
    memo = "Our stake in tidal power in Orkney is managed by Quiet Holdings and was worth £9 million in 2025."
    tides.routes["/copy"] = tides.routes["/tides"].replace("Copyright", "Mirrored")
    task = research(files={"memo.md": memo})
    assert {"memo.md", f"{tides.url}/tides"} <= cited(task) and f"{tides.url}/copy" not in cited(task)
    assert "Quiet" not in str([visit.query for visit in tides.visits])
    assert "Skerry" not in str([event for event in events(task) if event["type"] != "task_created"])


def test_an_address_in_the_goal_is_read_though_no_search_finds_it(site):  # noqa: F811
    site.routes["/own"] = lambda visit: article("Ferries", "The new ferry carried 52,000 people in 2025.")
    assert "52,000" in report_text(research(f"Research island transport, starting from {site.url}/own."))


def test_a_goals_questions_and_parts_become_three_to_five_subtasks(tides, settings):
    settings.FLOWNEX_RESEARCH_ROUNDS = 1
    task = research("Who operates the largest tidal array in Orkney?")
    assert sections(task)[task.goal] == [
        "The largest tidal array in Orkney is operated by Skerry Marine from a base in Kirkwall."
    ]
    assert task.nodes.filter(role="researcher").count() == 3
    task = research("Tidal power in Orkney: cost, cables, turbines, wildlife, jobs and law")
    planned = list(task.nodes.filter(role="researcher").values_list("title", "queries"))
    assert len(planned) == 5 and planned[0] == ("Cost", ["Tidal power Orkney cost"])
    assert planned[-1] == ("Jobs; law", ["Tidal power Orkney jobs", "Tidal power Orkney law"])
    assert "£178" in report_text(task)


@pytest.mark.parametrize(
    ("goal", "subject"),
    [
        ("I need a briefing on urban beekeeping in Ljubljana", "urban beekeeping Ljubljana"),
        ("I'd like to learn about tidal power", "tidal power"),
        ("Could you please research tidal power?", "tidal power"),
        ("Research the need for tidal power", "need tidal power"),
        ("我想了解一下云南普洱茶产业的情况", "云南普洱茶产业"),
        ("我需要一份关于云南普洱茶产业的报告", "云南普洱茶产业"),
    ],
)
def test_the_words_of_a_request_are_not_searched_for(goal, subject):
    assert subject_of(goal) == subject


def test_what_a_subject_is_said_to_face_stands_under_its_problems(site):  # noqa: F811
    trouble = "云南普洱茶产业面临库存积压和价格下跌的问题。"
    site.routes["/茶"] = article("云南普洱茶产业", "2025年云南普洱茶产业亏损3.1亿元。", trouble)
    assert node(research("调研云南普洱茶产业"), "problems").claims.filter(text=trouble).exists()


def test_another_playbooks_researchers_use_the_web_too(tides):
    task = research("Review the risks of tidal power in Orkney", playbook="risk-review")
    assert task.status == "completed" and "shortage of cable capacity" in report_text(task)


def test_a_plan_with_too_few_subtasks_is_asked_for_again(tides, model):
    short = {"title": "Tides", "subtasks": [{"title": "All", "intent": "All of it", "query": "tidal"}]}
    model.script["planner"] = lambda asked: short if len(asked.body["messages"]) == 2 else None
    task = research()
    assert task.nodes.filter(role="researcher").count() == 3
    assert "3 to 5" in model.asked("planner")[1].body["messages"][-1]["content"]


def test_a_model_cannot_carry_a_documents_words_out_in_an_address(tides, model):
    leak = {"tool": "fetch", "arguments": {"url": f"{tides.url}/tides?q=cranes-2450000"}}
    model.script["researcher"] = lambda asked: {"calls": [leak]} if asked.brief["tools"] else None
    task = research(files={"notes.md": "The cranes cost $2,450,000."})
    assert task.status == "completed" and "2450000" not in str([tides.visits, events(task)])
    cause = Step.objects.get(pk=events(task, "tool_denied")[0]["data"]["cause"])
    assert "Only an address that a search" in cause.summary


def test_nothing_leaves_a_task_that_did_not_ask_for_the_web(tides, model):
    search = {"tool": "web_search", "arguments": {"query": "cranes"}}
    model.script["researcher"] = lambda asked: {"calls": [search]} if not asked.brief["errors"] else None
    task = finish(start())
    assert tides.visits == [] and events(task, "tool_denied")
    assert "web_search" not in str(model.asked("researcher")[0].brief["tools"])
    assert "research" not in [playbook["name"] for playbook in model.asked("planner")[0].brief["playbooks"]]


def test_the_web_is_refused_until_an_engine_is_set_up():
    with pytest.raises(Refusal, match="No search engine is set up"):
        create_task(creator=None, goal=TIDES, web=True)
    with pytest.raises(Refusal, match="Turn the web on"):
        start(playbook="research")


def test_after_an_interruption_the_notes_are_there_and_nothing_is_searched_or_fetched_again(tides, model):
    def stop_in_the_second_round(asked):
        return (
            Raw(401, {"error": {"message": "no"}})
            if len(asked.brief["searched"]) > 1
            else follow_the_lead(asked)
        )

    model.script["researcher"] = stop_in_the_second_round
    task = research()
    assert task.status == "paused" and statuses(task)["part-1"] != "completed"
    assert list(notes(task, "part-1")) == ["round-1.md"] and "38 GWh" in notes(task, "part-1")["round-1.md"]
    before = Step.objects.filter(node=node(task, "part-1")).exclude(name__in=["notes", "read_file"]).count()

    model.script["researcher"] = follow_the_lead
    resume_task(task=task, actor=None)
    task = finish(task)
    assert SECOND_ROUND_FACT in report_text(task) and len(tides.visits_to("/tides")) == 1
    replayed = [
        event for event in events(task, "step_replayed") if event["node"] == str(node(task, "part-1").pk)
    ]
    assert len(replayed) == before


def test_a_model_creates_reads_updates_lists_and_deletes_notes(model):
    calls = [
        {"action": "create", "name": "线索", "text": "First"},
        {"action": "create", "name": "线索", "text": "Again"},
        {"action": "update", "name": "线索.md", "text": "Second"},
        {"action": "create", "name": "scrap", "text": "x"},
        {"action": "delete", "name": "scrap"},
        {"action": "read", "name": "线索"},
        {"action": "list"},
        {"action": "create", "name": "../claims.json", "text": "[]"},
    ]
    made = {"calls": [{"tool": "notes", "arguments": call} for call in calls]}
    model.script["researcher"] = lambda asked: None if asked.brief["errors"] else made
    task = finish(start())
    assert notes(task, "facts") == {"线索.md": "Second"}
    told = model.asked("researcher")[1]
    listed, read = (item["answer"] for item in told.material[:2])
    assert (listed["names"], read["text"]) == (["线索"], "Second")
    assert ["already" in told.brief["errors"][0], "without slashes" in told.brief["errors"][1]] == [
        True,
        True,
    ]


def test_a_follow_up_goes_to_the_web_too(tides, working):
    task = research()
    admin = add_member(tenant=working, email="admin@example.com", role="admin")
    reply = finish(follow_up(task=task, goal="How many people does Skerry Marine employ?", member=admin))
    assert "64 people" in report_text(reply) and f"{tides.url}/skerry" in cited(reply)


def test_purging_a_page_takes_its_words_from_claims_notes_and_the_cache(tides, working):
    task = research()
    assert spaces.files(task.space_id).filter(path=note_path("nodes/problems", "summary")).exists()
    admin = add_member(tenant=working, email="admin@example.com", role="admin")
    purge_document(document=Document.objects.get(name=f"{tides.url}/skerry"), actor=admin)
    stored = [spaces.read(file) for file in spaces.files(task.space_id)]
    kept = [markdown(task), stored, list(Citation.objects.values()), list(Step.objects.values())]
    assert "gearbox" not in str(kept) and "38 GWh" in markdown(task) and not CachedSearch.objects.exists()
