"""Restores that one witness cannot judge by itself: `a` and `b` each have their own."""

import json

import pytest

from backups import LEDGER, back_up, command, on_sqlite, wait_held, witness_of
from faults import outcome, together
from harness import cli


@pytest.fixture
def pair(serve, database):
    """Both have drawn, and the database stands at SO0010."""
    servers = serve(database, rules=LEDGER), serve(database, rules=LEDGER)
    for server in servers:
        server.line().ok("NEXT SO size=5")
    return servers


def stop(*servers):
    for server in servers:
        server.stop()


def assert_held(server, *prefixes):
    for line in together(server, *(f"NEXT {prefix}" for prefix in prefixes)):
        assert outcome(line) == "would_repeat" and "recover" in line
    wait_held(server)


def recover(a, b):
    """The manual's last two steps, for a backend that is held."""
    for server in (a, b):
        if not server.running:
            server.start()
        assert_held(server, "SO")  # answered only once its marks are in
    command(a, "recover")
    for server in (a, b):
        wait_held(server, False)


def go_back(restore, a, b):
    stop(a, b)
    restore()
    command(a, "recover", status=1)
    recover(a, b)


def test_a_backup_at_a_new_address_is_held(pair, database, new_database):
    a, b = pair
    restore = back_up(database, a)
    a.line().ok("NEXT MINE")
    together(b, "NEXT SO size=90", "NEXT THEIRS length=6")
    stop(a, b)
    elsewhere = new_database(database.driver)
    restore(elsewhere)
    for server in pair:
        server.configure({"backends": [elsewhere.backend()], "rules": LEDGER})

    a.start()
    assert_held(a, "SO", "THEIRS")
    assert str(witness_of(b)) in command(a, "recover", status=1)
    recover(a, b)
    assert together(a, "NEXT SO", "NEXT THEIRS", "NEXT MINE") == [
        "OK SO0101", "OK THEIRS000002", "OK MINE0002"]


@on_sqlite
def test_a_current_copy_at_a_new_address_is_not_held(pair, database, new_database):
    a, b = pair
    restore = back_up(database, a)
    stop(a, b)
    elsewhere = new_database("sqlite")
    restore(elsewhere)
    for server, code in [(a, "SO0011"), (b, "SO0012")]:
        server.configure({"backends": [elsewhere.backend()], "rules": LEDGER})
        server.start()
        assert server.ask("NEXT SO") == f"OK {code}"


def test_a_recover_that_names_another_witness_leaves_a_hold(pair, database):
    """`a` has lost nothing of its own, so only the operator knows of the restore."""
    a, b = pair
    a.stop()
    restore = back_up(database, b)
    b.line().ok("NEXT SO size=90")
    b.stop()
    restore()

    assert str(witness_of(b)) in command(a, "recover", status=1)
    a.start()
    assert_held(a, "SO")
    recover(a, b)
    assert a.ask("NEXT SO") == "OK SO0101"


def lower_by_force(server, sequence):
    row = server.call("info", prefix="SO").data
    server.call("update", id=row["id"], version=row["version"], sequence=sequence, force=True).data


def rewind(server, sequence):
    server.line().ok(f"REWIND SO {sequence} reason=typo")


def mistype(server, undo):
    """Jumps far ahead and back, which counts as an edit and reuses no number."""
    sequence = server.call("info", prefix="SO").data["sequence"]
    server.line().ok("ADVANCE SO 9000")
    undo(server, sequence)


@pytest.mark.parametrize("undo, rules", [(lower_by_force, []), (rewind, LEDGER)],
                         ids=["force", "rewind"])
@pytest.mark.parametrize("database, edits_between", [
    ("sqlite", 0), ("sqlite", 1), ("pgsql", 1), ("mysql", 1)], indirect=["database"])
