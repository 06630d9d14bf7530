"""Run one real task, and measure the run and its report. Linux only.

python benchmarks/pack.py PACK [--show] [--model NAME]

PACK holds `documents/`, and `facts.json` with the goal (`task`) and `facts` that each have a `pattern`.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

FLOWNEX = Path(sys.executable).with_name("flownex")
SAMPLE_SECONDS = 0.05


def family(pid: int) -> Iterator[int]:
    yield pid
    with suppress(OSError):
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                yield from family(int(child))


def megabytes(pid: int) -> float:
    """Resident memory. Pages that processes share are counted for each, so a sum errs on the high side."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    except OSError:
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def flownex(*arguments: str | Path, model: str = "") -> tuple[str, float, float]:
    """A command's output, its seconds, and the peak megabytes of its process tree, in an empty home."""
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        chosen = {"FLOWNEX_HOME": home, "FLOWNEX_MODEL": model, "DATABASE_URL": "", "REDIS_URL": ""}
        started, peak = time.perf_counter(), 0.0
        process = subprocess.Popen([FLOWNEX, *arguments], env=os.environ | chosen, stdout=output)
        while process.poll() is None:
            peak = max(peak, sum(map(megabytes, family(process.pid))))
            time.sleep(SAMPLE_SECONDS)
        if process.returncode:
            sys.exit(f"flownex {arguments[0]} ended with status {process.returncode}.")
        output.seek(0)
        return output.read(), time.perf_counter() - started, peak


def quotes_found(claims: list[dict[str, Any]], documents: Path) -> list[bool]:
    """For each quote, whether it stands in its document as a fresh `flownex read` gives it."""
    texts: dict[str, str] = defaultdict(str)
    for line in flownex("read", documents)[0].split("\n")[:-1]:
        passage = json.loads(line)
        texts[passage["document"]] += passage["text"] + "\n"
    citations = (citation for claim in claims for citation in claim["citations"] if citation["quote"])
    return [citation["quote"] in texts[citation["document"]] for citation in citations]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("pack", type=Path)
    parser.add_argument("--show", action="store_true", help="print the report too")
    parser.add_argument("--model", default="", help="at OPENAI_BASE_URL; none by default")
    options = parser.parse_args()
    pack, documents = json.loads((options.pack / "facts.json").read_text("utf-8")), options.pack / "documents"

    output, seconds, peak = flownex("run", pack["task"], documents, "--format", "json", model=options.model)
    used = os.times()
    task = json.loads(output)
    report = task["report"]["markdown"]
    if options.show:
        print(report)
    found = [fact for fact in pack["facts"] if re.search(fact["pattern"], report, re.IGNORECASE)]
    for fact in pack["facts"]:
        print("found  " if fact in found else "missing", fact["fact"])
    quotes = quotes_found([claim for claim in task["claims"] if claim["in_report"]], documents)
    results = {
        "seconds": round(seconds, 1),
        "cpu_seconds": round(used.children_user + used.children_system, 1),
        "peak_mb": round(peak),
        "words": len(report.split()),
        "facts": len(pack["facts"]),
        "facts_found": len(found),
        "computed_facts_found": sum(fact["computed"] for fact in found),
        "quotes": len(quotes),
        "quotes_found": sum(quotes),
        "claims_not_verified": sum(claim["verdict"] != "verified" for claim in task["claims"]),
    }
    print(json.dumps(task["usage"] | results))


if __name__ == "__main__":
    main()
