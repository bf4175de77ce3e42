"""The things that are measured. Each is a context manager that yields a running Side, and on
leaving checks that the stored counters moved by exactly the number of replies."""

import contextlib
import math
import os
import re
import statistics
import subprocess
from pathlib import Path

from harness import Postgres, Server, build_dir, free_port, wait_until
from harness.database import PASSWORD, USER
from harness.process import find_program
from redis import ConnectionError as RedisDown, Redis

from .rig import Failure, Sample, load_command

FILL_PATIENCE = 1800  # seconds
PGBENCH_LOGGED_SHARE = 0.05  # logging every latency would slow pgbench down

ORIGINAL_TABLE = """
CREATE TABLE mdm_sequence (id bigint PRIMARY KEY, seq_name varchar(127), prefix varchar(63),
                           sequence int, code_length int, version int, deleted int);
CREATE INDEX by_prefix ON mdm_sequence (prefix);
INSERT INTO mdm_sequence VALUES (1, 'ORD', 'ORD', 0, 4, 0, 0)"""

ORIGINAL_PGBENCH_SCRIPT = r"""
BEGIN ISOLATION LEVEL SERIALIZABLE;
SELECT seq_name, prefix, sequence, code_length, version FROM mdm_sequence
    WHERE deleted = 0 AND prefix = 'ORD' \gset
\set next :sequence + 1
UPDATE mdm_sequence SET sequence = :next, version = version + 1
    WHERE deleted = 0 AND prefix = 'ORD' AND version = :version;
COMMIT;
"""

COUNTERS = "SELECT COALESCE(SUM(sequence), 0) FROM mdm_sequence"
KEYS = "SELECT COUNT(*) FROM micro_seq_key"
SEQUENCES = "SELECT COUNT(*) FROM mdm_sequence"


def memory_mb(pid, field="VmHWM"):
    """Resident memory: VmHWM is the peak so far, VmRSS the present."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+) kB", status)[1]) * 1024 / 1e6


def number(database, query):
    return int(database.sql(query)[0][0])


def expect(what, found, wanted):
    if found != wanted:
        raise Failure(f"{what}: found {found:,}, expected {wanted:,}")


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


def serve(rig, database, **config):
    """micro-seq, once it has made its tables."""
    server = Server({"backends": [database.backend()], **config}, rig.folder)
    rig.trace(f"micro-seq is process {server.pid}, with {server.config_path}")
    server.ask("LIST")
    return server


def generator(rig, port, protocol, load):
    return lambda seconds: rig.sample(
        *load_command(port, "--protocol", protocol, *load.split(), "--seconds", seconds))


def filled_database(rig, driver):
    """A database with many sequences, and as many keys on the prefix that is then measured."""
    if driver not in rig.filled:
        count, database = rig.options.stored, rig.database(driver)
        print(f"Storing {count:,} sequences and keys in {driver}", flush=True)
        with serve(rig, database) as server:
            for what in (f"--prefixes {count} --in-turn", "--keys"):
                generator(rig, server.address("line")[1], "line",
                          f"{what} --pipeline 16 --requests {count}")(FILL_PATIENCE)
            peak = memory_mb(server.pid)
        expect("sequences", number(database, SEQUENCES), count + 1)
        expect("keys", number(database, KEYS), count)
        rig.figures.append((f"Peak memory while storing the sequences and keys in `{driver}`",
                            f"{peak:.1f} MB for {count:,} of each", "bounded"))
        rig.filled[driver] = database
    return rig.filled[driver]


@contextlib.contextmanager
def micro_seq(rig, driver="sqlite", load="", protocol="line", cache=0, filled=False):
    database = filled_database(rig, driver) if filled else rig.database(driver)
    rules = {"rules": [{"match": "*", "cache": cache}]} if cache else {}
    with serve(rig, database, **rules) as server:
        counters, keys = number(database, COUNTERS), number(database, KEYS)
        side = Side(generator(rig, server.address(protocol)[1], protocol, load), server.pid,
                    database)
        yield side
    # Only now, because a cache gives back its unused numbers at a clean stop.
    expect("micro-seq's counters", number(database, COUNTERS) - counters, side.replies)
    expect("micro-seq's keys", number(database, KEYS) - keys,
           side.replies if "--keys" in load else 0)


def redis_answers(client):
    with contextlib.suppress(RedisDown):
        return client.ping()


@contextlib.contextmanager
def redis(rig, load="", durable=True):
    port, folder = free_port(), rig.new_path()
    folder.mkdir()
    command = [find_program("redis-server"), "--bind", "127.0.0.1", "--port", str(port),
               "--save", "", "--appendonly", "yes" if durable else "no", "--appendfsync", "always"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        try:
            client = Redis("127.0.0.1", port)
            wait_until(lambda: redis_answers(client), "Redis to start")
            side = Side(generator(rig, port, "resp", load), process.pid)
            yield side
            expect("Redis's counter", int(client.get("ORD")), side.replies)
        finally:
            process.terminate()


def pgbench(rig, database, script, clients, seconds):
    folder = rig.new_path()
    folder.mkdir()
    (folder / "script").write_text(script)
    report = rig.run(
        Postgres.program("pgbench"), "--no-vacuum", "--protocol=prepared", "--file=script",
        f"--client={clients}", f"--jobs={min(clients, len(os.sched_getaffinity(0)))}",
        f"--time={math.ceil(seconds)}", "--log",
        f"--sampling-rate={PGBENCH_LOGGED_SHARE if clients > 1 else 1}",
        "--host=127.0.0.1", f"--port={database.server.port}", "--username=postgres", database.name,
        cwd=folder, env={**os.environ, "LC_ALL": "C"})
    # There is no rate if connecting took all the time.
    tps = re.search(r"tps = ([\d.]+) \(without initial connection time", report)
    if not tps or re.search(r"failed transactions: [1-9]", report):
        raise Failure(report)
    replies = int(re.search(r"actually processed: (\d+)", report)[1])
    percentiles = statistics.quantiles(
        (int(line.split()[2]) / 1000
         for log in folder.glob("pgbench_log.*") for line in log.read_text().splitlines()), n=100)
    return Sample(replies, replies / float(tps[1]), percentiles[49], percentiles[98])


@contextlib.contextmanager
def nextval(rig):
    database = rig.database("pgsql")
    database.sql("CREATE SEQUENCE ord")
    side = Side(lambda seconds: pgbench(rig, database, "SELECT nextval('ord');", 64, seconds))
    yield side
    expect("the sequence", number(database, "SELECT last_value FROM ord"), side.replies)


@contextlib.contextmanager
def original(rig, driver):
    database = rig.database(driver)
    database.script(ORIGINAL_TABLE)

    def drive(seconds):
        if driver == "pgsql":
            return pgbench(rig, database, ORIGINAL_PGBENCH_SCRIPT, 1, seconds)
        return rig.sample(build_dir() / "tests" / "bench" / "bench-original",
                          database.server.port, database.name, USER, PASSWORD, seconds)

    side = Side(drive)
    yield side
    expect("the original's counter", number(database, COUNTERS), side.replies)
