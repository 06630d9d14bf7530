"""Record what this release offers and stores, for later ones to be held to.

    python -m tests.released.record

Run it once for each release, after setting the version. A release's folder is never changed afterwards.
"""

import argparse
import json
import re
import tempfile
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from flownex.cli import COMMANDS
from flownex.cli.startup import load_django, throw_away_home
from tests.docs.manual import ROOT
from tests.support.product import Product

HERE = Path(__file__).parent
SECRET_KEY = "the-key-of-the-recorded-backups-which-guards-nothing"


def interface():
    """One line for each route, parameter, field, command, flag and setting."""
    from flownex.api import api

    document, lines = api.get_openapi_schema(path_prefix="/api/v1/"), set()
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {re.sub(r'{.*?}', '{}', path)}"
            lines |= {route}
            lines |= {f"{route} ?{one['name']}" for one in operation["parameters"] if one["in"] != "path"}
            for part in ("requestBody", "responses"):
                names = _fields(operation.get(part), document["components"]["schemas"])
                lines |= {f"{route} {part} {name}" for name in names}
    for name in COMMANDS:
        import_module(f"flownex.cli.{name}").add_arguments(parser := argparse.ArgumentParser(add_help=False))
        lines |= {f"flownex {name}"}
        lines |= {f"flownex {name} {flag}" for flag in re.findall(r"--[\w-]+", parser.format_usage())}
    return lines | set(re.findall(r"FLOWNEX_[A-Z_\d]+", (ROOT / "docs/settings.md").read_text("utf-8")))


def _fields(tree, schemas):
    """The names at the top of each object that the tree leads to, and of the items of a page."""
    if isinstance(tree, dict) and "$ref" in tree:
        return _fields(schemas[tree["$ref"].rpartition("/")[2]], schemas)
    if isinstance(tree, dict) and "properties" in tree:
        return {*tree["properties"], *_fields(tree["properties"].get("items"), schemas)}
    branches = tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ()
    return {name for branch in branches for name in _fields(branch, schemas)}


def record_data(folder):
    from graphs.samples import SAMPLES

    tasks = []
    with tempfile.TemporaryDirectory() as home, Product(home, FLOWNEX_SECRET_KEY=SECRET_KEY) as product:
        product.api_key(tenant="local", role="admin")
        for sample in SAMPLES.values():
            given = (sample.goal, sample.sources, "--template", sample.template, "--policy", sample.policy)
            tasks.append(json.loads(product.run("run", *given, "--format", "json").stdout))
        bundle = ("--format", "bundle", "--output", folder / "bundle.zip")
        product.run("resume", tasks[0]["id"], *bundle).check_returncode()
        product.run("backup", folder / "backup.zip").check_returncode()
    (folder / "tasks.json").write_text(json.dumps(tasks, ensure_ascii=False), "utf-8")


if __name__ == "__main__":
    (release := HERE / version("flownex")).mkdir()
    with throw_away_home():
        load_django()
        (release / "interface.txt").write_text("".join(f"{line}\n" for line in sorted(interface())))
        record_data(release)
