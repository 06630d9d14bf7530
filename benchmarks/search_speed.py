"""The speed of indexing and search on made-up text, and whether both databases rank it alike.

    python -m benchmarks.search_speed [--documents 1000] [--passages 100] [--pages 1000]

Words follow Zipf's law, so queries hold both common and rare ones. It starts a PostgreSQL and a Redis of its
own, and exits with 1 if the rankings differ.
"""

import argparse
import io
import os
import random
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate
from multiprocessing import get_context
from statistics import median, quantiles
from uuid import UUID

import django

from tests.support.servers import postgres, redis

QUERIES = 300
Ranking = list[tuple[str, int, float]]


class Author:
    def __init__(self) -> None:
        self.random = random.Random(1)
        self._words = ["".join(self.random.choices("bcdfghklmnprtvzaiou", k=6)) for _ in range(50_000)]
        self._weights = list(accumulate(1 / rank for rank in range(5, len(self._words) + 5)))

    def words(self, count: int) -> str:
        return " ".join(self.random.choices(self._words, cum_weights=self._weights, k=count))

    def sentence(self) -> str:
        return f"{self.words(2).title()} is the {self.words(5)} of {self.words(4)}."

    def markdown(self, passages: int) -> bytes:
        sections = (
            (self.words(2).title(), " ".join(self.sentence() for _ in range(7))) for _ in range(passages)
        )
        return "".join(f"# {heading}\n\n{text}\n\n" for heading, text in sections).encode()

    def pdf(self, pages: int) -> bytes:
        """Pages of 40 lines, about 500 words."""
        kids = " ".join(f"{4 + 2 * page} 0 R" for page in range(pages))
        objects = [
            "<</Type/Catalog/Pages 2 0 R>>",
            f"<</Type/Pages/Count {pages}/Kids[{kids}]/MediaBox[0 0 612 792]"
            "/Resources<</Font<</F 3 0 R>>>>>>",
            "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        ]
        for page in range(pages):
            text = (
                "BT /F 10 Tf 15 TL 60 720 Td " + "".join(f"({self.sentence()})' " for _ in range(40)) + "ET"
            )
            objects.append(f"<</Type/Page/Parent 2 0 R/Contents {5 + 2 * page} 0 R>>")
            objects.append(f"<</Length {len(text)}>>\nstream\n{text}\nendstream")
        parts = [
            "%PDF-1.4\n",
            *(f"{number} 0 obj\n{body}\nendobj\n" for number, body in enumerate(objects, 1)),
        ]
        *offsets, end = accumulate(map(len, parts))
        parts.append(f"xref\n0 {len(offsets) + 1}\n0000000000 65535 f \n")
        parts += [f"{offset:010} 00000 n \n" for offset in offsets]
        parts.append(f"trailer\n<</Size {len(offsets) + 1}/Root 1 0 R>>\nstartxref\n{end}\n%%EOF\n")
        return "".join(parts).encode()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--documents", type=int, default=1_000)
    parser.add_argument("--passages", type=int, default=100, help="in each document")
    parser.add_argument("--pages", type=int, default=1_000)
    arguments = parser.parse_args()
    rankings = []
    with postgres() as database, redis() as broker:
        for urls in (("", ""), (database.url, broker.url)):
            # Django's settings are read once, so each database gets a process.
            with tempfile.TemporaryDirectory() as home, ProcessPoolExecutor(1, get_context("spawn")) as pool:
                rankings.append(pool.submit(measure, home, *urls, arguments).result())
    same = sum(first == second for first, second in zip(*rankings, strict=True))
    print(f"The same hits and scores on both databases: {same} of {QUERIES} queries")
    sys.exit(same != QUERIES)


def measure(home: str, database_url: str, redis_url: str, size: argparse.Namespace) -> list[Ranking]:
    os.environ.update(FLOWNEX_HOME=home, DATABASE_URL=database_url, REDIS_URL=redis_url)
    os.environ["DJANGO_SETTINGS_MODULE"] = "flownex.settings"
    django.setup()
    from django.core.management import call_command

    from tenants.members import ensure_tenant
    from tenants.scope import tenant_scope

    call_command("migrate", verbosity=0)
    print("PostgreSQL" if database_url else "SQLite")
    author, pages, documents = Author(), size.pages, size.documents
    with tenant_scope(ensure_tenant(code="benchmark").pk):
        add("pdf", [author.pdf(1)])  # starts the reader's process
        for count in (pages // 10, pages):
            _versions, seconds = add("pdf", [author.pdf(count)])
            print(f"  a PDF of {count:,} pages: {seconds:.1f} s, {count / seconds:.0f} pages a second")
        versions, first = add("md", [author.markdown(size.passages) for _ in range(documents // 10)])
        more, rest = add("md", [author.markdown(size.passages) for _ in range(documents - documents // 10)])
        print(
            f"  {documents:,} documents: {first + rest:.0f} s, {1 + rest / first:.1f} times the first tenth"
        )
        return time_searches(author, versions + more)


def add(suffix: str, files: list[bytes]) -> tuple[list[UUID], float]:
    from knowledge.documents import add_upload, create_collection
    from knowledge.ingest import read_version

    collection, versions, started = create_collection(name=suffix), [], time.perf_counter()
    for number, data in enumerate(files):
        [version] = add_upload(collection=collection, name=f"{number}.{suffix}", stream=io.BytesIO(data))
        if problem := read_version(version.pk).problem:
            raise RuntimeError(problem)
        versions.append(version.pk)
    return versions, time.perf_counter() - started


def time_searches(author: Author, versions: list[UUID]) -> list[Ranking]:
    from knowledge.search import search
    from knowledge.search.index import index_of

    rankings, times, work = [], [], []
    for _ in range(QUERIES):
        query = author.words(author.random.randint(2, 12))
        started, worked = time.perf_counter(), time.process_time()
        hits = search(query, versions=versions)
        times.append((time.perf_counter() - started) * 1000)
        work.append((time.process_time() - worked) * 1000)
        rankings.append([(hit.passage.version.digest, hit.passage.position, hit.score) for hit in hits])
    index = index_of(versions)
    print(
        f"  search over {len(index):,} passages: median {median(times):.0f} ms,"
        f" 95th percentile {quantiles(times, n=20)[-1]:.0f} ms"
        f" ({quantiles(work, n=20)[-1]:.0f} ms of this process's processor time), first {times[0]:,.0f} ms;"
        f" index {index.size / 1e6:.0f} MB",
        flush=True,
    )
    return rankings


if __name__ == "__main__":
    main()
