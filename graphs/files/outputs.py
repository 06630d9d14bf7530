"""The files that a node leaves in its folder: its own, its verified claims, its handoff and a manifest."""

from collections.abc import Sequence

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
from agfs.spaces import Staged, stage
from graphs.leases import Lease
from graphs.models import TaskNode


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
