"""A throw-away PostgreSQL and Redis, with this process set up as one more member of the cluster."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from flownex.cli.startup import database, load_django
from tests.support.product import COMMAND, Product
from tests.support.servers import Server, postgres, redis

CHECKOUT = Path(__file__).resolve().parents[1]


@dataclass(frozen=True)
class Cluster:
    database: Server
    broker: Server
    product: Product


@contextmanager
def cluster(*, command: Sequence[str] = COMMAND, **environment: str) -> Iterator[Cluster]:
    """Django's models can be imported only inside the block."""
    with postgres() as store, redis() as broker, tempfile.TemporaryDirectory(prefix="flownex-") as home:
        # The tests run PostgreSQL without fsync. Of two values for a setting, it takes the later.
        store.stop()
        store._command += ["-c", "fsync=on", "-c", "max_connections=200"]
        store.start()
        environment |= {"DATABASE_URL": store.url, "REDIS_URL": broker.url, "PYTHONPATH": str(CHECKOUT)}
        with Product(home, command=command, **environment) as product:
            for name in [name for name in os.environ if name.startswith(("FLOWNEX_", "OPENAI_"))]:
                del os.environ[name]
            os.environ.update(product.environment)
            load_django()
            with database():
                yield Cluster(store, broker, product)
