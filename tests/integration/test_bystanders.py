"""Trouble in one place leaves the rest served: a hung backend, an unread log, slow reads."""

import contextlib
import re
import subprocess
from types import SimpleNamespace

import pytest

from faults import LONG, SHORT, backend_state, insist, networked, outcome
from harness import Http, Line, binary, free_port, wait_until, write_config
from scraping import Metrics

pytestmark = pytest.mark.threads


@pytest.fixture
def serve_both(serve, database, sqlite):
    return lambda: serve(database.backend("hung", timeout=LONG),
                         sqlite.backend("sound", timeout="3s"),
                         rules=[{"match": "ORD*", "backend": "sound"}])


@networked
def test_a_hung_backend_that_was_never_seen_stalls_no_other(serve_both, database):
    database.server.freeze()
    server = serve_both()
    assert outcome(server.ask("NEXT ORD")) == "would_repeat", "the hung one may have drawn it"
    database.server.thaw()
    assert insist(server, "INV") == "INV0001"
    assert insist(server, "ORD") == "ORD0001"


@networked
def test_a_backend_that_hangs_at_the_start(serve_both, database):
    with serve_both() as earlier:
        assert [insist(earlier, prefix) for prefix in ("A", "ORD-A")] == ["A0001", "ORD-A0001"]
    database.server.freeze()
    server = serve_both()
    assert server.ask("NEXT ORD") == "OK ORD0001"
    assert server.ask("PEEK ORD") == "OK ORD0002"
    assert server.http().get("/readyz").status == 200
    database.server.thaw()
    assert insist(server, "INV") == "INV0001"


@pytest.fixture
def unread(sqlite, tmp_path):
    """A server that logs each refusal into a pipe, which is read only up to `ready`."""
    ports = {"line": free_port(), "http": free_port()}
    path = write_config(tmp_path / "c.yaml", {
        "backends": [sqlite.backend()], "log_level": "debug",
        "frontends": [{"plugin": name, "listen": f"127.0.0.1:{ports[name]}"} for name in ports]})
    with subprocess.Popen([binary(), "-c", path], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any(line.endswith(" ready\n") for line in process.stderr)
            with Line(("127.0.0.1", ports["line"])) as line:
                yield SimpleNamespace(process=process, line=line,
                                      http=lambda token: Http(("127.0.0.1", ports["http"])))
        finally:
            process.kill()


def flood_the_log(server):
    """Returns how many refusals it took to lose a line, and how many lines were lost."""
    for sent in range(500, 200_000, 500):
        server.line.send(f"NEXT A {'unknown' * 8}=1\n" * 500)
        assert {outcome(server.line.reply()) for _ in range(500)} == {"invalid"}
        if dropped := Metrics(server).total("log_lines_dropped_total"):
            return sent, dropped
    raise AssertionError("no line was dropped")


def test_lines_that_nobody_reads_are_dropped_and_counted(unread):
    process, line = unread.process, unread.line
    sent, dropped = flood_the_log(unread)
    assert (line.ask("PING"), line.ask("NEXT A")) == ("OK PONG", "OK A0001")
    process.terminate()
    log = process.stderr.read()
    assert process.wait() == 0
    assert len(re.findall(r"(?m)^\S+ debug .*unknown.*\n", log)) == sent - dropped


def test_an_unread_log_does_not_hold_up_the_stop(unread):
    process = unread.process
    flood_the_log(unread)
    process.terminate()
    assert wait_until(lambda: process.poll() is not None, "the server to stop")
    assert process.returncode == 0


# Keeps whoever reads the ledger busy, without a lock, until the sequence `gate` is drawn from.
GATE = """
CREATE SEQUENCE gate;
CREATE FUNCTION pass_gate() RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN
    WHILE NOT (SELECT is_called FROM gate) LOOP PERFORM pg_sleep(0.02); END LOOP;
    RETURN true;
END $$;
CREATE POLICY slow ON micro_seq_ledger USING ((SELECT pass_gate()));
ALTER TABLE micro_seq_ledger ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY"""
AT_THE_GATE = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"


def test_slow_reads_outlast_the_timeout_and_hold_up_nothing(serve, new_database):
    database = new_database("pgsql")
    server = serve(database.backend(timeout=SHORT), rules=[{"match": "INV*", "ledger": True}])
    assert [insist(server, prefix) for prefix in ("INV", "ORD")] == ["INV0001", "ORD0001"]
    database.script(GATE)
    with contextlib.ExitStack() as stack:
        readers = [stack.enter_context(server.line()) for _ in range(8)]
        for reader, text in zip(readers, ["LEDGER INV\n", "AUDIT INV\n"] * 4):
            reader.send(text)

        def overstayed():
            assert server.ask("PEEK ORD") == "OK ORD0002"
            assert backend_state(server)["up"]
            return database.sql(f"{AT_THE_GATE} AND now() - query_start > interval '2.5 s'")
        wait_until(overstayed, "a read to outlast the timeout")
        assert server.ask("NEXT ORD") == "OK ORD0002"
        database.sql("SELECT nextval('gate')")
        assert [reader.reply()[:3] for reader in readers] == ["OK "] * 8
    assert " is down" not in server.log
    assert Metrics(server).values("backend_up") == [1]


def test_a_slow_read_ends_when_the_database_does_freeze(serve, new_database):
    database = new_database("pgsql")
    server = serve(database.backend(timeout=SHORT), rules=[{"match": "INV*", "ledger": True}])
    insist(server, "INV")
    database.script(GATE)
    with server.line() as reader:
        reader.send("LEDGER INV\n")
        wait_until(lambda: database.sql(AT_THE_GATE), "the read to begin")
        database.server.freeze()
        assert outcome(reader.reply()) == "unavailable"
