"""Locks that others hold, and rows that fail, hurt only the requests that need them."""

import contextlib

import pytest

from faults import (LONG, SHORT, Traffic, assert_unbroken, codes, in_time, insist,
                    networked, outcome, together)
from harness import wait_until

pytestmark = pytest.mark.threads


@contextlib.contextmanager
def locked(database, prefix, wait=""):
    """Another program's transaction that holds the row; on SQLite, the whole file."""
    with contextlib.closing(database.connect()) as connection:
        cursor = connection.cursor()
        if database.driver == "sqlite":
            cursor.execute("BEGIN IMMEDIATE")
        else:
            (row,), = database.sql("SELECT id FROM mdm_sequence WHERE prefix = %s", [prefix])
            cursor.execute("BEGIN")
            cursor.execute(f"SELECT id FROM mdm_sequence WHERE id = {row} FOR UPDATE {wait}")
        yield cursor


def test_a_lock_held_past_the_timeout_is_unavailable(serve, database):
    server = serve(database.backend(timeout=SHORT))
    assert insist(server, "A") == "A0001"
    with locked(database, "A"):
        with in_time():
            assert outcome(server.ask("NEXT A")) == "unavailable"
        assert server.call("page").data["total"] == 1
    assert insist(server, "A") == "A0002"


def test_a_draw_waits_for_a_lock_and_sees_what_was_written_under_it(serve, database):
    server = serve(database.backend(timeout=LONG))
    assert server.ask("NEXT A") == "OK A0001"
    with server.line() as client, locked(database, "A") as other:
        client.send("NEXT A\n")
        assert server.call("page").data["total"] == 1  # gives the draw time to reach the lock
        other.execute("UPDATE mdm_sequence SET sequence = 7, version = version + 1")
        other.execute("COMMIT")
        assert client.reply() == "OK A0008"


@networked
def test_a_locked_row_does_not_fail_its_neighbours(serve, database):
    server = serve(database.backend(timeout="3s"))
    for prefix in ("AFTER", "HELD", "IDLE"):
        insist(server, prefix)
    with locked(database, "HELD"):
        replies = together(server, "NEXT HELD", "NEXT AFTER", "NEXT HELD", "NEXT IDLE", "NEXT NEW")
    assert [outcome(line) for line in replies] == [
        "unavailable", "AFTER0002", "unavailable", "IDLE0002", "NEW0001"]
    assert insist(server, "HELD") == "HELD0002"


REFUSE_BAD = {
    "sqlite": """CREATE TRIGGER bad BEFORE UPDATE ON mdm_sequence WHEN NEW.prefix = 'BAD'
                 BEGIN SELECT RAISE(ABORT, 'not this row'); END""",
    "pgsql": "ALTER TABLE mdm_sequence ADD CHECK (prefix <> 'BAD' OR sequence < 2)",
    "mysql": "ALTER TABLE mdm_sequence ADD CHECK (prefix <> 'BAD' OR sequence < 2)",
}


def test_a_statement_that_fails_for_one_row_does_not_fail_its_neighbours(serve, database):
    server = serve(database.backend(timeout=LONG))
    together(server, "NEXT A", "NEXT BAD", "NEXT C")
    database.script(REFUSE_BAD[database.driver])
    replies = together(server, "NEXT A", "NEXT BAD", "NEXT C key=k", "NEXT A")
    assert [outcome(line) for line in replies] == ["A0002", "internal", "C0002", "A0003"]
    assert database.counter("BAD") == 1


def test_prefixes_that_plain_sql_creates_first_are_drawn_from(serve, new_database):
    """Only PostgreSQL lets a writer in where a SERIALIZABLE read found nothing."""
    database = new_database("pgsql")
    server = serve(database.backend(timeout=LONG))
    assert insist(server, "A") == "A0001"
    with (contextlib.closing(database.connect()) as one,
          contextlib.closing(database.connect()) as other, server.line() as client):
        for rival, prefix in ((one, "B"), (other, "C")):
            rival.cursor().execute(
                "BEGIN; INSERT INTO mdm_sequence (prefix, sequence) VALUES (%s, 41)", [prefix])
        client.send("NEXT B\nNEXT C\n")
        for rival in (one, other):
            wait_until(lambda: database.sql(
                "SELECT pid FROM pg_stat_activity WHERE %s = ANY(pg_blocking_pids(pid))",
                [rival.get_backend_pid()]), "the server to wait for its rival")
            rival.cursor().execute("COMMIT")
        assert [outcome(client.reply()) for _ in "BC"] == ["B0042", "C0042"]


BUSY_SESSIONS = {
    "pgsql": "SELECT pid FROM pg_stat_activity WHERE usename = 'seq' AND state = 'active'",
    "mysql": "SELECT id FROM information_schema.processlist"
             " WHERE user = 'seq' AND command <> 'Sleep'",
}


def freeze_holding(server, database, prefix):
    """Tries to freeze a busy server between its write and its COMMIT."""
    server.freeze()
    wait_until(lambda: not database.sql(BUSY_SESSIONS[database.driver]), "statements to end")
    try:
        with locked(database, prefix, "NOWAIT"):
            server.thaw()
            return False
    except database.server.Error:
        return True


@networked
def test_a_frozen_server_does_not_lock_the_others_out(serve, database):
    frozen, other = (serve(database.backend(timeout=SHORT)) for _ in range(2))
    drawn = [insist(other, "A")]
    with Traffic(4, lambda _: insist(frozen, "A")) as traffic:
        traffic.flow()
        try:
            wait_until(lambda: freeze_holding(frozen, database, "A"), "a freeze in a transaction")
            drawn += [insist(other, "A") for _ in range(3)]
        finally:
            frozen.thaw()
        traffic.flow()
    assert_unbroken(drawn + traffic.results, "A", database)


def test_a_killed_server_leaves_no_lock_and_loses_no_code(serve, database):
    victim, other = (serve(database.backend(timeout=LONG)) for _ in range(2))
    with victim.line() as client:
        client.send("NEXT A\n" * 2000)
        drawn = [outcome(client.reply()) for _ in range(10)]
        victim.kill()
        with contextlib.suppress(ConnectionError):
            while True:
                drawn.append(outcome(client.reply()))
    assert drawn == codes("A", 1, len(drawn))
    assert int(other.call("next", prefix="A").data[1:]) > len(drawn)
