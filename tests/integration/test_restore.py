"""A counter that goes back: by a restore, which is healed, or by an edit, which is refused."""

import json

import pytest

from backups import back_up, command
from faults import guard_events, insist, outcome, together
from harness import cli


@pytest.fixture
def restored(server, database):
    """The server had reached SO0250 when the database went back to SO0100."""
    server.line().ok("NEXT SO size=100")
    restore = back_up(database, server)
    for _ in range(3):
        last = server.line().ok("NEXT SO size=50")[-1]
    restore()
    assert last == "SO0250"
    return server


def test_the_server_goes_on_above_what_it_gave_out(restored, database):
    assert together(restored, "NEXT SO", "NEXT SO") == ["OK SO0251", "OK SO0252"]
    assert restored.ask("NEXT SO") == "OK SO0253"
    assert database.counter("SO") == 253
    line = restored.wait_log(r".*went back.*")[0]
    assert "SO" in line and "250" in line and "100" in line
    assert guard_events(restored, "went_back") == 1


@pytest.mark.parametrize("command", ["NEXT SO size=0", "ADVANCE SO 120", "UPDATE id=1 remark=x"])
def test_other_operations_do_not_make_it_forget(restored, command):
    for _ in range(5):  # enough to take `version` past the remembered one
        restored.line().ok(command)
    assert restored.ask("NEXT SO") == "OK SO0251"


def test_without_a_witness_only_a_running_server_notices(serve, sqlite):
    server = serve(sqlite, witness="off")
    server.line().ok("NEXT SO size=100")
    restore = back_up(sqlite, server)
    server.line().ok("NEXT SO size=150")
    restore()
    assert server.ask("NEXT SO") == "OK SO0251"
    server.stop()
    restore()
    server.start()
    assert server.ask("PEEK SO") == "OK SO0101"


def test_a_row_that_the_backup_lacks_comes_back_at_its_width(server, database):
    restore = back_up(database, server)
    assert server.line().ok("NEXT SO size=250 length=6")[-1] == "SO000250"
    restore()
    assert server.ask("NEXT SO") == "OK SO000251"
    assert guard_events(server, "went_back") == 1


def test_a_reused_id_is_not_taken_for_a_rename(serve, database):
    server = serve(database, witness="off")
    restore = back_up(database, server)
    together(server, "NEXT SO size=250")
    lost = server.call("info", prefix="SO").data
    restore()
    other = serve(database, witness="off")
    for _ in range(3):
        other.line().ok("NEXT NEWCOMER")
    database.sql("UPDATE mdm_sequence SET create_time = '2099-01-01 00:00:00'")  # time passes
    newcomer = other.call("info", prefix="NEWCOMER").data
    assert newcomer["id"] == lost["id"] and newcomer["version"] > lost["version"]
    assert together(server, "NEXT SO", "NEXT NEWCOMER") == ["OK SO0251", "OK NEWCOMER0004"]


def test_a_sqlite_file_moved_into_place(serve, sqlite, tmp_path):
    server = serve(sqlite)
    server.line().ok("NEXT SO size=100")
    sqlite.sql("VACUUM INTO %s", [str(tmp_path / "backup")])
    server.line().ok("NEXT SO size=150")
    sqlite.drop()
    (tmp_path / "backup").rename(sqlite.path)
    assert insist(server, "SO") == "SO0251"
    assert server.call("info", prefix="SO").data["sequence"] == sqlite.counter("SO") == 251


def test_the_ledger_accounts_for_the_numbers_that_the_backup_lacks(serve, database):
    server = serve(database, rules=[{"match": "*", "ledger": True}])
    together(server, "NEXT SO size=100")
    restore = back_up(database, server)
    together(server, "NEXT SO size=150")
    restore()
    assert server.ask("NEXT SO") == "OK SO0251"
    entries = server.call("ledger/page", prefix="SO").data["records"]
    assert [(entry["kind"], entry["first"], entry["last"]) for entry in entries] == [
        ("draw", 251, 251), ("jump", 101, 250), ("draw", 1, 100)]


