"""micro-seq as one side of a comparison. A side is a context manager that yields a running Side,
and on leaving checks that the stored counters moved by exactly the number of replies."""

import contextlib

from . import stock
from .rig import expect, memory_mb, number

COUNTERS = "SELECT COALESCE(SUM(sequence), 0) FROM mdm_sequence"


class Side:
    """drive(seconds) gives a Sample. `pid` is None where no one process does the work."""

    def __init__(self, drive, pid=None, database=None):
        self.drive, self.pid, self.database = drive, pid, database
        self.replies = 0
        self.peak_mb = None

    def run(self, seconds):
        sample = self.drive(seconds)
        self.replies += sample.replies
        if self.pid:
            self.peak_mb = memory_mb(self.pid)
        return sample


@contextlib.contextmanager
def micro_seq(rig, driver="sqlite", load="", protocol="line", filled=None, counted=(),
              program=None, **config):
    """`filled` is one of stock.py's fillers. Each query in `counted` must also rise by one for
    each reply."""
    if filled:
        database, config = stock.filled(rig, filled, driver)
    else:
        database = rig.database(driver)
    with rig.serve(database, program, **config) as server:
        before = {query: number(database, query) for query in (COUNTERS, *counted)}
        side = Side(rig.generator(server.address(protocol)[1], protocol, load), server.pid,
                    database)
        yield side
    # Only now, because a cache gives back its unused numbers at a clean stop.
    for query, start in before.items():
        expect(f"the rise of {query}", number(database, query) - start, side.replies)


def keyed(rig, **options):
    return micro_seq(rig, load="--keys", counted=[stock.KEYS], **options)


def invoice(rig, **options):
    return micro_seq(rig, load=stock.INVOICE_LOAD, counted=[stock.KEYED_ENTRIES], **options,
                     **stock.INVOICE_CONFIG)


def previous_release(rig):
    return micro_seq(rig, program=rig.options.previous)
