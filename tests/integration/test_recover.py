"""`micro-seq recover`, and the hold after a restore under several servers."""

import socket

import pytest

from backups import (LEDGER, back_up, command, entries, is_wiped, on_sqlite, wait_held, wipe,
                     witness_of)
from faults import SHORT, insist, outcome, together
from harness import Server, Sqlite, cli, wait_until, write_config
from harness.docs import run_page
from scraping import Metrics


@pytest.fixture
def pair(serve, database):
    """Two stopped servers, which had drawn up to SO0150 and SO0250, and the database at SO0100."""
    first, second = serve(database), serve(database)
    first.line().ok("NEXT SO size=50")
    second.line().ok("NEXT SO size=50")
    restore = back_up(database, first)
    first.line().ok("NEXT SO size=50")
    together(second, "NEXT SO size=100", "NEXT THEIRS length=6")
    first.stop()
    second.stop()
    restore()
    return first, second


def test_the_backend_is_held_until_every_witness_is_heard(pair):
    first, second = pair
    first.start()
    for line in together(first, "NEXT SO", "NEXT THEIRS"):
        assert outcome(line) == "would_repeat" and "recover" in line
    first.wait_log("is held")
    assert Metrics(first).values("backend_held", backend="main") == [1]
    assert first.http().get("/readyz").status == 200

    report = command(first, "recover", status=1)
    assert "--margin" in report
    assert socket.gethostname() in report and str(witness_of(second)) in report
    first.restart()
    assert outcome(first.ask("NEXT SO")) == "would_repeat"

    second.start()
    assert outcome(second.ask("NEXT SO")) == "would_repeat"
    command(first, "recover")
    for server in pair:
        wait_held(server, False)
    assert together(first, "NEXT SO", "NEXT THEIRS") == ["OK SO0251", "OK THEIRS000002"]
    assert second.ask("NEXT SO") == "OK SO0252"
    assert Metrics(second).values("backend_held", backend="main") == [0]


@on_sqlite
def test_the_steps_of_the_manual_with_recover_first(pair):
    first, second = pair
    command(first, "recover", status=1)
    first.start()
    assert outcome(first.ask("NEXT SO")) == "would_repeat"
    second.start()
    wait_held(second)
    command(first, "recover")
    wait_held(first, False)
    assert first.ask("NEXT SO") == "OK SO0251"


@on_sqlite
def test_a_margin_stands_in_for_a_lost_witness_and_strikes_it_off(pair, database):
    first, _ = pair
    command(first, "recover", "--margin", 1000)
    first.start()
    assert first.ask("NEXT SO") == "OK SO1151"

    restore = back_up(database, first)
    assert first.ask("NEXT SO") == "OK SO1152"
    first.stop()
    restore()
    first.start()
    assert first.ask("NEXT SO") == "OK SO1153"


@on_sqlite
def test_a_witness_that_was_struck_off_still_adds_its_marks(pair, database):
    first, second = pair
    command(first, "recover", "--margin", 0)
    assert database.counter("SO") == 150
    second.start()
    wait_until(lambda: database.counter("SO") == 250, "its marks")


def test_running_servers_add_their_marks_unasked(serve, database):
    servers = [serve(database) for _ in range(3)]
    for server in servers:
        server.line().ok("NEXT SO")
    restore = back_up(database, *servers)
    for server in servers:
        server.line().ok("NEXT SO size=10")
    restore()
    for server in servers:
        server.wait_log("is held")
    wait_until(lambda: database.counter("SO") == 33, "the highest mark")
    command(servers[0], "recover")
    assert [insist_after_hold(server) for server in servers] == ["SO0034", "SO0035", "SO0036"]


def insist_after_hold(server):
    wait_held(server, False)
    return insist(server, "SO")


def test_a_witness_newer_than_the_backup_is_remembered(serve, sqlite):
    first = serve(sqlite)
    first.line().ok("NEXT SO")
    restore = back_up(sqlite, first)
    with serve(sqlite) as newcomer:
        newcomer.line().ok("NEXT SO size=100")
    first.restart()
    first.line().ok("NEXT OTHER")
    first.stop()
    restore()
    first.start()
    assert outcome(first.ask("NEXT SO")) == "would_repeat"
    assert str(witness_of(newcomer)) in command(first, "recover", status=1)


def test_a_hold_stops_a_cache_as_well(serve, sqlite):
    cached, other = (serve(sqlite, rules=[{"match": "LOG*", "cache": 1000}]) for _ in range(2))
    other.line().ok("NEXT SO")
    assert cached.ask("NEXT LOG") == "OK LOG0001"
    restore = back_up(sqlite, other)
    other.line().ok("NEXT SO")
    restore()
    wait_held(cached)
    assert outcome(cached.ask("NEXT LOG")) == "would_repeat"


def test_a_lost_database_is_made_again_from_the_marks(serve, database):
    server = serve(database.backend(timeout=SHORT), rules=LEDGER)
    insist(server, "ORD")
    server.line().ok("NEXT SO size=250 length=6")
    wipe(database)
    assert outcome(server.ask("NEXT SO")) == "unavailable"
    command(server, "recover", "--dry-run")
    assert is_wiped(database)

    report = command(server, "recover")
    assert all(word in report for word in ("keys", "entries", "limits", "series"))
    assert [insist(server, "SO"), insist(server, "ORD")] == ["SO000251", "ORD0002"]
    assert entries(server, "SO") == [("jump", 1, 250), ("draw", 251, 251)]


def exported(server):
    """Without the log, whose lines tell the time."""
    done = cli("export", "-c", server.config_path)
    assert done.returncode == 0, done.stderr
    return done.stdout


@on_sqlite
def test_a_dry_run_changes_nothing(pair, database):
    first, _ = pair
    before = exported(first), witness_of(first).read_bytes()
    assert "--margin" in command(first, "recover", "--dry-run", status=1)
    command(first, "recover", "--dry-run", "--margin", 1000)
    command(first, "recover", "--dry-run", "--forget")
    assert (exported(first), witness_of(first).read_bytes()) == before
    assert database.counter("SO") == 100


def test_on_a_sound_database_it_skips_no_number(serve, sqlite):
    server = serve(sqlite)
    assert server.ask("NEXT SO") == "OK SO0001"
    command(server, "recover")
    assert server.ask("NEXT SO") == "OK SO0002"


@pytest.mark.parametrize("margin", [0, 500])
def test_without_marks_it_demands_a_margin(serve, sqlite, margin):
    server = serve(sqlite, rules=LEDGER)
    together(server, "NEXT SO size=100", "NEXT PO tenant=acme")
    server.stop()
    witness_of(server).unlink()
    assert "--margin" in command(server, "recover", status=1)
    assert sqlite.counter("SO") == 100
    command(server, "recover", "--margin", margin)
    server.start()
    assert together(server, "NEXT SO", "NEXT PO tenant=acme") == [
        f"OK SO{101 + margin:04}", f"OK PO{2 + margin:04}"]
    command(server, "audit", "SO")


def test_a_margin_never_wraps_a_counter(serve, sqlite):
    server = serve(sqlite)
    server.line().ok(f"CREATE FULL sequence={2**63 - 5}")
    command(server, "recover", "--margin", 1000)
    assert sqlite.counter("FULL") == 2**63 - 1


def test_it_can_be_held_to_one_backend(serve, sqlite, new_database):
    other = new_database("sqlite")
    server = serve(sqlite, other.backend("billing"),
                   rules=[{"match": "INV*", "backend": "billing"}])
    together(server, "NEXT ORD", "NEXT INV")
    command(server, "recover", "--backend", "billing", "--margin", 10)
    assert together(server, "NEXT ORD", "NEXT INV") == ["OK ORD0002", "OK INV0012"]


def test_forget_starts_again_on_purpose(serve, database):
    server = serve(database.backend(timeout=SHORT))
    assert insist(server, "ORD") == "ORD0001"
    wipe(database)
    assert outcome(server.ask("NEXT ORD")) == "unavailable"
    command(server, "recover", "--forget")
    assert insist(server, "ORD") == "ORD0001"
    server.restart()
    assert insist(server, "ORD") == "ORD0002"
    assert "went back" not in server.log


def test_forget_makes_a_copy_a_database_of_its_own(serve, sqlite, tmp_path):
    production, copy = serve(sqlite), Sqlite(tmp_path / "staging.db")
    production.line().ok("NEXT SO size=100")
    sqlite.sql("VACUUM INTO %s", [str(copy.path)])
    staging = serve(copy)
    command(staging, "recover", "--forget")
    assert staging.ask("NEXT SO") == "OK SO0101"
    restore = back_up(copy, staging)
    assert staging.ask("NEXT SO") == "OK SO0102"
    restore()
    assert staging.ask("NEXT SO") == "OK SO0103"  # not held for production's witness


@pytest.mark.parametrize("words, named", [
    ("--margin -1", "--margin"), ("--margin 1,000", "--margin"), ("--margin 1.5", "--margin"),
    ("--margin=", "--margin"), (f"--margin {2**63}", "--margin"),
    ("--margin 5 --forget", "--forget"), ("--backend other", "other"), ("main", "main")])
def test_wrong_usage_touches_nothing(sqlite, tmp_path, words, named):
    path = write_config(tmp_path / "c.yaml", {"backends": [sqlite.backend()]})
    done = cli("recover", "-c", path, *words.split())
    assert done.returncode == 2 and named in done.stderr
    assert list(tmp_path.iterdir()) == [path]


def test_the_examples_of_the_manual(tmp_path):
    backend = {"name": "main", "driver": "sqlite", "path": "micro-seq.db"}
    with Server({"backends": [backend]}, tmp_path) as server:
        assert server.ask("NEXT ORD") == "OK ORD0001"
        assert (server.folder / "micro-seq.db-lock").exists()
    run_page("docs/backup.md", server, {"MICRO_SEQ_CONFIG": str(server.config_path)})
