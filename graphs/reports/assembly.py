"""Store checked sections as the task's next report version."""

import re
from collections.abc import Sequence

from graphs.changes import Change
from graphs.claims.ledger import claims_by_ref
from graphs.models import Manuscript, Report, Section, Sentence, TaskNode
from graphs.reports.gaps import gaps_in_research
from graphs.reports.wording import CheckedSection
from graphs.states import NodeStatus


def store_report(
    change: Change,
    sections: Sequence[CheckedSection],
    *,
    upstream: Sequence[TaskNode],
    conflicts: Sequence[dict[str, str]] = (),
) -> Report:
    task = change.task
    skipped = [node for node in upstream if node.status == NodeStatus.SKIPPED]
    version = Report.objects.filter(task=task).count() + 1
    report = Report.objects.create(
        task=task,
        version=version,
        causes=task.causes if version > 1 else [],
        conflicts=list(conflicts),
        title=task.title,
        missing=[{"title": node.title, "reason": _cause(node.problem)} for node in skipped]
        + gaps_in_research(task, upstream),
    )
    change.set(causes=[])
    Manuscript.objects.filter(task=task).update(content=None)
    claims = claims_by_ref(
        upstream, {ref for part in sections for line in part.sentences for ref in line.claims}
    )
    rows, sentences, links = [], [], []
    for place, section in enumerate(sections):
        rows.append(
            Section(
                report=report,
                position=place,
                kind=section.kind,
                title=section.title,
                key=section.key,
                kept=section.kept,
            )
        )
        for position, line in enumerate(section.sentences):
            sentence = Sentence(
                section=rows[-1],
                position=position,
                paragraph=line.paragraph,
                bullet=line.bullet,
                text=line.text,
                flag=line.flag,
                note=line.note,
                method=line.ruling.method if line.ruling else "",
                reason=line.ruling.reason if line.ruling else "",
                edit=line.edit,
                editor=line.editor,
            )
            sentences.append(sentence)
            links += [
                Sentence.claims.through(sentence_id=sentence.pk, claim_id=claims[ref].pk)
                for ref in line.claims
            ]
    Section.objects.bulk_create(rows)
    Sentence.objects.bulk_create(sentences)
    Sentence.claims.through.objects.bulk_create(links)
    return report


def _cause(problem: str) -> str:
    """The opening words are FlowNex's own. What follows may quote a claim that failed, or the Reviewer."""
    return re.split(r"(?<=\.) |: ", problem, maxsplit=1)[0]
