"""The extractive Planner's whole job: a saved plan or a new one, its questions, and a follow-up's reuse."""

from collections.abc import Sequence

from agents.desk import Desk
from agents.extractive import goals, planner
from agents.extractive.answers import answer
from agents.extractive.doubts import questions_for
from agents.extractive.tailoring import with_summary
from agents.protocol import Assignment, Finding, Heading, Plan, Work
from agents.skills.recall import with_recall
from agents.tools.passages import PassageView
from knowledge.search.words import terms

REUSED_IN_A_SECTION = 8


def make_plan(desk: Desk) -> Work:
    job = desk.assignment
    plan = _from_saved(job, job.plan) if job.plan else planner.plan(desk).plan
    assert plan
    for prefix in (f"{planner.ANSWER}-", "") if job.earlier else ():
        chosen = {
            place: _answers(plan, heading, job) if prefix else _bearing_on(heading, job.earlier)
            for place, heading in enumerate(plan.outline)
            if heading.subtasks and heading.subtasks[0].startswith(planner.ANSWER) == bool(prefix)
        }
        plan = with_recall(plan, chosen, job.language, prefix)
    return Work(plan=with_summary(plan, job).model_copy(update={"questions": questions_for(job)}))


def _from_saved(job: Assignment, saved: Plan) -> Plan:
    subject = goals.subject(job.goal)
    return saved.model_copy(update={"title": f"{saved.title}: {subject}" if subject else saved.title})


def _answers(plan: Plan, heading: Heading, job: Assignment) -> list[str]:
    """Earlier claims are held to the same test as a source's sentences. A figure is computed afresh."""
    question = next(node.intent for node in plan.subtasks if node.key == heading.subtasks[0])
    passages = [
        PassageView(
            id=finding.id,
            document=finding.grounds[0].document,
            locator="",
            heading="",
            position=place,
            kind="prose",
            text=finding.text,
            score=1,
        )
        for place, finding in enumerate(job.earlier)
        if finding.kind != "computed"
    ]
    context = "".join(job.brief.conversation[-1:])
    return list(dict.fromkeys(found.passage.id for found in answer(question, passages, context)))


def _bearing_on(heading: Heading, earlier: Sequence[Finding]) -> list[str]:
    wanted = set(terms(goals.keywords(heading.title)))
    shared = {finding.id: len(wanted & set(terms(finding.text))) for finding in earlier}
    enough = [key for key, count in shared.items() if count and 2 * count >= len(wanted)]
    return sorted(enough, key=lambda key: -shared[key])[:REUSED_IN_A_SECTION]
