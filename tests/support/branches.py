"""A task of independent branches, each on a document of its own. With all five it has 20 nodes."""

from graphs.models import Sentence
from tests.support.tasks import finish, start

SUBJECTS = {
    "cranes": ("gantry", "boom", "hoist", "winch"),
    "dredging": ("channel", "silt", "barge", "spoil"),
    "warehouse": ("shelving", "forklift", "pallet", "roof"),
    "railway": ("siding", "wagon", "signal", "ballast"),
    "staffing": ("roster", "overtime", "training", "pension"),
}
GOAL = "Report on each programme of the harbour."


def document(subject, first_cost=100):
    return "\n\n".join(
        f"# {subject.title()} {part}\n\nThe {subject} {part} work cost {cost} thousand euros in the spring."
        for part, cost in zip(SUBJECTS[subject], (first_cost, 210, 320, 430), strict=True)
    )


def plan(asked):
    """A branch is two Researchers and a Reasoner. The first also has a second Reasoner."""
    subtasks, outline = [], [{"title": "Summary"}]
    given = {item.get("document") for item in asked.material}
    for subject, parts in SUBJECTS.items():
        if f"{subject}.md" not in given:
            continue
        own = [
            {"key": f"{subject}-{half}", "role": "researcher", "queries": [" ".join(parts[n : n + 2])]}
            for half, n in (("a", 0), ("b", 2))
        ]
        own.append({"key": f"{subject}-why", "role": "reasoner", "depends_on": [t["key"] for t in own]})
        if not subtasks:
            own.append({"key": f"{subject}-next", "role": "reasoner", "depends_on": [f"{subject}-why"]})
        subtasks += [{**task, "title": task["key"], "intent": subject} for task in own]
        outline.append({"title": subject.title(), "subtasks": [task["key"] for task in own]})
    playbook = asked.brief["playbooks"][0]["name"]
    return {
        "playbook": playbook,
        "title": "Harbour",
        "subtasks": subtasks,
        "outline": outline,
        "acceptance": ["Cited"],
    }


def synthesize(asked):
    """Like a real model, it words a section differently the second time, and never as the claims do."""
    claims = asked.material[::4] if asked.brief["section"]["is_summary"] else asked.material
    opening = "As the record has it" if asked.brief.get("earlier_wording") else "In short"
    lines = [{"text": f"{opening}: {item['text']}", "claims": [item["claim"]]} for item in claims]
    return {"paragraphs": [{"sentences": lines}]}


def run(model, *subjects):
    model.script["planner"], model.script["synthesizer"] = plan, synthesize
    return finish(start(GOAL, {f"{subject}.md": document(subject) for subject in subjects or SUBJECTS}))


def sections(report):
    """Each section's sentences, with their marks and the words of their claims."""
    found = {section.title: [] for section in report.sections.all()}
    for line in Sentence.objects.filter(section__report=report).order_by("position"):
        found[line.section.title].append((line.text, line.flag, sorted(c.text for c in line.claims.all())))
    return found
