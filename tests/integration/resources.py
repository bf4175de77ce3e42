"""A server's memory, CPU and descriptors: caps on them, and readings from /proc."""

import contextlib
import os
import re
import time
from pathlib import Path

from frontends import Session, frontends
from harness import wait_until

MIB = 1 << 20
SANITIZED = "address" in os.environ.get("SEQ_SANITIZE", "")


def serve_capped(serve, database, mebibytes=128, descriptors=None, **config):
    """A server that dies if it outgrows the cap, which fails the test when it is stopped.

    AddressSanitizer reserves terabytes, so no rlimit suits it. It watches resident memory itself,
    and gets three times the room for its shadow memory and red zones.
    """
    wrapper = ["prlimit", *([f"--nofile={descriptors}"] if descriptors else [])]
    if not os.environ.get("SEQ_SANITIZE"):
        wrapper.append(f"--data={mebibytes * MIB}")
    options = f"hard_rss_limit_mb={3 * mebibytes}:quarantine_size_mb=4"
    return serve(database, wrapper=wrapper, **{"frontends": frontends(), **config},
                 env={"ASAN_OPTIONS": f"{os.environ.get('ASAN_OPTIONS', '')}:{options}"})


def peak_memory(server):
    status = Path(f"/proc/{server.pid}/status").read_text()
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", status)[1])


@contextlib.contextmanager
def growing_less_than(server, mebibytes):
    """Finer than the cap: bounds what the block adds to the most memory ever resident."""
    before = peak_memory(server)
    yield
    assert peak_memory(server) - before < (4 if SANITIZED else 1) * mebibytes * MIB


def open_descriptors(server):
    return len(os.listdir(f"/proc/{server.pid}/fd"))


def cpu_ticks(server):
    user, system = Path(f"/proc/{server.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return int(user) + int(system)


def wait_idle(server):
    """Returns once the server has nothing left to do. One that spins never gets there."""
    def rested():
        before = cpu_ticks(server)
        time.sleep(0.15)
        threads = Path(f"/proc/{server.pid}/task").glob("*/stat")
        # On a busy machine a thread can want the CPU for that long without getting a tick.
        return cpu_ticks(server) == before and all(
            stat.read_text().rpartition(")")[2].split()[0] == "S" for stat in threads)
    wait_until(rested, "the server to stop using the CPU")


def assert_serving(server, plugin, ca=None):
    with Session(server, plugin, ca=ca) as bystander:
        assert bystander.run("next", prefix="BYSTANDER") == "ok"


@contextlib.contextmanager
def locked(sqlite):
    """Holds the database's write lock, so that draws pile up."""
    with contextlib.closing(sqlite.connect()) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield
