"""How often a question's gold documents are among the top five hits.

    python benchmarks/retrieval.py FOLDER

Each sub-folder of FOLDER is a set, with documents.jsonl (name, text) and questions.jsonl (question,
documents). The documents are written as files and read as any folder is. The embedding settings apply.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

import django


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--top", type=int, default=5)
    arguments = parser.parse_args()
    sets = sorted(path.parent for path in arguments.folder.glob("*/questions.jsonl"))
    if not sets:
        parser.error(f"{arguments.folder} has no sub-folder with a questions.jsonl")
    with tempfile.TemporaryDirectory(prefix="flownex-benchmark-") as scratch:
        os.environ.update(
            FLOWNEX_HOME=scratch, DATABASE_URL="", REDIS_URL="", DJANGO_SETTINGS_MODULE="flownex.settings"
        )
        django.setup()
        from django.core.management import call_command

        call_command("migrate", verbosity=0)
        print(f"{'set':<16}{'questions':>10}{'any gold':>10}{'all gold':>10}")
        for folder in sets:
            found = gold_found(folder, Path(scratch, "sets", folder.name), arguments.top)
            some, every = mean(map(any, found)), mean(map(all, found))
            print(f"{folder.name:<16}{len(found):>10}{some:>10.3f}{every:>10.3f}", flush=True)


def gold_found(folder: Path, files: Path, top: int) -> list[list[bool]]:
    """For each question, whether each of its gold documents was hit."""
    from knowledge.documents import add_path, create_collection
    from knowledge.ingest import read_version
    from knowledge.search import embed_pending, search
    from tenants.members import ensure_tenant
    from tenants.scope import tenant_scope

    files.mkdir(parents=True)
    for document in records(folder / "documents.jsonl"):
        (files / Path(document["name"]).name).write_text(document["text"], encoding="utf-8")
    with tenant_scope(ensure_tenant(code="benchmark").pk):
        added = add_path(collection=create_collection(name=folder.name), path=files)
        read = [read_version(version.pk) for version in added]
        if problems := {version.problem for version in read} - {""}:
            raise SystemExit(f"{folder.name} was not read whole. {' '.join(problems)}")
        versions = [version.pk for version in read]
        embed_pending(versions=versions)
        found = []
        for question in records(folder / "questions.jsonl"):
            hits = search(question["question"], versions=versions, top=top)
            names = {hit.passage.version.document.name for hit in hits}
            found.append([name in names for name in question["documents"]])
    return found


def records(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


if __name__ == "__main__":
    main()
