"""What micro-seq is compared with. Each is a context manager like those of sides.py."""

import contextlib
import math
import os
import re
import subprocess

from harness import Postgres, free_port, wait_until
from harness.process import find_program
from redis import ConnectionError as RedisDown, Redis

from .rig import Failure, Sample, client_path, expect, login, number
from .sides import COUNTERS, Side

NEXTVAL_LOGGED_SHARE = 0.05  # at its rate, logging every latency would slow pgbench down
LONGEST_CONNECTING = 8  # seconds

INVOICE_SCRIPT = """
local code = redis.call('GET', KEYS[3])
if code then return code end
local number = redis.call('INCR', KEYS[1])
code = string.format('INV-2026-%05d', number)
redis.call('SET', KEYS[3], code)
redis.call('XADD', KEYS[2], '*', 'number', number, 'code', code, 'key', KEYS[3])
return code"""

INVOICE_FUNCTION = """
CREATE TABLE counter (prefix text PRIMARY KEY, number bigint NOT NULL);
CREATE TABLE log (id bigserial PRIMARY KEY, key text NOT NULL UNIQUE, code text NOT NULL,
                  made_at timestamptz NOT NULL DEFAULT now());
INSERT INTO counter VALUES ('INV-2026-', 0);
CREATE FUNCTION invoice(wanted text) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    result text;
BEGIN
    SELECT code INTO result FROM log WHERE key = wanted;
    IF NOT FOUND THEN
        UPDATE counter SET number = number + 1 WHERE prefix = 'INV-2026-'
            RETURNING prefix || to_char(number, 'FM9999900000') INTO result;
        INSERT INTO log (key, code) VALUES (wanted, result);
    END IF;
    RETURN result;
END $$"""

INVOICE_PGBENCH_SCRIPT = r"""
\set key random(1, 1000000000000000000)
SELECT invoice(md5(:key));
"""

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


def redis_answers(client):
    with contextlib.suppress(RedisDown):
        return client.ping()


@contextlib.contextmanager
def redis_server(rig, durable):
    """Yields a client, the port and the process id."""
    port, folder = free_port(), rig.new_path()
    folder.mkdir()
    command = [find_program("redis-server"), "--bind", "127.0.0.1", "--port", str(port),
               "--save", "", "--appendonly", "yes" if durable else "no", "--appendfsync", "always"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        try:
            client = Redis("127.0.0.1", port)
            wait_until(lambda: redis_answers(client), "Redis to start")
            yield client, port, process.pid
        finally:
            process.terminate()


@contextlib.contextmanager
def redis(rig, load="", durable=True):
    with redis_server(rig, durable) as (client, port, pid):
        side = Side(rig.generator(port, "resp", load), pid)
        yield side
        expect("Redis's counter", int(client.get("ORD")), side.replies)


@contextlib.contextmanager
def redis_invoice(rig, load=""):
    with redis_server(rig, durable=True) as (client, port, pid):
        command = f"EVALSHA {client.script_load(INVOICE_SCRIPT)} 3 counter log {{key}}"
        side = Side(rig.generator(port, "resp", f"--command '{command}' {load}"), pid)
        yield side
        expect("Redis's counter", int(client.get("counter")), side.replies)
        expect("Redis's stream", client.xlen("log"), side.replies)


def percentile(ordered, share):
    """Not a number if the sample is empty, as it may be on a short run."""
    return ordered[int(share * len(ordered))] if ordered else math.nan


def pgbench(rig, database, script, clients, seconds, logged_share=1):
    folder = rig.new_path()
    folder.mkdir()
    (folder / "script").write_text(script)
    report = rig.run(
        Postgres.program("pgbench"), "--no-vacuum", "--protocol=prepared", "--file=script",
        f"--client={clients}", f"--jobs={min(clients, len(os.sched_getaffinity(0)))}",
        f"--time={math.ceil(seconds)}", "--log", f"--sampling-rate={logged_share}",
        "--host=127.0.0.1", f"--port={database.server.port}", "--username=postgres", database.name,
        cwd=folder, env={**os.environ, "LC_ALL": "C"})
    replies = int(re.search(r"actually processed: (\d+)", report)[1])
    if not replies and seconds < LONGEST_CONNECTING:  # pgbench's time includes connecting
        return pgbench(rig, database, script, clients, 2 * math.ceil(seconds), logged_share)
    tps = re.search(r"tps = ([\d.]+) \(without initial connection time", report)
    if not tps or re.search(r"failed transactions: [1-9]", report):
        raise Failure(report)
    latencies = sorted(int(line.split()[2]) / 1000 for log in folder.glob("pgbench_log.*")
                       for line in log.read_text().splitlines())
    return Sample(replies, replies / float(tps[1]), percentile(latencies, 0.5),
                  percentile(latencies, 0.99))


@contextlib.contextmanager
def pgsql_invoice(rig):
    database = rig.database("pgsql")
    database.script(INVOICE_FUNCTION)
    side = Side(lambda seconds: pgbench(rig, database, INVOICE_PGBENCH_SCRIPT, 64, seconds))
    yield side
    expect("the function's counter", number(database, "SELECT number FROM counter"), side.replies)
    expect("the function's log", number(database, "SELECT COUNT(*) FROM log"), side.replies)


@contextlib.contextmanager
def nextval(rig):
    database = rig.database("pgsql")
    database.sql("CREATE SEQUENCE ord")
    side = Side(lambda seconds: pgbench(rig, database, "SELECT nextval('ord');", 64, seconds,
                                        NEXTVAL_LOGGED_SHARE))
    yield side
    expect("the sequence", number(database, "SELECT last_value FROM ord"), side.replies)


@contextlib.contextmanager
def original(rig, driver):
    database = rig.database(driver)
    database.script(ORIGINAL_TABLE)

    def drive(seconds):
        if driver == "pgsql":
            return pgbench(rig, database, ORIGINAL_PGBENCH_SCRIPT, 1, seconds)
        return rig.sample(client_path("original"), *login(database), seconds)

    side = Side(drive)
    yield side
    expect("the original's counter", number(database, COUNTERS), side.replies)


@contextlib.contextmanager
def counter_row(rig, driver):
    database = rig.database(driver)
    database.script("CREATE TABLE counter (id int PRIMARY KEY, n bigint NOT NULL);"
                    "INSERT INTO counter VALUES (1, 0)")
    side = Side(lambda seconds: rig.sample(client_path("callers"), *login(database), seconds))
    yield side
    expect("the counter row", number(database, "SELECT n FROM counter"), side.replies)
