"""Real restores under one witness. The rules themselves are tested in tests/rules."""

import json
import re
import shutil
from pathlib import Path

import pytest

from backups import LEDGER, assert_refused, back_up, command, copy_of, entries, wipe
from faults import as_lines, backend_state, guard_events, insist, sequence, together
from harness import ROOT, cli
from harness.compiler import link_seqapi


def go_back(server, database):
    """Kills the server at SO0250, and puts back a backup that was made at SO0100."""
    server.line().ok("NEXT SO size=100")
    restore = back_up(database, server)
    together(server, "NEXT SO size=150", "NEXT NEW size=7 length=6")
    server.kill()
    restore()
    assert (database.counter("SO"), database.counter("NEW")) == (100, None)
    return restore


def test_a_restore_while_the_server_is_away_and_another_under_it(serve, database):
    server = serve(database, rules=LEDGER)
    restore = go_back(server, database)
    server.start()
    assert together(server, "NEXT SO", "NEXT NEW") == ["OK SO0251", "OK NEW000008"]
    assert entries(server, "SO") == [("draw", 1, 100), ("jump", 101, 250), ("draw", 251, 251)]
    assert entries(server, "NEW") == [("jump", 1, 7), ("draw", 8, 8)]
    assert guard_events(server, "went_back") == 2
    server.wait_log("warn .*went back: SO .*100.*250")
    assert backend_state(server)["held"] is False

    server.restart()
    assert server.ask("NEXT SO") == "OK SO0252"
    assert "went back" not in server.log
    restore()
    assert insist(server, "SO") == "SO0253"


@pytest.mark.parametrize("database, how", [
    ("sqlite", "over the new tables"), ("mysql", "over the new tables"),
    ("pgsql", "emptied first")], indirect=["database"])
def test_a_backup_from_before_the_upgrade(serve, database, how):
    as_owner = "SET ROLE seq;" if database.driver == "pgsql" else ""
    dump = (ROOT / f"tests/install/fixtures/1.0.0/{database.driver}.sql").read_text("utf-8")
    database.script(as_owner + dump)
    server = serve(database)
    assert server.ask("NEXT ORD") == "OK ORD0003"
    server.stop()
    if how == "emptied first":
        wipe(database)
    else:
        for table in re.findall(r"CREATE TABLE \W?([\w.]+)", dump):
            database.sql(f"DROP TABLE {table}")
    database.script(as_owner + dump)
    server.start()
    assert server.ask("NEXT ORD") == "OK ORD0004"


def test_a_lost_write_ahead_log(serve, sqlite):
    server = serve(sqlite)
    assert server.ask("NEXT ORD") == "OK ORD0001"
    server.restart()
    assert server.ask("NEXT ORD") == "OK ORD0002"
    Path(f"{sqlite.path}-wal").unlink()
    server.kill()
    assert sqlite.counter("ORD") == 1
    server.start()
    assert server.ask("NEXT ORD") == "OK ORD0003"


def test_a_sqlite_file_moved_into_place(serve, sqlite, tmp_path):
    server = serve(sqlite)
    server.line().ok("NEXT SO size=100")
    backup = copy_of(sqlite, tmp_path / "backup")
    server.line().ok("NEXT SO size=150")
    sqlite.drop()
    shutil.move(backup.path, sqlite.path)
    assert insist(server, "SO") == "SO0251"
    assert server.call("info", prefix="SO").data["sequence"] == sqlite.counter("SO") == 251


@pytest.mark.parametrize("restarts", [False, True], ids=["running", "restarted"])
def test_a_restore_of_the_counters_alone(serve, sqlite, restarts):
    server = serve(sqlite)
    together(server, "ADVANCE WEB 10000", "NEXT SO size=100")
    sqlite.sql("CREATE TABLE saved AS SELECT * FROM mdm_sequence")
    assert together(server, "NEXT WEB1", "NEXT SO") == ["OK WEB10001", "OK SO0101"]
    if restarts:
        server.stop()
    sqlite.script("DELETE FROM mdm_sequence; INSERT INTO mdm_sequence SELECT * FROM saved;")
    if restarts:
        server.start()
    assert_refused(server.ask("NEXT WEB"), "overlap", "WEB10001")
    assert server.ask("NEXT SO") == "OK SO0102"


def test_reading_commands_change_nothing_and_those_that_vouch_refuse(serve, sqlite):
    server = serve(sqlite, rules=LEDGER)
    go_back(server, sqlite)
    for words in (["list"], ["show", "SO"], ["backends"], ["check"]):
        command(server, *words)
    for words in (["export"], ["audit", "SO"]):
        done = cli(*words, "-c", server.config_path)
        assert (done.returncode, done.stdout) == (1, "") and "recover" in done.stderr, done
    assert (sqlite.counter("SO"), sqlite.counter("NEW")) == (100, None)

    command(server, "recover")
    assert '"sequence":250' in command(server, "export")
    audit = json.loads(cli("audit", "SO", "--json", "-c", server.config_path).stdout)
    assert (audit["lost"], audit["complete"]) == (150, False)


def test_an_export_from_before_the_restore_undoes_it(serve, sqlite):
    server = serve(sqlite, rules=LEDGER)
    together(server, "NEXT SO size=100")
    restore = back_up(sqlite, server)
    together(server, "NEXT SO size=149", "NEXT SO key=k", "NEXT NEW length=6")
    server.stop()
    rescued = cli("export", "-c", server.config_path).stdout
    restore()
    command(server, "import", input=rescued)
    server.start()
    assert together(server, "NEXT SO key=k", "NEXT SO", "NEXT NEW") == [
        "OK SO0250", "OK SO0251", "OK NEW000002"]
    assert [kind for kind, _, _ in entries(server, "SO")] == ["draw"] * 4


def test_programs_and_commands_share_the_witness_of_their_configuration(serve, sqlite, tmp_path):
    server = serve(sqlite)
    restore = back_up(sqlite, server)
    server.stop()
    program = link_seqapi(ROOT / "examples/draw.c", tmp_path / "draw")
    assert cli(server.config_path, "API", program=program).stdout == "API0001\n"
    assert command(server, "next", "CLI") == "CLI0001\n"
    restore()
    server.start()
    assert together(server, "NEXT API", "NEXT CLI") == ["OK API0002", "OK CLI0002"]


def test_what_an_import_brings_is_marked(serve, sqlite):
    server = serve(sqlite)
    server.line().ok("NEXT A size=2")
    restore = back_up(sqlite, server)
    server.stop()
    command(server, "import", input=as_lines([sequence("A", 1, codeLength=5), sequence("SO", 5)]))
    restore()
    server.start()
    assert_refused(server.ask("NEXT A0"), "overlap", "A00001")
    assert server.ask("NEXT SO") == "OK SO0006"


def test_an_import_by_a_process_with_another_witness_is_marked_too(serve, sqlite):
    server, blind = serve(sqlite), serve(sqlite, witness="off")
    restore = back_up(sqlite, server)
    command(blind, "import", input=as_lines([sequence("SO", 5)]))
    blind.stop()
    server.line().ok("NEXT OTHER")
    server.stop()
    restore()
    server.start()
    assert server.ask("NEXT SO") == "OK SO0006"


def test_an_imported_edit_cancels_no_mark_of_a_database_that_is_behind(serve, sqlite):
    server = serve(sqlite)
    go_back(server, sqlite)
    command(server, "import", input=as_lines([{"type": "details", "prefix": "SO", "edits": 1}]))
    assert command(server, "next", "SO") == "SO0251\n"
