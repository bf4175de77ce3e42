"""`micro-seq recover`, and the hold that it begins or ends."""

import re
import socket

import pytest

from backups import (LEDGER, assert_refused, back_up, command, entries, is_ready, is_wiped, resumed,
                     wait_held, wipe, witness_of)
from faults import SHORT, Traffic, assert_unbroken, insist, together
from harness import ROOT, Server, Sqlite, binary, cli, free_port, wait_until, write_config
from harness.docs import run_page
from scraping import Metrics


@pytest.fixture
def pair(serve, sqlite):
    """Two stopped servers, which had drawn up to SO0150 and SO0250, and the database at SO0100."""
    first, second = serve(sqlite), serve(sqlite)
    first.line().ok("NEXT SO size=50")
    second.line().ok("NEXT SO size=50")
    restore = back_up(sqlite, first)
    first.line().ok("NEXT SO size=50")
    together(second, "NEXT SO size=100", "NEXT THEIRS length=6")
    first.stop()
    second.stop()
    restore()
    return first, second


def test_a_hold_shows_everywhere_until_every_witness_is_heard(pair):
    first, second = pair
    first.configure({**first.config, "frontends": [
        {"plugin": plugin, "listen": f"127.0.0.1:{free_port()}"} for plugin in ("http", "line")]})
    first.start()
    awaited = f"{socket.gethostname()}:{witness_of(second)}"
    assert_refused(first.ask("NEXT SO"), "would_repeat", awaited)
    first.wait_log("error .*is held")
    assert Metrics(first).values("backend_held", backend="main") == [1]
    assert is_ready(first)
    assert command(first, "health") == "held\n"
    assert awaited in command(first, "export", status=1)

    second.start()
    wait_held(first, False)
    assert together(first, "NEXT SO", "NEXT THEIRS") == ["OK SO0251", "OK THEIRS000002"]
    assert Metrics(first).values("backend_held", backend="main") == [0]
    assert command(first, "health") == "ready\n"


def test_it_takes_your_word_and_a_silent_witness_leaves_the_hold(serve, sqlite):
    """`idle` has lost nothing of its own, so only the operator knows of the restore."""
    idle, busy = serve(sqlite), serve(sqlite)
    for server in (busy, idle):
        server.line().ok("NEXT SO size=5")
    idle.stop()
    restore = back_up(sqlite, busy)
    busy.line().ok("NEXT SO size=90")
    busy.stop()
    restore()

    report = command(idle, "recover", status=1)
    assert "--margin" in report and str(witness_of(busy)) in report
    idle.start()
    assert_refused(idle.ask("NEXT SO"), "would_repeat", witness_of(busy))
    busy.start()
    assert resumed(idle, "SO") == "SO0101"


def test_on_sound_running_servers_it_skips_no_number(serve, database):
    servers = serve(database), serve(database)
    with Traffic(2, lambda number: resumed(servers[number], "SO")) as traffic:
        traffic.flow()
        assert "raised 0 counters" in command(servers[0], "recover")
        traffic.flow()
    assert_unbroken(traffic.results, "SO", database)


def test_a_margin_stands_in_for_a_lost_witness_and_strikes_it_off(pair, sqlite):
    first, second = pair
    assert f"struck off the witnesses {socket.gethostname()}" in command(
        first, "recover", "--margin", 10)
    first.start()
    assert first.ask("NEXT SO") == "OK SO0161"
    restore = back_up(sqlite, first)
    assert first.ask("NEXT SO") == "OK SO0162"
    restore()
    assert first.ask("NEXT SO") == "OK SO0163"

    second.start()  # the margin was too small, which its marks put right
    wait_until(lambda: sqlite.counter("SO") == 250, "its marks")
    assert resumed(first, "SO") == "SO0251"


def test_a_lost_rewind_does_not_excuse_the_marks_of_another_witness(serve, sqlite):
    a, b = serve(sqlite, rules=LEDGER), serve(sqlite, rules=LEDGER)
    for server in (a, b):
        server.line().ok("NEXT SO size=5")
    before_the_rewind = back_up(sqlite, a)
    together(a, "ADVANCE SO 9000", "REWIND SO 10 reason=typo")
    a.stop()
    before_the_rewind()
    command(b, "recover", "--margin", 10)
    after_the_recovery = back_up(sqlite, b)
    assert b.line().ok("NEXT SO size=2") == ["SO0021", "SO0022"]
    a.start()
    resumed(a, "OTHER")
    b.stop()
    after_the_recovery()
    b.start()
    assert resumed(b, "SO") == "SO0023"


