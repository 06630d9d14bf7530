"""Tell which documents are policies."""

import re
from pathlib import PurePosixPath

from agents.extractive import goals
from agents.tools.sources import SourceInfo, Sources


def policies_among(sources: Sources, goal: str) -> list[SourceInfo]:
    """Those given as policies, and those named like one when the goal asks for a check against policies."""
    asked = goals.wants_policy_check(goal)
    return [d for d in sources.documents if d.policy or (asked and named_as_policy(d))]


def named_as_policy(document: SourceInfo) -> bool:
    titles = [heading.partition(" > ")[0] for heading in document.headings[:1]]
    return any(map(goals.POLICY.search, [name_of(document), *titles]))


def name_of(document: SourceInfo) -> str:
    name = re.sub(r"[-_\s]+", " ", PurePosixPath(document.name).stem).strip()
    return name[:1].upper() + name[1:]