def test_edits_that_a_second_restore_brings_back_excuse_no_later_mark(serve, database, undo, rules,
                                                                      edits_between):
    a, b = serve(database, rules=rules), serve(database, rules=rules)
    for server in (a, b):
        server.line().ok("NEXT SO size=5")
    before_the_edits = back_up(database, a)
    for server in (a, b):
        mistype(server, undo)
        server.line().ok("NEXT SO size=5")
    after_the_edits = back_up(database, a)

    go_back(before_the_edits, a, b)
    for _ in range(edits_between):
        mistype(a, undo)
    assert a.ask("NEXT SO") == "OK SO0021"
    assert b.line().ok("NEXT SO size=9")[-1] == "SO0030"

    go_back(after_the_edits, a, b)
    assert a.ask("NEXT SO") == "OK SO0031"


def test_a_rewind_that_a_restore_undid_cannot_be_made_again(pair, database):
    """The backup shows 11 to 9000 as a jump, but 11 to 15 have been drawn since."""
    a, b = pair
    a.line().ok("ADVANCE SO 9000")
    restore = back_up(database, a)
    rewind(a, 10)
    assert b.line().ok("NEXT SO size=5")[-1] == "SO0015"

    go_back(restore, a, b)
    for server in pair:
        assert outcome(server.ask("REWIND SO 10 reason=again")) == "would_repeat"
    assert a.ask("NEXT SO") == "OK SO9001"


def back_up_counters(database):
    database.sql("CREATE TABLE saved AS SELECT * FROM mdm_sequence")
    return lambda: database.script(
        "DELETE FROM mdm_sequence; INSERT INTO mdm_sequence SELECT * FROM saved;")


@pytest.mark.parametrize("first_step", ["a draw on a lost row", "recover"])
def test_a_restore_of_the_counters_alone_is_held(serve, database, first_step):
    a, b = serve(database), serve(database)
    for server in (a, b):
        server.line().ok("NEXT SO size=5")
    restore = back_up_counters(database)
    a.line().ok("NEXT SO size=5")
    together(b, "NEXT SO size=85", "NEXT THEIRS")
    stop(a, b)
    restore()

    if first_step == "recover":
        command(a, "recover", status=1)
    a.start()
    assert_held(a, "SO")
    assert_held(a, "THEIRS")
    recover(a, b)
    assert together(a, "NEXT SO", "NEXT THEIRS") == ["OK SO0101", "OK THEIRS0002"]


def export(server):
    """The counter of SO, and whether the command warned of lost commits."""
    done = cli("export", "-c", server.config_path)
    assert done.returncode == 0, done.stderr
    counter, = [record["sequence"] for record in map(json.loads, done.stdout.splitlines())
                if record["type"] == "sequence"]
    return counter, "lost commits" in done.stderr and "recover" in done.stderr


def test_export_warns_from_a_loss_until_the_hold_is_lifted(pair, database):
    a, b = pair
    restore = back_up(database, a)
    for server in pair:
        server.line().ok("NEXT SO size=5")
    assert export(a) == (20, False)
    stop(a, b)
    restore()
    assert export(a) == export(b) == (10, True)
    command(a, "recover", status=1)
    assert export(a) == (15, True)
    recover(a, b)
    assert export(a) == export(b) == (20, False)


def test_a_witness_that_the_first_never_met_is_heard_by_its_own_recover(serve, sqlite):
    """The manual's way round that limit."""
    a = serve(sqlite)
    a.line().ok("NEXT SO size=10")
    restore = back_up(sqlite, a)
    a.stop()
    b = serve(sqlite)
    b.line().ok("NEXT SO size=90")
    b.stop()
    restore()

    command(a, "recover")
    assert str(witness_of(a)) in command(b, "recover", status=1)
    recover(a, b)
    assert a.ask("NEXT SO") == "OK SO0101"


@on_sqlite
def test_a_lost_rewind_does_not_excuse_the_marks_of_another_witness(pair, database):
    a, b = pair
    before_the_rewind = back_up(database, a)
    mistype(a, rewind)
    stop(a, b)
    before_the_rewind()
    command(b, "recover", "--margin", 10)
    b.start()
    after_the_recovery = back_up(database, b)
    assert b.line().ok("NEXT SO size=2") == ["SO0021", "SO0022"]
    a.start()
    a.line().ok("NEXT OTHER")

    go_back(after_the_recovery, a, b)
    assert b.ask("NEXT SO") == "OK SO0023"
