"""Time and memory from a CSV file to its first query's answer, at two sizes.

python benchmarks/tables.py [--rows 500000]
"""

import argparse
import csv
import datetime
import os
import random
import subprocess
import sys
import tempfile
import time
from decimal import Decimal
from pathlib import Path

REGIONS = ("North", "South", "East", "West")


def write_orders(path: Path, rows: int) -> Decimal:
    """Write a table of eight columns, and return the sum of its amounts."""
    chance, total = random.Random(1), Decimal(0)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["order", "date", "region", "customer", "product", "units", "price", "amount"])
        for number in range(rows):
            units, price = chance.randint(1, 99), Decimal(chance.randint(100, 99_999)) / 100
            day = datetime.date(2022, 1, 1) + datetime.timedelta(days=chance.randrange(1_000))
            customer, product = f"Customer {chance.randrange(20_000)}", f"P-{chance.randrange(500)}"
            region = chance.choice(REGIONS)
            writer.writerow([f"{number:08}", day, region, customer, product, units, price, units * price])
            total += units * price
    return total


def query(path: Path, home: Path) -> tuple[str, float, float, float]:
    """The command's last line, its seconds, its CPU seconds, and the megabytes of its largest process."""
    command = [
        Path(sys.executable).with_name("flownex"),
        "sql",
        path,
        "--query",
        "SELECT sum(amount) FROM orders",
    ]
    started = time.perf_counter()
    with subprocess.Popen(
        command,
        env=os.environ | {"FLOWNEX_HOME": str(home)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        assert process.stdout
        output = process.stdout.read().decode()
        usage = os.wait4(process.pid, 0)[2]
    seconds = time.perf_counter() - started
    return output.splitlines()[-1], seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=500_000)
    rows = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as folder:
        path, home = Path(folder, "orders.csv"), Path(folder, "home")
        write_orders(path, 10)
        query(path, home)  # the first command sets up the data folder
        times = []
        for size in (rows // 10, rows):
            total = write_orders(path, size)
            answer, seconds, cpu, megabytes = query(path, home)
            if answer != f"{total.normalize():f}":
                sys.exit(f"The sum should be {total}, but the command printed: {answer}")
            times.append(seconds)
            print(f"{size:>9,} rows: {seconds:5.1f} s ({cpu:.1f} s of CPU), {megabytes:4.0f} MB")
        print(f"Ten times the rows took {times[1] / times[0]:.1f} times as long.")


if __name__ == "__main__":
    main()
