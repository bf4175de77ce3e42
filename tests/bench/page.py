"""Writes results into docs/benchmarks.md. Its tables are the only store of earlier results."""

import os
import re
import sqlite3
import subprocess
import textwrap
from pathlib import Path

from harness import Postgres, binary
from harness.process import find_program

from . import chart
from .figures import FIGURES
from .rig import Failure
from .rows import ROWS

START, END = "<!-- results -->", "<!-- end of results -->"
RATES = ("Row", "micro-seq", "Draws/s", "p99 ms", "Beside", "Its draws/s", "Its p99", "Ratio",
         "At least", "Aim", "Rounds")
OTHERS = ("Row", "What", "Measured", "Target")


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def describe_machine(folder):
    def version(program):
        return re.search(r"\d+(\.\d+)+", output(program, "--version"))[0]

    model = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    filesystem = output("df", "--output=fstype", folder).split()[-1]
    return (f"micro-seq {version(binary())} on {len(os.sched_getaffinity(0))} cores "
            f"({model[1] if model else os.uname().machine}), with the data on {filesystem}: "
            f"SQLite {sqlite3.sqlite_version}, PostgreSQL {version(Postgres.program('postgres'))}, "
            f"MariaDB {version(find_program('mariadbd'))}, "
            f"Redis {version(find_program('redis-server'))}.")


def rate_cells(result, seconds):
    row, ours, peer = result.row, result.ours, result.peer
    return (f"`{row.name}`", row.ours_label, f"{ours.rate:,.0f}", f"{ours.p99_ms:.1f}",
            row.peer_label, f"{peer.rate:,.0f}", f"{peer.p99_ms:.1f}", f"{result.ratio:.2f}",
            *(f"{target:g}" if target else "–" for target in (row.floor, row.aim)),
            f"{len(ours.rates)} × {seconds:g} s")


def format_line(cells):
    return f"| {' | '.join(cells)} |"


def format_table(heading, lines):
    return "\n".join([format_line(heading), "|---" * len(heading) + "|", *map(format_line, lines)])


def merge(old_text, heading, names, new_lines):
    """The lines of a table in the order of `names`: the old ones, replaced or joined by the new."""
    table = old_text.partition(format_line(heading))[2].partition("\n\n")[0]
    old_lines = [line[2:-2].split(" | ") for line in table.splitlines()[2:]]
    lines = {cells[0]: cells for cells in (*old_lines, *new_lines)}
    return [lines[f"`{name}`"] for name in names if f"`{name}`" in lines]


def write(path, machine, expected, rates=(), others=()):
    """Keeps the rows that were not run again, unless they came from another machine or release.
    Names those of the `expected` rows that have no figure."""
    parts = re.split(f"{START}|{END}", path.read_text())
    if len(parts) != 3:
        raise Failure(f"{path} must hold {START} and {END}, once each")
    before, old, after = parts
    if machine not in old:
        old = ""
    rates, others = merge(old, RATES, ROWS, rates), merge(old, OTHERS, FIGURES, others)

    blocks = [machine]
    if rates:
        picture = path.with_suffix(".svg")
        picture.write_text(chart.draw([dict(zip(RATES, cells)) for cells in rates]))
        blocks += [f"![Draws a second in each row of the table below]({picture.name})",
                   format_table(RATES, rates)]
    if others:
        blocks.append(format_table(OTHERS, others))
    measured = {cells[0] for cells in (*rates, *others)}
    if missing := [f"`{name}`" for name in expected if f"`{name}`" not in measured]:
        blocks.append(textwrap.fill(f"Not measured: {', '.join(missing)}.", 100,
                                    break_on_hyphens=False))
    path.write_text("\n\n".join([before + START, *blocks, END + after]))
