"""The files that a node leaves in its folder: its own, its verified claims, its handoff and a manifest."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from agents.desk import FINDINGS
from agents.protocol import Assessments, Finding, Handoff, Outcome
from agents.tools.files import (
    ANNOTATED_FILE,
    ASSESSMENTS_FILE,
    CLAIMS_FILE,
    HANDOFF_FILE,
    MANIFEST_FILE,
    PLAN_FILE,
    REVIEW_FILE,
)
from agfs import spaces
from agfs.models import FileVersion
from agfs.spaces import Staged, stage
from graphs.leases import Lease
from graphs.models import TaskGraph, TaskNode


def stage_outputs(
    lease: Lease, outcome: Outcome, findings: Sequence[Finding], *, kept: Sequence[Staged] = ()
) -> list[Staged]:
    node, work = lease.node, outcome.work
    files = [*kept, *(stage(path, text.encode()) for path, text in outcome.files.items())]
    files.append(stage(f"{node.folder}/{CLAIMS_FILE}", FINDINGS.dump_json(tuple(findings), indent=1)))
    made = {
        PLAN_FILE: work.plan,
        REVIEW_FILE: work.review,
        ASSESSMENTS_FILE: Assessments(assessments=work.assessments) if work.assessments else None,
        ANNOTATED_FILE: work.annotated,
    }
    files += [_stage_message(node, name, message) for name, message in made.items() if message]
    handoff = {
        "from": node.key,
        "to": lease.successors,
        "reason": node.intent or node.title,
        "input_files": [file["path"] for file in node.input_manifest],
        "output_files": [file.path for file in files],
    }
    files.append(
        _stage_message(node, HANDOFF_FILE, Handoff.model_validate(handoff | work.notes.model_dump()))
    )
    manifest = {"inputs": node.input_manifest, "outputs": manifest_of(files)}
    return [*files, stage(f"{node.folder}/{MANIFEST_FILE}", to_json(manifest, indent=1))]


def manifest_of(files: Sequence[Staged]) -> list[dict[str, str]]:
    """The manifest does not list itself, so a node's outputs are equal whenever their content is."""
    listed = (file for file in files if not file.path.endswith(f"/{MANIFEST_FILE}"))
    return [{"path": file.path, "digest": file.digest} for file in listed]


def _stage_message(node: TaskNode, name: str, message: BaseModel) -> Staged:
    return stage(f"{node.folder}/{name}", message.model_dump_json(indent=1, by_alias=True).encode())


def stored_files(task: TaskGraph, manifest: Sequence[Mapping[str, Any]]) -> dict[str, FileVersion]:
    """A manifest's files by path, in its order, however long ago they were rolled back."""
    wanted = [(entry["path"], entry["digest"]) for entry in manifest]
    rows = FileVersion.objects.filter(
        space_id=task.space_id, path__in=[path for path, _ in wanted], digest__in=[d for _, d in wanted]
    )
    found = {(row.path, row.digest): row for row in rows}
    return {place[0]: found[place] for place in wanted if place in found}


def findings_in(task: TaskGraph, manifest: Sequence[Mapping[str, Any]]) -> list[Finding]:
    files = stored_files(task, [entry for entry in manifest if entry["path"].endswith(f"/{CLAIMS_FILE}")])
    return [finding for file in files.values() for finding in FINDINGS.validate_json(spaces.read(file))]
