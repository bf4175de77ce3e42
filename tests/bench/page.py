"""Writes results into docs/benchmarks.md. Its tables are the only store of earlier results."""

import os
import re
import sqlite3
import subprocess
from pathlib import Path

from harness import Postgres
from harness.process import find_program

from . import chart
from .rig import Failure
from .rows import ROWS

START, END = "<!-- results -->", "<!-- end of results -->"
RATES = ("Row", "micro-seq", "Draws/s", "Beside", "Its draws/s", "Ratio", "At least", "Aim",
         "Target")
COSTS = ("Row", "p50 ms", "p99 ms", "Peak MB", "Peer's p50", "Peer's p99", "Peer's MB", "Rounds")
FIGURES = ("Figure", "Measured", "Target")


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def describe_machine(folder):
    def version(program):
        return re.search(r"\d+(\.\d+)+", output(program, "--version"))[0]

    model = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    filesystem = output("df", "--output=fstype", folder).split()[-1]
    return (f"Measured on {len(os.sched_getaffinity(0))} cores "
            f"({model[1] if model else os.uname().machine}), with the data on {filesystem}: "
            f"SQLite {sqlite3.sqlite_version}, PostgreSQL {version(Postgres.program('postgres'))}, "
            f"MariaDB {version(find_program('mariadbd'))}, "
            f"Redis {version(find_program('redis-server'))}.")


def rate_cells(result):
    row = result.row
    return (f"`{row.name}`", row.ours_label, f"{result.ours.rate:,.0f}", row.peer_label,
            f"{result.peer.rate:,.0f}", f"{result.ratio:.2f}", f"{row.floor:g}",
            f"{row.aim:g}" if row.aim else "–", result.verdict)


def cost_cells(result, seconds):
    cells = [f"`{result.row.name}`"]
    for side in (result.ours, result.peer):
        cells += [f"{side.p50_ms:.2f}", f"{side.p99_ms:.2f}",
                  f"{side.peak_mb:.1f}" if side.peak_mb else "–"]
    return (*cells, f"{len(result.ours.rates)} × {seconds:g} s")


def format_line(cells):
    return f"| {' | '.join(cells)} |"


def format_table(heading, lines):
    return "\n".join([format_line(heading), "|---" * len(heading) + "|", *map(format_line, lines)])


def merge(old_text, heading, new_lines):
    """The lines of a table by their first cell: the old ones, replaced or joined by the new."""
    table = old_text.partition(format_line(heading))[2].partition("\n\n")[0]
    old_lines = [line[2:-2].split(" | ") for line in table.splitlines()[2:]]
    return {cells[0]: cells for cells in (*old_lines, *new_lines)}


def in_row_order(lines):
    return [lines[f"`{name}`"] for name in ROWS if f"`{name}`" in lines]


def write(path, machine, results, figures, seconds):
    """Keeps the rows that were not run again, unless they came from another machine."""
    parts = re.split(f"{START}|{END}", path.read_text())
    if len(parts) != 3:
        raise Failure(f"{path} must hold {START} and {END}, once each")
    before, old, after = parts
    if machine not in old:
        old = ""
    rates = in_row_order(merge(old, RATES, map(rate_cells, results)))
    costs = in_row_order(merge(old, COSTS, (cost_cells(each, seconds) for each in results)))
    others = sorted(merge(old, FIGURES, figures).values(), key=lambda cells: cells[0].lower())

    blocks = [machine]
    if rates:
        picture = path.with_suffix(".svg")
        picture.write_text(chart.draw([dict(zip(RATES, cells)) for cells in rates]))
        blocks += [f"![Draws a second in each row of the table below]({picture.name})",
                   format_table(RATES, rates), format_table(COSTS, costs)]
    if others:
        blocks.append(format_table(FIGURES, others))
    path.write_text("\n\n".join([before + START, *blocks, END + after]))