def test_an_export_from_before_the_restore_undoes_it(serve, database):
    server = serve(database, rules=[{"match": "*", "ledger": True}])
    together(server, "NEXT SO size=100")
    restore = back_up(database, server)
    together(server, "NEXT SO size=149", "NEXT SO key=k", "NEXT NEW length=6")
    server.stop()
    rescued = cli("export", "-c", server.config_path).stdout
    restore()
    assert cli("import", "-c", server.config_path, input=rescued).returncode == 0
    server.start()
    assert together(server, "NEXT SO key=k", "NEXT SO", "NEXT NEW") == [
        "OK SO0250", "OK SO0251", "OK NEW000002"]
    entries = server.call("ledger/page", prefix="SO").data["records"]
    assert [entry["kind"] for entry in entries] == ["draw"] * 4


def test_a_counter_lowered_in_sql_is_healed_as_well(server, database):
    together(server, "NEXT SO size=250")
    database.sql("UPDATE mdm_sequence SET sequence = 0")
    assert server.ask("NEXT SO") == "OK SO0251"


EDITS = {"lower": "UPDATE id={id} version={version} sequence=0",
         "delete": "DELETE id={id}",
         "rename": "UPDATE id={id} version={version} prefix=OLD"}


def test_an_edit_that_would_repeat_codes_is_refused(server):
    for number, edit in enumerate(EDITS.values(), 1):
        assert server.ask("NEXT SO") == f"OK SO000{number}"
        line = server.ask(edit.format(**server.call("info", prefix="SO").data))
        assert outcome(line) == "would_repeat" and "force" in line
    assert server.ask("NEXT SO") == "OK SO0004"


def test_a_forced_edit_is_obeyed_by_every_server(serve, database):
    pair = serve(database), serve(database)
    for name, edit in EDITS.items():
        for server in pair:
            server.line().ok(f"NEXT {name} size=5")
        pair[0].line().ok(edit.format(**pair[0].call("info", prefix=name).data) + " force=true")
        assert [server.ask(f"NEXT {name}") for server in reversed(pair)] == [
            f"OK {name}0001", f"OK {name}0002"]
    assert [guard_events(server, "went_back") for server in pair] == [0, 0]


def import_row(server, **row):
    return command(server, "import", "-", input=json.dumps({"type": "sequence", **row}) + "\n")


def test_an_import_below_a_counter_without_a_mark_is_marked(serve, sqlite):
    server = serve(sqlite)
    server.line().ok("NEXT SO")
    restore = back_up(sqlite, server)
    server.stop()
    sqlite.sql("UPDATE mdm_sequence SET sequence = 6")
    import_row(server, prefix="SO", sequence=5)
    restore()
    server.start()
    assert server.ask("NEXT SO") == "OK SO0007"


def test_the_width_of_an_import_below_the_counter_is_marked(serve, sqlite):
    server = serve(sqlite)
    server.line().ok("NEXT A size=2")
    restore = back_up(sqlite, server)
    import_row(server, prefix="A", sequence=1, codeLength=5)
    server.stop()
    restore()
    server.start()
    assert server.ask("NEXT A0").startswith("ERR overlap A00001")


def test_an_import_that_ended_before_its_marks_is_warned_of_until_the_next(serve, sqlite):
    server = serve(sqlite)
    server.line().ok("NEXT SO")
    restore = back_up(sqlite, server)
    server.stop()
    sqlite.sql("""CREATE TRIGGER stop BEFORE UPDATE ON micro_seq_meta WHEN NEW.kind = 'witness'
                  BEGIN SELECT RAISE(ABORT, 'cut off'); END""")
    line = json.dumps({"type": "sequence", "prefix": "SO", "sequence": 5}) + "\n"
    assert "import again" in command(server, "import", "-", input=line, status=1)
    sqlite.sql("DROP TRIGGER stop")
    blind = serve(sqlite, witness="off")
    import_row(blind, prefix="SO", sequence=5)
    blind.stop()
    assert "import the file again" in command(server, "next", "OTHER")
    assert "import the file again" not in import_row(server, prefix="PO", sequence=5)
    assert "import the file again" not in command(server, "next", "OTHER")
    restore()
    assert command(server, "next", "SO").startswith("SO0006\n")


def test_an_imported_edit_that_cancels_a_mark_is_warned_of(serve, sqlite):
    server = serve(sqlite)
    server.line().ok("NEXT SO")
    restore = back_up(sqlite, server)
    server.line().ok("NEXT SO size=5")
    server.stop()
    restore()
    edit = {"type": "details", "prefix": "SO", "edits": 1}
    assert "SO reached 6" in command(server, "import", "-", input=json.dumps(edit) + "\n")
