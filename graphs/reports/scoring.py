"""A report's quality score. Code computes it, and its parts are always shown."""

from collections import Counter
from collections.abc import Sequence

from agents.protocol import CheckItem
from graphs.models import Appraisal, Claim, Report, Section, Sentence, Verdict
from graphs.reports.phrases import PHRASES


def store_appraisal(report: Report, checklist: Sequence[CheckItem]) -> None:
    checklist = [*checklist, *_obligations(report)]
    claims = Claim.objects.filter(task_id=report.task_id, current=True)
    sections = Section.objects.filter(report=report, kind=Section.Kind.BODY)
    sentences = Sentence.objects.filter(section__in=sections).exclude(flag=Sentence.Flag.NOTICE)
    results = [item.result for item in checklist]
    parts = {
        "claims": (claims.filter(verdict=Verdict.VERIFIED).count(), claims.count()),
        "sentences": (
            sentences.filter(claims__verdict=Verdict.VERIFIED).distinct().count(),
            sentences.count(),
        ),
        "sections": (sections.filter(sentences__claims__isnull=False).distinct().count(), sections.count()),
        "checklist": (results.count("passed"), len(results)),
    }
    counted = [{"name": name, "good": good, "of": total} for name, (good, total) in parts.items() if total]
    shares = [good / total for good, total in parts.values() if total]
    values = {"checklist": [item.model_dump() for item in checklist], "parts": counted}
    Appraisal.objects.update_or_create(
        report=report, defaults={"score": round(100 * sum(shares) / max(len(shares), 1)), **values}
    )


def _obligations(report: Report) -> list[CheckItem]:
    """The report's list of obligations, as one item of the checklist."""
    lines = Sentence.objects.filter(section__report=report, section__kind=Section.Kind.OBLIGATIONS)
    flags, phrases = (
        Counter(lines.exclude(flag="").values_list("flag", flat=True)),
        PHRASES[report.task.language],
    )
    broken = flags[Sentence.Flag.BREACHED] + flags[Sentence.Flag.OVER_LIMIT]
    item = CheckItem(
        group="policy",
        item=phrases.kept,
        result="failed" if broken else "passed" if set(flags) == {Sentence.Flag.MET} else "not_checkable",
        note="; ".join(f"{phrases.labels[flag]}{phrases.colon}{count}" for flag, count in flags.items()),
    )
    return [item] if flags else []
