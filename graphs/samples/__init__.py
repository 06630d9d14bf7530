"""The built-in sample: a supplier's files on one fictional customer, in English and in Chinese.

Both languages tell one story, and their sheets hold the same units at local prices. Prose agrees with
the sheet except where noted. These are planted for a report to find:

- A disagreement. The profile and the sheet put 2025 revenue at $1,630,220 (1105.8万元); in the January
  minutes the customer says $1,710,000 (1160万元).
- A breach of obligation 2, which no single source shows. The November minutes say that Amendment 2
  extends payment terms to 90 days; the project notes say that it never went to the finance director.
- An obligation plainly met: 1, by the credit review of 15 October 2025 in the profile. The sources also
  support 3, 4, 5 and 7.
- An obligation with no evidence: 6. No source mentions insurance.
- A forecast. The January minutes expect sensor revenue of $1,100,000 (730万元) in 2026.
- In the sheet, sensors grow by 49.4%, chart recorders decline by 45.0%, and July 2025 is an outlier: a
  one-off order of 3,000 totes, which the project notes explain.
"""

from dataclasses import dataclass
from pathlib import Path

from django.utils.translation import gettext as _

from graphs.models import TaskGraph
from graphs.tasks import create_task
from knowledge.documents import add_path, create_collection
from tenants.models import User
from tenants.refusal import Refusal

_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Sample:
    name: str
    goal: str
    sources: Path  # a folder
    template: Path
    policy: Path


SAMPLES = {
    "en": Sample(
        name="Sample: Quillmere Foods",
        goal="Write a business analysis of this customer.",
        sources=_FOLDER / "en" / "sources",
        template=_FOLDER / "en" / "company-template.md",
        policy=_FOLDER / "en" / "risk-policy.md",
    ),
    "zh": Sample(
        name="示例：云岫鲜配",
        goal="为这家客户撰写一份经营分析报告。",
        sources=_FOLDER / "zh" / "sources",
        template=_FOLDER / "zh" / "公司报告模板.md",
        policy=_FOLDER / "zh" / "客户风险管理制度.md",
    ),
}


def create_sample_task(*, creator: User | None, language: str) -> TaskGraph:
    """Copy the sample into a new collection of the current tenant, and create its task."""
    if language not in SAMPLES:
        raise Refusal(_("There is no sample in the language %(language)s.") % {"language": language})
    sample = SAMPLES[language]
    collection = create_collection(name=sample.name)
    sources = add_path(collection=collection, path=sample.sources)
    policies = add_path(collection=collection, path=sample.policy)
    [template] = add_path(collection=collection, path=sample.template)
    return create_task(
        creator=creator, goal=sample.goal, sources=sources, policies=policies, template=template
    )
