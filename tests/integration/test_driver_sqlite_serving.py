"""A running server whose SQLite files are moved, removed or replaced."""

import re
import select
import subprocess
from pathlib import Path

import pytest
from faults import Traffic, assert_unbroken, insist, outcome, together
from harness import wait_until
from harness.process import PATIENCE
from harness.server import binary

pytestmark = pytest.mark.disk

PREFIXES = [f"P{number}X" for number in range(501)]


@pytest.fixture
def running(serve, sqlite):
    server = serve(sqlite)
    together(server, *(f"NEXT {prefix}" for prefix in PREFIXES))
    assert server.call("page").data["total"] == len(PREFIXES)
    return server


def assert_all_go_on(server, database, causes=()):
    assert insist(server, PREFIXES[0]) == f"{PREFIXES[0]}0002"
    assert together(server, *(f"NEXT {prefix}" for prefix in PREFIXES[1:])) \
        == [f"OK {prefix}0002" for prefix in PREFIXES[1:]]
    assert server.call("page").data["total"] == len(PREFIXES)
    assert re.findall("went back: (.*)", server.log) == list(causes), \
        "the database itself must have kept every commit"
    server.stop()
    assert database.sql("PRAGMA integrity_check") == [("ok",)]


def test_moved_away_and_back(running, sqlite, tmp_path):
    sqlite.path.rename(tmp_path / "away")
    for command in ("NEXT P0X", "PEEK P0X", "LIST"):
        assert outcome(running.ask(command)) == "unavailable"
    assert not sqlite.path.exists()
    (tmp_path / "away").rename(sqlite.path)
    assert_all_go_on(running, sqlite)


def test_an_idle_server_notices_that_the_file_is_gone(running, sqlite):
    sqlite.path.unlink()
    wait_until(lambda: running.ask("READY").startswith("ERR unavailable"), "the server to notice")
    running.wait_log(f"{sqlite.path} does not exist")
    assert outcome(running.ask("NEXT P0X")) == "unavailable"
    assert not sqlite.path.exists()


def test_a_current_copy_renamed_over_the_file(running, sqlite, tmp_path):
    sqlite.sql("VACUUM INTO %s", [str(tmp_path / "copy")])
    (tmp_path / "copy").rename(sqlite.path)
    assert_all_go_on(running, sqlite, ["its database is a copy"])


def test_the_log_removed(running, sqlite):
    Path(f"{sqlite.path}-wal").unlink()
    assert_all_go_on(running, sqlite)


def test_the_log_removed_and_the_server_killed_before_it_notices(serve, sqlite):
    server = serve(sqlite)
    assert server.ask("NEXT ORD") == "OK ORD0001"
    server.restart()
    assert server.ask("NEXT ORD") == "OK ORD0002"
    server.freeze()
    Path(f"{sqlite.path}-wal").unlink()
    server.kill()
    server.start()
    assert insist(server, "ORD") == "ORD0003"
    assert "went back" in server.log


def test_two_busy_servers_lose_nothing_with_their_log(serve, sqlite):
    servers = [serve(sqlite) for _ in range(2)]
    with Traffic(6, lambda number: insist(servers[number % 2], "A")) as traffic:
        for suffix in ("-wal", "-shm", "-lock") * 3:
            traffic.flow()
            Path(f"{sqlite.path}{suffix}").unlink(missing_ok=True)
        traffic.flow()
    for server in servers:
        server.stop()
    assert_unbroken(traffic.results, "A", sqlite)
    assert sqlite.sql("PRAGMA integrity_check") == [("ok",)]


def test_an_export_that_nobody_reads_keeps_no_log(running, sqlite):
    together(running, *(f"NEXT MORE{number}X" for number in range(1000)))
    with subprocess.Popen([binary(), "export", "-c", running.config_path],
                          stdout=subprocess.PIPE) as export:
        assert select.select([export.stdout], [], [], PATIENCE)[0]
        assert running.ask("NEXT A") == "OK A0001"
        assert sqlite.sql("PRAGMA wal_checkpoint(TRUNCATE)") == [(0, 0, 0)]
        assert export.poll() is None, "the pipe must be full"
        assert export.stdout.read().count(b"MORE") >= 1000
    assert export.returncode == 0
