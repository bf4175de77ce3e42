"""The command line of scripts/bench."""

import argparse
import math
import os
import signal
import sys
import tempfile
import time
from pathlib import Path

from harness import ROOT

from . import measure, page
from .figures import FIGURES, UPGRADES
from .rig import Failure, Rig
from .rows import ROWS

# These rows first fill a large database. They run last, so that a short run has all the others.
LARGE = ["invoice-stored", "audit", "look-ups", "tenants", "stored-keys-sqlite", "stored-sqlite",
         "searches", "start", "shapes", "many-tenants"]
ON_REQUEST = ["stored-pgsql", "stored-keys-pgsql", "soak"]
NEED_PREVIOUS = ["previous", *UPGRADES]
SMALL = [name for name in (*ROWS, *FIGURES) if name not in LARGE + ON_REQUEST + NEED_PREVIOUS]
NAMES = SMALL + LARGE + NEED_PREVIOUS + ON_REQUEST
GROUPS = {"small": SMALL, "large": LARGE}


def between(kind, lowest, highest):
    def number(text):
        if not lowest <= kind(text) <= highest:
            raise argparse.ArgumentTypeError(f"must be from {lowest:,} to {highest:,}")
        return kind(text)
    return number


def parse_options():
    parser = argparse.ArgumentParser(
        prog="scripts/bench", allow_abbrev=False,
        description="Measures micro-seq beside its peers, on loopback.",
        epilog=f"Rows: {', '.join(NAMES)}.")
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW",
        help=f"rows, or the group small or large; default: all but {', '.join(ON_REQUEST)}")
    add("--skip", action="append", default=[], metavar="ROW", help="leave this one out")
    add("--rounds", type=between(int, 1, 100), default=3, metavar="N", help="default 3")
    add("--seconds", type=between(float, 0.1, 3600), default=2, metavar="S",
        help="for each side in a round; default 2")
    add("--within", type=between(float, 1, 36_000), default=math.inf, metavar="S",
        help="begin no row after this many seconds")
    add("--stored", type=between(int, 100, 10_000_000), default=1_000_000, metavar="N",
        help="sequences, keys or invoices in a large database; default a million")
    add("--soak", type=between(float, 1, 36_000), default=600, metavar="S",
        help="how long the soak row lasts; default 600")
    add("--previous", type=Path, metavar="PROGRAM",
        help=f"an earlier release's micro-seq, which adds the rows {', '.join(NEED_PREVIOUS)}")
    add("--build", type=Path, metavar="DIR", help="measure this build, as it stands")
    add("--data", type=Path, default="/var/tmp", metavar="DIR",
        help="where the databases go; default /var/tmp")
    add("--write", type=Path, nargs="?", const=ROOT / "docs" / "benchmarks.md", metavar="PAGE",
        help="put the results into docs/benchmarks.md and its chart")
    add("-v", "--verbose", action="store_true", help="print process ids and client commands")
    options = parser.parse_intermixed_args()

    options.rows, options.skip = ([name for word in words for name in GROUPS.get(word, [word])]
                                  for words in (options.rows, options.skip))
    for name in options.rows + options.skip:
        if name not in NAMES:
            parser.error(f"unknown row {name}; the rows are {', '.join(NAMES)}")
    if not options.data.is_dir():
        parser.error(f"--data: {options.data} is not a folder")
    if options.write and not options.write.is_file():
        parser.error(f"--write: {options.write} is not a file")
    if options.build and not (options.build / "tests" / "bench" / "bench-load").exists():
        parser.error(f"--build: {options.build} is not a finished build with BUILD_TESTING on")
    if options.previous:
        options.previous = options.previous.resolve()
        if not options.previous.is_file():
            parser.error(f"--previous: {options.previous} is not a file")
    else:
        for name in NEED_PREVIOUS:
            if name in options.rows:
                parser.error(f"the row {name} needs --previous PROGRAM")
        options.skip += NEED_PREVIOUS
    chosen = options.rows or [name for name in NAMES if name not in ON_REQUEST]
    options.rows = [name for name in chosen if name not in options.skip]
    return options


def take(rig, name):
    """Measures one row, and returns its cells as page.write takes them."""
    if name in ROWS:
        return {"rates": [page.rate_cells(measure.compare(rig, ROWS[name]), rig.options.seconds)]}
    what, measured, target = FIGURES[name](rig)
    print(f"{name}: {what}\n  {measured} (target: {target})", flush=True)
    return {"others": [(f"`{name}`", what, measured, target)]}


def run(options):
    """Writes each row as it is known, so that a failure or an interruption costs no other."""
    machine = page.describe_machine(options.data)
    print(machine, flush=True)
    start, failed = time.monotonic(), []
    with tempfile.TemporaryDirectory(prefix="micro-seq-bench-") as folder, \
            Rig(options, folder) as rig:
        for index, name in enumerate(options.rows):
            if time.monotonic() - start > options.within:
                print(f"No time was left for: {' '.join(options.rows[index:])}", flush=True)
                break
            try:
                cells = take(rig, name)
            except Exception as failure:
                print(f"{name}: FAILED: {type(failure).__name__}: {failure}", file=sys.stderr)
                failed.append(name)
                continue
            if options.write:
                page.write(options.write, machine, SMALL + LARGE, **cells)
            print(f"  {time.monotonic() - start:.0f} s so far", flush=True)
    if failed:
        raise Failure(f"these rows failed: {' '.join(failed)}")


def main():
    options = parse_options()
    if options.build:
        os.environ["SEQ_BUILD_DIR"] = str(options.build)
    tempfile.tempdir = str(options.data.resolve())  # the harness puts its databases there too
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers are stopped
    try:
        run(options)
    except Failure as failure:
        sys.exit(f"bench: {failure}")
    except KeyboardInterrupt:
        sys.exit("bench: interrupted")


main()
