#!/usr/bin/python3
"""Draws codes from several servers while breaking them, then checks what the clients saw."""

import argparse
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from checker import check  # noqa: E402
from client import Client  # noqa: E402
from cluster import Cluster  # noqa: E402
from faults import FAULTS, nemeses  # noqa: E402
from harness import DRIVERS  # noqa: E402

CLIENTS = 12
SHOWN = 3  # violations of each rule


def parse_arguments(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("drivers", nargs="+", choices=DRIVERS, help="the databases to run on, one after another")
    add("--seed", type=int, default=1, help="chooses the requests and the faults (%(default)s)")
    add("--codes", type=int, default=100_000, help="least codes on each database (%(default)s)")
    add("--faults", type=int, default=20, help="least faults on each database (%(default)s)")
    add("--limit", type=float, default=150, help="most seconds on each database (%(default)s)")
    add("--pause", type=float, default=0.003, help="seconds between requests (%(default)s)")
    add("--calm", type=float, default=0.25, help="mean seconds between faults (%(default)s)")
    add("--only", action="append", choices=FAULTS, metavar="FAULT", help="deal no other faults")
    add("--program", help="the server to test (default: bin/micro-seq in SEQ_BUILD_DIR or build/)")
    return parser.parse_args(arguments)


def run(cluster, options):
    """Returns the clients, the faults dealt, and whether both did enough within the limit."""
    clients = [Client(cluster.servers, f"c{index}", ("line", "http")[index % 2], options.seed)
               for index in range(CLIENTS)]
    dealers = nemeses(cluster, options.only, options.seed)

    def dealt():
        return {name: count for dealer in dealers for name, count in dealer.dealt.items()}

    def draws():
        return sum(client.draws for client in clients)

    def enough():
        return (sum(client.codes.total() for client in clients) >= options.codes
                and sum(dealt().values()) >= options.faults and all(dealt().values()))

    done = threading.Event()
    deadline = time.monotonic() + options.limit
    with ThreadPoolExecutor(len(clients) + len(dealers)) as pool:
        try:
            tasks = [*(pool.submit(dealer.run, done, options.calm, draws) for dealer in dealers),
                     *(pool.submit(client.run, done, options.pause) for client in clients)]
            while not enough() and time.monotonic() < deadline:
                if any(task.exception() for task in wait(tasks, 0.1, FIRST_EXCEPTION).done):
                    break
        finally:
            done.set()
        for task in tasks:
            task.result()
    return clients, dealt(), enough()


def torture(driver, folder, options):
    """Runs on one database, prints the result, and returns the violations."""
    with Cluster() as cluster:
        cluster.start(driver, folder, options.program)
        start = time.monotonic()
        clients, faults, enough = run(cluster, options)
        seconds = time.monotonic() - start
        history = cluster.conclude([each for client in clients for each in client.attempts])
        violations = check(history) + cluster.rewinds()
    (folder / "history").write_text("".join(
        f"{attempt}\n" for attempt in sorted(history.attempts, key=lambda each: each.start)))
    codes = sum((client.codes for client in clients), Counter())
    print(f"{driver}, seed {options.seed}: {codes.total():,} codes in "
          f"{sum(client.draws for client in clients):,} draws, "
          f"{sum(faults.values()):,} faults, {len(violations):,} violations, {seconds:.0f} s")
    for title, counts in {
        "codes": codes,
        "faults": faults,
        "outcomes": Counter(attempt.outcome for attempt in history.attempts),
        "ledger": Counter(entry.kind for ledger in history.ledgers.values() for entry in ledger),
    }.items():
        print(f"  {title}:", ", ".join(f"{name} {n:,}" for name, n in sorted(counts.items())))
    show(violations)
    assert violations or enough, "too few codes or faults within the limit"
    return violations


def show(violations):
    rules = Counter()
    for violation in violations:
        rules[violation.rule] += 1
        if rules[violation.rule] <= SHOWN:
            print(violation)


def main(arguments):
    options = parse_arguments(arguments)
    for driver in options.drivers:
        folder = Path(tempfile.mkdtemp(prefix="micro-seq-torture-"))
        passed = False
        try:
            passed = not torture(driver, folder, options)
        finally:
            if passed:
                shutil.rmtree(folder)
            else:
                print(f"FAILED on {driver}; the logs and the history are in {folder}")
        if not passed:
            return 1
    return 0


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)
    sys.exit(main(sys.argv[1:]))
