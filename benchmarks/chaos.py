"""Run tasks on a cluster while its parts fail, and check that nothing is lost or paid for twice.

    python -m benchmarks.chaos [--tasks 200] [--faults 60] [--seed 1] [--lease 5]

It starts its own PostgreSQL, Redis, two Celery workers and a scripted model. New tasks arrive before each
fault, which strikes once model calls are in flight. The seed fixes the faults' order and lengths; what they
hit depends on timing. It exits with 1 if a check in `promises.py` fails. The last line is JSON.
"""

import argparse
import json
import sys

from benchmarks.cluster import cluster


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tasks", type=int, default=200)
    parser.add_argument("--faults", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--lease", type=int, default=5, help="seconds")
    options = vars(parser.parse_args())
    lease = str(options.pop("lease"))
    # No call waits for its turn at the endpoint, so none is counted in flight before it is.
    with cluster(
        FLOWNEX_MODEL="scripted", FLOWNEX_MODEL_CONCURRENCY="100", FLOWNEX_LEASE_SECONDS=lease
    ) as servers:
        from benchmarks.storm import run

        result = run(servers, **options)
    print(json.dumps(result))
    return 1 if result["breaches"] else 0


if __name__ == "__main__":
    sys.exit(main())
