"""A server's tools as the sandbox sees them. An answer is kept as a document, for claims to quote."""

import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from io import BytesIO
from typing import Any

from django.conf import settings
from django.utils import timezone

from agents.failures import Denied
from agents.mcp.models import McpTool
from agents.sandbox.tokens import Grant
from agents.tools.passages import view_of
from agents.tools.tool import Access, OpenArguments, Tool
from knowledge.documents import add_upload, create_collection
from knowledge.ingest import read_version
from knowledge.models import Document, DocumentVersion
from tenants.secrets import read_secret

ARGUMENT_CHARACTERS = 20_000  # so that a person can read all that they approve
NAMED_CHARACTERS = 30
ERROR_CHARACTERS = 2_000
MOST_PASSAGES = 200
TIMEOUT = 300  # the call, and the reading of its answer


class Answer(OpenArguments):
    """`passages` and their `version`, or an `error`, or a `note`."""


def mcp_tools() -> Iterator[Tool[OpenArguments, Answer]]:
    for row in McpTool.objects.select_related("server").order_by("server__name", "name"):
        yield Tool(
            name=row.full_name,
            description=_describe(row),
            purpose=row.description,
            arguments=OpenArguments,
            schema=row.schema,
            answer=Answer,
            run=partial(_call, row),
            summary=lambda arguments: _as_json(arguments.model_dump())[:500],
            permit=partial(_validate, row.schema),
            timeout=TIMEOUT,
            replay=not row.side_effects,  # the scheduler keeps its own record of those
            effect=row.effect,
        )


def _describe(row: McpTool) -> str:
    parts = [row.description, "Its answer comes as passages, which a claim can quote."]
    if row.side_effects:
        parts.append("It changes something outside: call it only if the sub-task asks for that, and once.")
    if rest := {name: row.schema[name] for name in ("required", "$defs") if row.schema.get(name)}:
        parts.append(f"More of its schema: {_as_json(rest)}")
    return " ".join(filter(None, parts))


def _validate(schema: Mapping[str, Any], arguments: OpenArguments, grant: Grant) -> None:
    from jsonschema import Draft202012Validator, validators
    from referencing import Registry

    given = arguments.model_dump(mode="json")
    if len(_as_json(given)) > ARGUMENT_CHARACTERS:
        raise Denied(f"The arguments are longer than {ARGUMENT_CHARACTERS:,} characters.")
    # An argument that the schema does not name could not be limited by a grant.
    if not schema.get("additionalProperties") and (
        unknown := given.keys() - schema.get("properties", {}).keys()
    ):
        raise Denied(f"There is no argument {min(unknown)[:60]!r}.")
    # Patterns are left to the server, as one could run for ever here. The empty registry fetches no `$ref`.
    skipped = dict.fromkeys(("pattern", "patternProperties"), lambda *_: ())
    dialect = validators.validator_for(schema, Draft202012Validator)
    validator = validators.extend(dialect, skipped)  # type: ignore[no-untyped-call]
    try:
        error = next(validator(schema, registry=Registry()).iter_errors(given), None)
    except Exception:
        raise Denied("The tool's schema cannot be applied.") from None
    if error:
        # Not the validator's own message, which repeats the value, and so perhaps a source's words.
        rule = _as_json({str(error.validator): error.validator_value})[:200]
        raise Denied(f"The arguments break the tool's schema at {error.json_path[:100]}: {rule}.")


def _call(row: McpTool, arguments: OpenArguments, access: Access) -> Answer:
    from agents.mcp.client import call_tool

    given, server = arguments.model_dump(mode="json"), row.server
    reply = call_tool(server.url, read_secret(server.key_name), row.name, given, access.check)
    if reply.is_error:
        return Answer.model_validate({"error": reply.text[:ERROR_CHARACTERS] or "The tool failed."})
    if not reply.text.strip():
        return Answer.model_validate({"note": "The tool succeeded, and gave no text."})
    version = _keep(f"{server.name}.{row.name}", given, reply.text, access.check)
    if version.problem:
        return Answer.model_validate(
            {"note": f"The tool succeeded. Its answer was not read: {version.problem}"}
        )
    passages = version.passages.select_related("version__document").order_by("position")[:MOST_PASSAGES]
    shown = [view_of(passage).model_dump() for passage in passages]
    return Answer.model_validate({"passages": shown, "version": str(version.pk)})


def _keep(tool: str, given: Mapping[str, object], text: str, check: Callable[[], None]) -> DocumentVersion:
    """Named after the call and dated, which is how a citation gives it."""
    # Longer values are a model's own prose, which must not reach a report by way of its references.
    short = (
        f"{name}={value if len(str(value)) <= NAMED_CHARACTERS else '…'}" for name, value in given.items()
    )
    asked = ", ".join(short).replace("/", " ").replace("\\", " ")
    name = f"{tool}({asked if len(asked) <= 100 else asked[:99] + '…'}).{'json' if _is_json(text) else 'md'}"
    [version] = add_upload(collection=create_collection(name=tool), name=name, stream=BytesIO(text.encode()))
    Document.objects.filter(pk=version.document_id).update(
        date=timezone.localdate(timezone=settings.FLOWNEX_TIME_ZONE)
    )
    return read_version(version.pk, check=check)


def _is_json(text: str) -> bool:
    try:
        return (
            isinstance(json.JSONDecoder().raw_decode(text.lstrip())[0], dict | list)
            and text.rstrip()[-1] in "]}"
        )
    except (ValueError, RecursionError):
        return False


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
