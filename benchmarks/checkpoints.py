"""What a checkpoint of a large space costs, and what a change after it stores.

    python -m benchmarks.checkpoints [--files 10000] [--rounds 200]

It runs on SQLite, and on a PostgreSQL of its own. It exits with 1 if the 95th percentile of a checkpoint,
with its commit to the database, is 10 ms or more, or if more was stored than what changed.
"""

import argparse
import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median, quantiles

import django

from tests.support.servers import postgres, redis

TARGET_MS = 10
FILE_BYTES = 1_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--files", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=200)
    arguments, met = parser.parse_args(), []
    with postgres() as database, redis() as broker:
        for urls in (("", ""), (database.url, broker.url)):
            # Django's settings are read once, so each database gets a process.
            with tempfile.TemporaryDirectory() as home, ProcessPoolExecutor(1, get_context("spawn")) as pool:
                met.append(pool.submit(run, home, *urls, arguments.files, arguments.rounds).result())
    sys.exit(not all(met))


def run(home: str, database_url: str, redis_url: str, files: int, rounds: int) -> bool:
    os.environ.update(FLOWNEX_HOME=home, DATABASE_URL=database_url, REDIS_URL=redis_url, FLOWNEX_S3_BUCKET="")
    os.environ["DJANGO_SETTINGS_MODULE"] = "flownex.settings"
    django.setup()
    from django.core.management import call_command

    from tenants.members import ensure_tenant
    from tenants.scope import tenant_scope

    call_command("migrate", verbosity=0)
    print(f"{'PostgreSQL' if database_url else 'SQLite'}, a space of {files:,} files")
    with tenant_scope(ensure_tenant(code="benchmark").pk):
        return measure(files, rounds)


def measure(files: int, rounds: int) -> bool:
    from agfs import spaces

    def file(number: int, mark: str) -> spaces.Staged:
        return spaces.stage(f"data/{number % 100}/{number}.txt", f"{mark}{number}".encode().ljust(FILE_BYTES))

    root = spaces.create_space()
    spaces.commit(base=root, author="setup", files=[file(number, "first") for number in range(files)])
    taken, taking, committing, before = [], [], [], stored()
    for _ in range(rounds):
        started = time.perf_counter()
        taken.append(spaces.take_checkpoint(space_id=root.space_id, parent_id=root.pk, label="node"))
        taking.append(1_000 * (time.perf_counter() - started))
    between = stored()
    for number, base in enumerate(taken):
        started = time.perf_counter()
        spaces.commit(base=base, author="node", files=[file(number, "changed")])
        committing.append(1_000 * (time.perf_counter() - started))
    costs = (
        report("a checkpoint", taking, before, between),
        report("one changed file", committing, between, stored()),
    )
    whole = spaces.files(root.space_id, revision=taken[0].revision).filter(author="setup").count()
    print(f"  the first checkpoint still shows {whole:,} unchanged files")
    return quantiles(taking, n=20)[-1] < TARGET_MS and costs == ((1, 0), (1, FILE_BYTES)) and whole == files


def stored() -> tuple[int, int]:
    """The rows of all of AGFS's tables, and the bytes of content in them and in blobs."""
    from django.apps import apps

    from agfs.blobs import open_blob, stored_digests
    from agfs.models import FileVersion

    rows = sum(model._default_manager.count() for model in apps.get_app_config("agfs").get_models())
    size = sum(len(inline or b"") for inline in FileVersion.objects.values_list("inline", flat=True))
    for digest in stored_digests():
        with open_blob(digest) as blob:
            size += len(blob.read())
    return rows, size


def report(
    what: str, times: list[float], before: tuple[int, int], after: tuple[int, int]
) -> tuple[float, float]:
    rows, size = ((new - old) / len(times) for old, new in zip(before, after, strict=True))
    speed = f"median {median(times):.2f} ms, 95th percentile {quantiles(times, n=20)[-1]:.2f} ms"
    print(f"  {what}: {speed}; stores {rows:g} row and {size:,.0f} bytes of content")
    return rows, size


if __name__ == "__main__":
    main()