def test_a_witness_that_the_first_never_met_is_heard_when_it_starts(serve, sqlite):
    """The manual's way round that limit."""
    first = serve(sqlite)
    first.line().ok("NEXT SO size=10")
    restore = back_up(sqlite, first)
    first.stop()
    newest = serve(sqlite)
    newest.line().ok("NEXT SO size=90")
    newest.stop()
    restore()
    newest.start()
    assert_refused(newest.ask("NEXT SO"), "would_repeat", witness_of(first))
    first.start()
    assert resumed(first, "SO") == "SO0101"


def test_a_lost_database_is_made_again_from_the_witness(serve, database):
    with serve(database, witness="off") as earlier:
        earlier.line().ok("NEXT OLD size=500")
    server = serve(database.backend(timeout=SHORT), rules=LEDGER)
    insist(server, "ORD")
    together(server, "NEXT SO size=250 length=6", "DEFINE late pattern=L{n:2}")
    wipe(database)
    assert_refused(server.ask("NEXT SO"), "unavailable")
    assert "would create" in command(server, "recover", "--dry-run")
    assert is_wiped(database)

    assert "raised 3 counters" in command(server, "recover")
    assert [insist(server, each) for each in ("SO", "ORD", "OLD", "series=late")] == [
        "SO000251", "ORD0002", "OLD0501", "L01"]
    assert entries(server, "SO") == [("jump", 1, 250), ("draw", 251, 251)]


def test_a_dry_run_says_what_would_happen_and_changes_nothing(pair, sqlite):
    first, second = pair

    def contents():
        return [each.sql(f"SELECT * FROM {table}") for each in (sqlite, Sqlite(witness_of(first)))
                for table in ("mdm_sequence", "micro_seq_meta")]
    before = contents()
    report = command(first, "recover", "--dry-run")
    assert "would raise 1 counters" in report and str(witness_of(second)) in report
    assert "would add 1000" in command(first, "recover", "--dry-run", "--margin", 1000)
    assert "would give" in command(first, "recover", "--dry-run", "--forget")
    assert contents() == before


@pytest.mark.parametrize("margin", [0, 500])
def test_without_a_witness_it_demands_a_margin(serve, sqlite, margin):
    server = serve(sqlite, rules=LEDGER, witness="off")
    together(server, "NEXT SO size=100", "NEXT PO tenant=acme")
    assert "--margin" in command(server, "recover", status=1)
    assert_refused(server.ask("NEXT SO"), "would_repeat", "recover --margin")
    command(server, "recover", "--margin", margin)
    assert together(server, "NEXT SO", "NEXT PO tenant=acme") == [
        f"OK SO{101 + margin:04}", f"OK PO{2 + margin:04}"]
    assert server.call("ledger/audit", prefix="SO").data["lost"] == margin


def test_a_new_witness_does_not_vouch_for_what_was_drawn_before_it(serve, sqlite):
    with serve(sqlite, witness="off") as server:
        server.line().ok("NEXT SO size=100")
    server.configure({"backends": [sqlite.backend()]})
    assert "--margin" in command(server, "recover", status=1)


def test_a_margin_never_wraps_a_counter(serve, sqlite):
    server = serve(sqlite)
    server.line().ok(f"CREATE FULL sequence={2**63 - 5}")
    command(server, "recover", "--margin", 1000)
    assert sqlite.counter("FULL") == 2**63 - 1


def test_it_can_be_kept_to_one_backend(serve, sqlite, new_database):
    server = serve(sqlite, new_database("sqlite").backend("billing"),
                   rules=[{"match": "INV*", "backend": "billing"}])
    together(server, "NEXT ORD", "NEXT INV")
    command(server, "recover", "--backend", "billing", "--margin", 10)
    assert together(server, "NEXT ORD", "NEXT INV") == ["OK ORD0002", "OK INV0012"]


def test_forget_starts_again_on_purpose(serve, sqlite):
    server = serve(sqlite)
    assert insist(server, "ORD") == "ORD0001"
    wipe(sqlite)
    assert_refused(server.ask("NEXT ORD"), "unavailable")
    command(server, "recover", "--forget")
    assert insist(server, "ORD") == "ORD0001"
    server.restart()
    assert insist(server, "ORD") == "ORD0002"
    assert "went back" not in server.log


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


def test_the_manuals_table_quotes_messages_that_the_program_has():
    table = (ROOT / "docs/backup.md").read_text().split("| The message has |")[1].split("\n\n")[0]
    quotes = [quote for row in table.splitlines()[2:]
              for quote in re.findall("`(.*?)`", row.split("|")[1])]
    program = binary().read_bytes()
    assert quotes and [quote for quote in quotes if quote.encode() not in program] == []
