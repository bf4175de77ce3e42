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

from cluster import BLOCK, Cluster  # noqa: E402
from faults import FAULTS, Nemesis, decks  # noqa: E402
from gapless import MIXED_CALLERS  # noqa: E402
from harness import DRIVERS  # noqa: E402
from restores import Restorer  # noqa: E402
from workloads import SURVIVE_RESTORES, WORKLOADS  # noqa: E402

SHOWN = 3  # violations of each rule


def parse_arguments(arguments):
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("drivers", nargs="+", choices=DRIVERS, help="the databases to run on, one after another")
    add("--seed", type=int, default=1, help="chooses the requests and the faults (%(default)s)")
    add("--codes", type=int, default=100_000, help="least codes on each database (%(default)s)")
    add("--transactions", type=int, default=200,
        help="least gapless transactions on each database (%(default)s)")
    add("--callers", type=int, default=MIXED_CALLERS,
        help="gapless callers; beyond %(default)s, they use only the parallel sequences")
    add("--faults", type=int, default=20, help="least faults on each database (%(default)s)")
    add("--restores", type=int, default=0,
        help="least restores on each database, in place of --faults (%(default)s)")
    add("--shared-witness", action="store_true",
        help="one witness on a PostgreSQL server of its own, in place of a file for each server")
    add("--batch", type=int, default=BLOCK + 100, help="most codes in a draw (%(default)s)")
    add("--limit", type=float, default=150, help="most seconds on each database (%(default)s)")
    add("--timeout", type=float, default=0.5,
        help="the backend's, in seconds; short, so that a brief freeze outlasts it (%(default)s)")
    add("--pause", type=float, default=0.003, help="seconds between requests (%(default)s)")
    add("--calm", type=float, default=0.25, help="mean seconds between faults (%(default)s)")
    add("--only", action="append", choices=FAULTS, metavar="FAULT", help="deal no other faults")
    add("--workload", action="append", choices=WORKLOADS, help="run no other workloads")
    add("--off", action="append", default=[], choices=("witness", "overlap"),
        help="turn this guard off, to see the run fail")
    add("--program", help="the server to test (default: bin/micro-seq in SEQ_BUILD_DIR or build/)")
    options = parser.parse_args(arguments)
    possible = SURVIVE_RESTORES if options.restores else list(WORKLOADS)
    if options.workload == ["gapless"] and "sqlite" in options.drivers:
        parser.error("the workload gapless needs pgsql or mysql")
    options.workload = options.workload or possible
    if options.restores and not {"prefixes"} <= set(options.workload) <= set(possible):
        parser.error("--restores needs the workload prefixes, and does not allow billing")
    if options.shared_witness and "witness" in options.off:
        parser.error("--shared-witness and --off witness exclude each other")
    if options.callers < 1:
        parser.error("--callers must be at least 1")
    return options


def run(workloads, dealers, options):
    """Returns the faults dealt, and whether clients and dealers did enough within the limit."""
    clients = [client for workload in workloads.values() for client in workload.clients]

    def dealt():
        return {name: count for dealer in dealers for name, count in dealer.dealt.items()}

    def draws():
        return sum(client.draws for client in clients)

    def enough():
        return (sum(client.codes for client in clients) >= options.codes
                and sum(dealt().values()) >= (options.restores or options.faults)
                and all(dealt().values()) and all(each.did_enough() for each in workloads.values()))

    done = threading.Event()
    deadline = time.monotonic() + options.limit
    with ThreadPoolExecutor(len(clients) + len(dealers)) as pool:
        try:
            tasks = [*(pool.submit(dealer.run, done, options.calm, draws) for dealer in dealers),
                     *(pool.submit(client.run, done) for client in clients)]
            while not enough() and time.monotonic() < deadline:
                if any(task.exception() for task in wait(tasks, 0.1, FIRST_EXCEPTION).done):
                    break
        finally:
            done.set()
        for task in tasks:
            task.result()
    return dealt(), enough()


def torture(driver, folder, options):
    """Runs on one database, prints the result, and returns the violations."""
    with Cluster() as cluster:
        cluster.start(driver, folder, options)
        workloads = {name: make(cluster, options) for name, make in WORKLOADS.items()
                     if name in options.workload and (name, driver) != ("gapless", "sqlite")}
        restorer = Restorer(cluster, options) if options.restores else None
        # One dealer for the servers and one for the database, so that their faults overlap.
        dealers = [restorer] if restorer else [Nemesis(cluster, deck, options.seed)
                                               for deck in decks(cluster, options.only)]
        start = time.monotonic()
        passed = False
        try:
            faults, enough = run(workloads, dealers, options)
            seconds = time.monotonic() - start
            violations = []
            if restorer:
                workloads["prefixes"].clients.append(restorer.drawer)
                violations += restorer.violations
            for workload in workloads.values():
                violations += workload.judge()
            violations += cluster.false_alarms()
            passed = enough and not violations
        finally:
            if not passed:
                write_history(folder / "history", workloads)
    clients = [client for workload in workloads.values() for client in workload.clients]
    print(f"{driver}, seed {options.seed}: {sum(client.codes for client in clients):,} codes in "
          f"{sum(client.draws for client in clients):,} draws, {sum(faults.values()):,} "
          f"{'restores' if restorer else 'faults'}, {len(violations):,} violations, "
          f"{seconds:.0f} s, and {time.monotonic() - start - seconds:.0f} s to check")
    for title, counts in {"faults": faults, **({"copies": restorer.copies} if restorer else {}),
                          **{name: each.summary() for name, each in workloads.items()}}.items():
        print(f"  {title}:", ", ".join(f"{name} {n:,}" for name, n in sorted(counts.items())))
    show(violations)
    assert violations or enough, "too few codes, faults or kinds of request within the limit"
    return violations


def write_history(path, workloads):
    attempts = [each for workload in workloads.values() for each in workload.attempts]
    with open(path, "w") as history:
        history.writelines(f"{each}\n" for each in sorted(attempts, key=lambda each: each.start))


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
