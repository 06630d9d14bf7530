"""Export a report of 200 pages or more in each format, from its rows to the stored file.

python benchmarks/exports.py [--sections 80] [--language en|zh] [--format F]...
"""

import argparse
import os
import random
import sys
import time
from pathlib import Path
from typing import Any

import django

sys.path.insert(0, str(Path(__file__).parent.parent))

TARGET_SECONDS = 10
SENTENCES = 50  # in a section, which also has a chart
WORDS = {
    "en": "revenue warehouse sensors rose fell during the quarter because of a late supplier and its costs ",
    "zh": "销售额 冷库 传感器 增长 下降 本季度 由于 供应商 延迟 以及 成本",
}


def store_long_report(sections: int, language: str) -> Any:
    from tests.graphs.reports.stored import store_claim, store_node, store_report, store_source, store_task

    chance, task = random.Random(1), store_task(language=language)
    space, stop = ("", "。") if language == "zh" else (" ", ".")

    def words(count: int) -> str:
        return space.join(chance.choices(WORDS[language].split(), k=count)).capitalize()

    body = {}
    for n in range(sections):
        node, source = store_node(task, f"part{n}"), store_source(task, f"source-{n}.pdf")
        claims = [store_claim(node, words(20) + stop, source, f"page {k // 5 + 1}") for k in range(SENTENCES)]
        rows = [[f"2025-{month:02}", chance.randrange(10**6)] for month in range(1, 13)]
        result = {"columns": ["Month", "Revenue"], "rows": rows}
        chart = store_claim(node, words(5) + stop, source, "rows 1-12", query=f"SELECT {n}", result=result)
        node.claims.filter(pk=chart.pk).update(chart=("bar", "line")[n % 2])
        body[f"{n + 1}. {words(3)}"] = [*(claims[k : k + 5] for k in range(0, SENTENCES, 5)), [chart]]
    return store_report(task, body)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sections", type=int, default=80)
    parser.add_argument("--language", choices=WORDS, default="en")
    parser.add_argument("--format", action="append")
    arguments = parser.parse_args()
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"  # a throw-away data folder
    django.setup()

    import pypdfium2
    from django.core.management import call_command
    from django.db import transaction

    from graphs.exports.formats import FORMATS
    from graphs.exports.storing import export_report
    from tenants.members import ensure_tenant
    from tenants.scope import tenant_scope

    call_command("migrate", verbosity=0)
    slowest = 0.0
    with tenant_scope(ensure_tenant(code="bench").pk):
        with transaction.atomic():
            task = store_long_report(arguments.sections, arguments.language).task
        print("format  seconds  CPU seconds  KB")
        for format in arguments.format or FORMATS:
            wall, cpu = time.perf_counter(), time.process_time()
            content = export_report(task=task, format=format, actor=None).content
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
            pages = f"  {len(pypdfium2.PdfDocument(content))} pages" if format == "pdf" else ""
            print(f"{format:6}  {wall:7.2f}  {cpu:11.2f}  {len(content) // 1024}{pages}", flush=True)
            slowest = max(slowest, wall)
    print(f"The slowest took {slowest:.1f} s; the target is {TARGET_SECONDS} s.")
    return int(slowest >= TARGET_SECONDS)


if __name__ == "__main__":
    sys.exit(main())
