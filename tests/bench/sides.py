"""micro-seq as one side of a comparison. A side is a context manager that yields a running Side,
and on leaving checks that the stored counters moved by exactly the number of replies."""

import contextlib

from harness import Proxy

from . import stock
from .rig import client_path, expect, login, memory_mb, number

COUNTERS = "SELECT COALESCE(SUM(sequence), 0) FROM mdm_sequence"
SCRAMBLED_SERIES = [{"name": "order", "pattern": "T{n:#########:scramble=k3v9q}"}]
PLAIN_SERIES = [{"name": "order", "pattern": "T{n:9}"}]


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


def invoice(rig, load="", **options):
    return micro_seq(rig, load=f"{stock.INVOICE_LOAD} {load}", counted=[stock.KEYED_ENTRIES],
                     **options, **stock.INVOICE_CONFIG)


def order(rig, series):
    return micro_seq(rig, load="--command 'NEXT series=order'", series=series)


@contextlib.contextmanager
def shared_witness(rig, driver):
    database = rig.database(driver, "witness")
    witness = {key: value for key, value in database.backend().items() if key != "name"}
    with micro_seq(rig, driver, witness=witness) as side:
        yield side


@contextlib.contextmanager
def lone_invoice(rig, driver, delay):
    """One connection, with `delay` seconds added to each round trip to the database."""
    database = rig.database(driver)
    with Proxy(database.server.port) as proxy, \
            rig.serve(database, backends=[database.backend(port=proxy.port)],
                      **stock.INVOICE_CONFIG) as server:
        proxy.delay = delay
        side = Side(rig.generator(server.address("line")[1], "line",
                                  f"{stock.INVOICE_LOAD} --connections 1"), server.pid)
        yield side
    for query in (COUNTERS, stock.KEYED_ENTRIES):
        expect(query, number(database, query), side.replies)


@contextlib.contextmanager
def two_servers(rig, driver):
    database = rig.database(driver)
    with rig.serve(database) as first, rig.serve(database) as second:
        side = Side(rig.generator(first.address("line")[1], "line",
                                  f"--second-port {second.address('line')[1]}"))
        yield side
    expect(COUNTERS, number(database, COUNTERS), side.replies)


@contextlib.contextmanager
def gapless(rig, driver, mode):
    database = rig.database(driver)
    series = [{**stock.INVOICE_CONFIG["series"][0], "gapless": mode}]
    with rig.serve(database, series=series) as server:
        side = Side(lambda seconds: rig.sample(client_path("callers"), *login(database), seconds,
                                               server.address("line")[1]), server.pid)
        yield side
    expect(COUNTERS, number(database, COUNTERS), side.replies)


def previous_release(rig):
    return micro_seq(rig, program=rig.options.previous)
