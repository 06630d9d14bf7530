"""`flownex run`: one task, from its goal to its report."""

import argparse
from pathlib import Path

from flownex.cli.caps import add_cap_arguments, limits_from, tell_estimate
from flownex.cli.files import LOCAL_TENANT, add_paths, add_paths_argument
from flownex.cli.finish import add_output_arguments, check_output, finish
from flownex.cli.terminal import warn
from graphs.briefs import TONES, read_brief, read_language
from graphs.models import TaskGraph
from graphs.playbooks import playbooks
from graphs.research import engine_titles
from graphs.tasks import check_goal, create_task
from knowledge.documents import add_path, create_collection
from knowledge.models import Collection, DocumentVersion
from tenants.members import ensure_tenant
from tenants.refusal import Refusal
from tenants.scope import tenant_scope


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("goal", metavar="GOAL", help="what the report should answer")
    add_paths_argument(parser, required=False)
    parser.add_argument("--web", action="store_true", help="also search the web; PATH is then optional")
    parser.add_argument(
        "--playbook",
        default="",
        metavar="NAME",
        help=f"{', '.join(playbooks())}, or a saved one; by default the Planner picks",
    )
    parser.add_argument(
        "--model", default="", metavar="NAME", help="an endpoint of the tenant, server or none"
    )
    parser.add_argument("--template", type=Path, metavar="FILE", help="the outline that the report follows")
    parser.add_argument(
        "--policy",
        type=Path,
        metavar="FILE",
        action="append",
        default=[],
        help="rules that it must not break",
    )
    parser.add_argument("--draft", type=Path, metavar="FILE", help="a report written elsewhere, to check")
    parser.add_argument("--audience", default="", metavar="WHO", help="whom the report is for")
    parser.add_argument(
        "--length", default="", metavar="WORDS", help="short, medium, long, or the most words"
    )
    parser.add_argument("--tone", default="", choices=list(TONES), type=str.lower)
    parser.add_argument("--as-of", default="", metavar="DATE", help="leave out later documents and events")
    parser.add_argument("--language", default="", metavar="en|zh", help="by default the goal's")
    parser.add_argument("--tenant", default=LOCAL_TENANT, metavar="CODE", help="default: %(default)s")
    add_cap_arguments(parser)
    add_output_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    check_goal(arguments.goal)
    check_output(arguments)
    wishes = {name: getattr(arguments, name) for name in ("audience", "length", "tone", "as_of")}
    arguments.brief, arguments.language = read_brief(**wishes), read_language(arguments.language)
    # A mistyped path must not cost a whole run.
    for path in arguments.paths:
        if not path.exists():
            raise Refusal(f"{path}: There is no such file or folder.")
    with tenant_scope(ensure_tenant(code=arguments.tenant).pk):
        collection = create_collection(name="Uploads")
        try:
            task = _create(arguments, collection)
        except Refusal:
            collection.delete()
            raise
        if task.web:
            warn(f"Queries leave this machine. They go to {', '.join(engine_titles())}.")
        tell_estimate(task)
        finish(task, arguments)


def _create(arguments: argparse.Namespace, collection: Collection) -> TaskGraph:
    template = _add_one(collection, arguments.template, "A template is one file.")
    draft = _add_one(collection, arguments.draft, "A draft is one file.")
    policies = [
        version for path in arguments.policy for version in add_path(collection=collection, path=path)
    ]
    # The folder of sources often holds the template, the draft and the policies as well.
    rules = {version.digest for version in (template, draft, *policies) if version and version.digest}
    sources = [version for version in add_paths(collection, arguments.paths) if version.digest not in rules]
    return create_task(
        creator=None,
        goal=arguments.goal,
        sources=sources,
        policies=list(dict.fromkeys(policies)),
        template=template,
        draft=draft,
        playbook=arguments.playbook,
        web=arguments.web,
        model=arguments.model,
        brief=arguments.brief,
        language=arguments.language,
        limits=limits_from(arguments),
        reserved=True,
    )


def _add_one(collection: Collection, path: Path | None, complaint: str) -> DocumentVersion | None:
    versions = add_path(collection=collection, path=path) if path else []
    if len(versions) > 1:
        raise Refusal(f"{path}: {complaint}")
    return next(iter(versions), None)
