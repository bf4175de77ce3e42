"""The command line of scripts/bench."""

import argparse
import os
import signal
import sys
import tempfile
from pathlib import Path

from harness import ROOT

from . import measure, page
from .rig import Failure, Rig
from .rows import ROWS

NAMES = ["idle", *ROWS]
DEFAULT_NAMES = ["idle", *(name for name, row in ROWS.items() if row.by_default)]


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
    add("rows", nargs="*", metavar="ROW", help="what to measure; default: all but stored-*pgsql")
    add("--rounds", type=between(int, 1, 100), default=3, metavar="N", help="default 3")
    add("--seconds", type=between(float, 0.1, 3600), default=2, metavar="S",
        help="for each side in a round; default 2")
    add("--stored", type=between(int, 2, 10_000_000), default=1_000_000, metavar="N",
        help="sequences and keys in the stored-* rows; default a million")
    add("--soak", type=between(float, 1, 36_000), nargs="?", const=600, metavar="S",
        help="hold PostgreSQL under load (default 600 s), instead of the default rows")
    add("--build", type=Path, metavar="DIR", help="measure this build, as it stands")
    add("--data", type=Path, default="/var/tmp", metavar="DIR",
        help="where the databases go; default /var/tmp")
    add("--write", type=Path, nargs="?", const=ROOT / "docs" / "benchmarks.md", metavar="PAGE",
        help="put the results into docs/benchmarks.md and its chart")
    add("-v", "--verbose", action="store_true", help="print process ids and client commands")
    options = parser.parse_intermixed_args()

    for name in options.rows:
        if name not in NAMES:
            parser.error(f"unknown row {name}; the rows are {', '.join(NAMES)}")
    if not options.data.is_dir():
        parser.error(f"--data: {options.data} is not a folder")
    if options.write and not options.write.is_file():
        parser.error(f"--write: {options.write} is not a file")
    if options.build and not (options.build / "tests" / "bench" / "bench-load").exists():
        parser.error(f"--build: {options.build} is not a finished build with BUILD_TESTING on")
    options.rows = options.rows or ([] if options.soak else DEFAULT_NAMES)
    return options


def run(options):
    machine = page.describe_machine(options.data)
    print(machine, flush=True)
    results = []
    with tempfile.TemporaryDirectory(prefix="micro-seq-bench-") as folder, \
            Rig(options, folder) as rig:
        for name in options.rows:
            if name == "idle":
                measure.idle(rig)
            else:
                results.append(measure.compare(rig, ROWS[name]))
        if options.soak:
            measure.soak(rig)
    for what, measured, target in rig.figures:
        print(f"{what}: {measured} (target: {target})")
    if options.write:
        page.write(options.write, machine, results, rig.figures, options.seconds)
        print(f"Wrote {options.write}")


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
