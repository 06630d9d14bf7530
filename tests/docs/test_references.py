"""What the manual points to is there."""

import argparse
import re
import shlex
from importlib import import_module

from flownex.cli import COMMANDS
from tests.docs.manual import PAGES, ROOT, blocks, prose

_FOLDERS = "flownex|graphs|agents|knowledge|agfs|tenants|audit|templates|static|tests|benchmarks|deploy"


def links(page):
    found = re.findall(r"\]\(([^)#\s:]*)(?:#([^)]*))?\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = [
        (page.name, target.name, anchor)
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    for readme in ROOT.glob("README*.md"):
        assert set(PAGES) - {target for target, _anchor in links(readme)} == {readme}


def test_every_file_that_is_named_exists():
    named = {
        path
        for page in PAGES
        if page.name != "extending.md"  # which names files to be written
        for path in re.findall(rf"`((?:{_FOLDERS})/[\w./]+)`", prose(page))
    }
    assert len(named) > 20
    assert [path for path in named if not ((ROOT / path).exists() or (ROOT / "tests" / path).exists())] == []


def test_every_flownex_command_is_well_formed():
    code = "\n".join(block for page in PAGES for kind in ("sh", "console") for block in blocks(page, kind))
    lines = re.findall(r"(?:^|[ /(])flownex ([a-z][^\n\[&|)#]*)$", code.replace("\\\n", ""), re.M)
    assert len(lines) > 10
    for line in lines:
        name, *words = shlex.split(line)
        assert name in COMMANDS
        parser = argparse.ArgumentParser(prog=line)
        import_module(f"flownex.cli.{name}").add_arguments(parser)
        parser.parse_intermixed_args(words)


def test_the_path_of_a_claim_names_code_that_exists():
    named = re.findall(r"`(\w+)` in `([\w/]+)\.py`", prose(ROOT / "docs/architecture.md"))
    assert len(named) > 10
    assert [name for name, path in named if not hasattr(import_module(path.replace("/", ".")), name)] == []
