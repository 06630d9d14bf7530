"""`flownex search`: the Researcher's retrieval, on some files."""

import argparse

from flownex.cli.files import add_paths_argument, read_paths, read_text
from flownex.cli.terminal import print_json
from knowledge.search import Hit, embed_pending, search
from tenants.refusal import Refusal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_paths_argument(parser)
    parser.add_argument("--queries", required=True, metavar="FILE", help="one a line; - for standard input")
    parser.add_argument(
        "--top", default=10, type=_count, metavar="N", help="hits a query (default: %(default)s)"
    )


def run(arguments: argparse.Namespace) -> None:
    queries = _queries(arguments.queries)
    with read_paths(arguments.paths) as documents:
        versions = [version.pk for version in documents]
        embed_pending(versions=versions)
        for query in queries:
            hits = search(query, versions=versions, top=arguments.top) if query else []
            print_json({"query": query, "hits": [_hit_json(hit) for hit in hits]})


def _queries(name: str) -> list[str]:
    queries = [line.strip() for line in read_text(name).rstrip().split("\n")]
    if not any(queries):
        raise Refusal(f"{name} holds no queries.")
    return queries


def _hit_json(hit: Hit) -> dict[str, object]:
    passage = hit.passage
    return {
        "document": passage.version.document.name,
        "locator": passage.locator,
        "score": round(hit.score, 6),
    }


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number, 1 or more")
    return int(text)
