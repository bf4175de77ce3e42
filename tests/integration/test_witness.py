"""The witness of one installation: a database that is older, missing or another repeats no code."""

import os
import pwd
import re
from pathlib import Path

import pytest

from backups import LEDGER, back_up, command, entries, is_wiped, wipe, witness_of
from faults import SHORT, backend_state, guard_events, insist, outcome, together
from harness import ROOT, Sqlite, cli, wait_until, write_config
from harness.compiler import link_seqapi
from scraping import Metrics


def ready(server):
    return server.http().get("/readyz").status == 200


def go_back(server, database, end="stop"):
    """Ends the server at SO0250, and puts back a backup that was made at SO0100."""
    server.line().ok("NEXT SO size=100")
    restore = back_up(database, server)
    server.line().ok("NEXT SO size=150")
    server.line().ok("NEXT NEW size=7 length=6")
    getattr(server, end)()
    restore()
    assert (database.counter("SO"), database.counter("NEW")) == (100, None)


@pytest.mark.parametrize("end", ["stop", "kill"])
def test_a_restore_while_the_server_is_away(serve, database, end):
    server = serve(database, rules=LEDGER)
    go_back(server, database, end)
    server.start()
    assert together(server, "NEXT SO", "NEXT NEW") == ["OK SO0251", "OK NEW000008"]
    assert entries(server, "SO") == [("draw", 1, 100), ("jump", 101, 250), ("draw", 251, 251)]
    assert entries(server, "NEW") == [("jump", 1, 7), ("draw", 8, 8)]
    assert guard_events(server, "went_back") == 2
    server.wait_log("warn .*went back")
    assert backend_state(server)["held"] is False

    server.restart()
    assert server.ask("NEXT SO") == "OK SO0252"
    assert "went back" not in server.log


def test_a_restore_of_the_counters_alone(server, database):
    server.line().ok("NEXT SO size=250")
    server.stop()
    database.sql("UPDATE mdm_sequence SET sequence = 100")
    server.start()
    assert server.ask("NEXT SO") == "OK SO0251"


@pytest.mark.parametrize("how", ["emptied first", "over the new tables", "by an administrator"])
def test_a_backup_from_before_the_upgrade(serve, database, how):
    """PostgreSQL's tables then belong to the administrator, and cannot be upgraded again."""
    as_owner = "SET ROLE seq;" if database.driver == "pgsql" else ""
    dump = (ROOT / f"tests/install/fixtures/1.0.0/{database.driver}.sql").read_text("utf-8")
    database.script(as_owner + dump)
    server = serve(database)
    assert server.ask("NEXT ORD") == "OK ORD0003"
    server.stop()
    if how != "over the new tables":
        wipe(database)
    else:
        for table in re.findall(r"CREATE TABLE \W?([\w.]+)", dump):
            database.sql(f"DROP TABLE {table}")
    database.script(dump if how == "by an administrator" else as_owner + dump)
    server.start()
    assert server.ask("NEXT ORD") == "OK ORD0004"


def test_an_idle_server_raises_the_counters_unasked(server, database):
    restore = back_up(database, server)
    server.line().ok("NEXT SO size=250")
    restore()
    wait_until(lambda: database.counter("SO") == 250, "the counter to be raised")


def test_marks_keep_tenants_and_odd_prefixes_apart(serve, sqlite):
    server = serve(sqlite, series=[{"name": "spaced", "pattern": " {n:3} / x "}])
    rows = [{"prefix": "A"}, {"prefix": "A", "tenant": "a b"}, {"prefix": "A", "tenant": "租\\"},
            {"prefix": "# 5 \"订\" \\t%s-"}, {"series": "spaced"}]
    restore = back_up(sqlite, server)
    for size, row in enumerate(rows, 1):
        server.call("generate", size=size, **row).data
    expected = [server.call("preview", **row).data for row in rows]
    server.stop()
    restore()
    server.start()
    assert [server.call("next", **row).data for row in rows] == expected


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


def test_a_missing_database_is_not_made_again(serve, database):
    server = serve(database.backend(timeout=SHORT))
    assert insist(server, "ORD") == "ORD0001"
    restore = back_up(database, server)
    assert insist(server, "ORD") == "ORD0002"
    server.stop()
    wipe(database)
    server.start()
    line = server.ask("NEXT ORD")
    assert outcome(line) == "unavailable"
    for text in (line, server.wait_log(r"(?m)^.* error .*\n")[0]):
        assert "recover --forget" in text and text.count("recover") >= 2
        assert (str(database.path) if database.driver == "sqlite" else "tables") in text
    assert not ready(server)
    assert is_wiped(database)

    restore()
    assert insist(server, "ORD") == "ORD0003"
    assert ready(server)


def test_a_database_that_vanishes_under_the_server(serve, database):
    server = serve(database.backend(timeout=SHORT))
    assert insist(server, "ORD") == "ORD0001"
    wipe(database)
    assert outcome(server.ask("NEXT ORD")) == "unavailable"
    wait_until(lambda: not ready(server), "/readyz to notice")
    assert is_wiped(database)


def test_an_empty_volume_is_filled_with_a_warning(server):
    assert server.ask("NEXT ORD") == "OK ORD0001"
    assert len([line for line in server.log.splitlines() if " warn " in line]) == 1
    server.wait_log("warn .*creat")
    server.restart()
    assert server.ask("NEXT ORD") == "OK ORD0002"
    assert " warn " not in server.log


def test_create_false_leaves_an_empty_volume_empty(serve, database):
    server = serve(database.backend(create=False, timeout=SHORT))
    line = server.ask("NEXT ORD")
    assert outcome(line) == "unavailable" and "create" in line
    assert not ready(server)
    command(server, "next", "ORD", status=1)
    assert is_wiped(database)

    assert serve(database).ask("NEXT ORD") == "OK ORD0001"
    assert insist(server, "ORD") == "ORD0002"


def assert_refused_as_moved(line):
    assert outcome(line) == "would_repeat"
    assert all(word in line for word in ("export", "import", "recover")), line


def test_a_mistyped_path(serve, sqlite, tmp_path):
    server = serve(sqlite)
    assert server.ask("NEXT ORD") == "OK ORD0001"
    typo = Sqlite(tmp_path / "typo.db")
    server.restart({"backends": [typo.backend()]})
    line = server.ask("NEXT ORD")
    assert outcome(line) == "unavailable" and "typo.db" in line
    assert is_wiped(typo)
    server.restart({"backends": [sqlite.backend()]})
    assert server.ask("NEXT ORD") == "OK ORD0002"


def test_another_database_is_left_as_it_is(serve, database, new_database):
    other = new_database(database.driver)
    together(serve(other, witness="off"), "NEXT BEHIND-", "NEXT AHEAD- size=9")
    server = serve(database)
    together(server, "NEXT BEHIND- size=5", "NEXT AHEAD- size=5", "NEXT ABSENT- size=5")
    server.restart({"backends": [other.backend()]})
    behind, absent, *rest = together(server, "NEXT BEHIND-", "NEXT ABSENT-", "NEXT AHEAD-",
                                     "NEXT FRESH-")
    assert_refused_as_moved(behind)
    assert_refused_as_moved(absent)
    assert rest == ["OK AHEAD-0010", "OK FRESH-0001"]
    assert (other.counter("BEHIND-"), other.counter("ABSENT-")) == (1, None)

    server.restart()
    assert_refused_as_moved(server.ask("NEXT BEHIND-"))
    command(server, "recover")
    wait_until(lambda: server.ask("PEEK BEHIND-") == "OK BEHIND-0006", "the refusal to end")
    assert together(server, "NEXT BEHIND-", "NEXT ABSENT-") == ["OK BEHIND-0006", "OK ABSENT-0006"]


def test_an_older_copy_at_another_path_is_another_database(serve, sqlite, tmp_path):
    server, copy = serve(sqlite), Sqlite(tmp_path / "copy.db")
    together(server, "NEXT SO size=100", "NEXT LEVEL")
    sqlite.sql("VACUUM INTO %s", [str(copy.path)])
    server.line().ok("NEXT SO size=150")
    server.restart({"backends": [copy.backend()]})
    assert_refused_as_moved(server.ask("NEXT SO"))
    assert server.ask("NEXT LEVEL") == "OK LEVEL0002"
    assert copy.counter("SO") == 100


def test_the_prefixes_of_a_removed_backend(serve, sqlite, new_database):
    server = serve(sqlite, new_database("sqlite").backend("billing"),
                   rules=[{"match": "INV*", "backend": "billing"}])
    assert together(server, "NEXT INV", "NEXT ORD") == ["OK INV0001", "OK ORD0001"]
    exported = cli("export", "-c", server.config_path).stdout
    server.restart({"backends": [sqlite.backend()]})
    assert_refused_as_moved(server.ask("NEXT INV"))
    assert server.ask("NEXT ORD") == "OK ORD0002"
    command(server, "import", input=exported)
    assert server.ask("NEXT INV") == "OK INV0002"


def test_a_renamed_backend_is_still_the_same_database(serve, sqlite):
    server = serve(sqlite)
    go_back(server, sqlite)
    server.configure({"backends": [sqlite.backend("renamed")]})
    server.start()
    assert server.ask("NEXT SO") == "OK SO0251"


def lower_by_force(server):
    row = server.call("info", prefix="SO").data
    server.call("update", id=row["id"], version=row["version"], sequence=5, force=True).data


def rewind(server):
    server.line().ok("REWIND SO 5 reason=typo")


@pytest.mark.parametrize("moved", [False, True], ids=["in place", "exported and imported"])
@pytest.mark.parametrize("lower, rules", [(lower_by_force, []), (rewind, LEDGER)])
def test_a_mark_from_before_an_edit_is_ignored(serve, sqlite, new_database, lower, rules, moved):
    away, editor = serve(sqlite, rules=rules), serve(sqlite, rules=rules)
    together(away, "NEXT SO size=5", "ADVANCE SO 9000")
    away.stop()
    lower(editor)
    if moved:
        away.configure({"backends": [new_database("sqlite").backend()], "rules": rules})
        command(away, "import", input=cli("export", "-c", editor.config_path).stdout)
    away.start()
    assert away.ask("NEXT SO") == "OK SO0006"
    assert "went back" not in away.log


def test_draws_after_an_edit_are_protected_like_any(serve, sqlite):
    server = serve(sqlite)
    server.line().ok("NEXT SO size=9000")
    lower_by_force(server)
    restore = back_up(sqlite, server)
    assert server.line().ok("NEXT SO size=10")[-1] == "SO0015"
    server.stop()
    restore()
    server.start()
    assert server.ask("NEXT SO") == "OK SO0016"


def test_numbers_that_a_cache_gave_back_are_no_going_back(serve, sqlite):
    server = serve(sqlite, rules=[{"match": "*", "cache": 1000}])
    for code in ("LOG0001", "LOG0002", "LOG0003"):
        assert server.ask("NEXT LOG") == f"OK {code}"
        assert "went back" not in server.log
        server.restart()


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


def test_commands_that_read_raise_nothing(serve, sqlite):
    server = serve(sqlite)
    go_back(server, sqlite)
    before = witness_of(server).read_bytes()
    for words in (["export"], ["list"], ["show", "SO"], ["backends"], ["check"]):
        command(server, *words)
    assert (sqlite.counter("SO"), sqlite.counter("NEW")) == (100, None)
    assert witness_of(server).read_bytes() == before


@pytest.mark.parametrize("name, setting, expected", [
    ("shop.yaml", {}, "shop.witness"), ("a.b.yml", {}, "a.b.witness"),
    ("plain", {}, "plain.witness"), ("shop.yaml", {"witness": "marks"}, "marks"),
    ("shop.yaml", {"witness": "off"}, None)])
def test_where_the_file_is(sqlite, tmp_path, name, setting, expected):
    folder = tmp_path / "conf.d"
    folder.mkdir()
    path = write_config(folder / name, {"backends": [sqlite.backend()], **setting})
    assert cli("next", "A", "-c", path, cwd=tmp_path).stdout == "A0001\n"
    assert {each.name for each in folder.iterdir()} == {name, expected} - {None}


def test_a_witness_that_cannot_be_written_is_warned_of(serve, sqlite, tmp_path):
    assert Metrics(serve(sqlite)).values("witness_up") == [1]
    server = serve(sqlite, witness=tmp_path / "no folder" / "marks")
    assert server.ask("NEXT A") == "OK A0001"
    server.wait_log("warn .*no folder/marks")
    assert Metrics(server).values("witness_up") == [0]
    assert ready(server)


def test_a_file_that_is_no_witness_is_not_overwritten(serve, sqlite, tmp_path):
    notes = write_config(tmp_path / "notes.txt", "Not a witness.\nKeep this.\n")
    server = serve(sqlite, witness=notes)
    assert server.ask("NEXT A") == "OK A0001"
    server.wait_log("warn .*notes.txt")
    server.stop()
    assert notes.read_text() == "Not a witness.\nKeep this.\n"


@pytest.mark.parametrize("tear", [lambda line: line[:len(line) // 2], lambda line: bytes(300)],
                         ids=["half a line", "zeros"])
def test_a_torn_end_loses_no_mark_before_or_after_it(serve, sqlite, tear):
    server = serve(sqlite)
    restore = back_up(sqlite, server)
    server.line().ok("NEXT BEFORE size=3")
    server.kill()
    marks = witness_of(server).read_bytes()
    witness_of(server).write_bytes(marks + tear(marks.splitlines()[-1]))
    server.start()
    server.line().ok("NEXT AFTER size=4")
    assert Metrics(server).values("witness_up") == [1]
    server.kill()
    restore()
    server.start()
    assert together(server, "NEXT BEFORE", "NEXT AFTER") == ["OK BEFORE0004", "OK AFTER0005"]


def test_the_file_shrinks_again_and_keeps_its_marks_and_its_owner(serve, sqlite, tmp_path):
    """As root, the folder is given to another user, as /var/lib/micro-seq is."""
    owner = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else os.geteuid()
    file = tmp_path / "state" / "marks"
    file.parent.mkdir()
    os.chown(file.parent, owner, -1)
    server = serve(sqlite, witness=file)
    restore = back_up(sqlite, server)
    server.line().ok("NEXT ONCE")
    assert file.stat().st_uid == owner

    prefixes = [f"{'订' * 55}{number}-" for number in range(200)]
    sizes = [0, 0]
    while sizes[-1] >= sizes[-2]:
        assert sizes[-1] < 16 << 20, "the file only grows"
        together(server, *(f"NEXT {prefix}" for prefix in prefixes))
        sizes.append(file.stat().st_size)
    assert file.stat().st_uid == owner

    server.kill()
    restore()
    server.start()
    assert together(server, "NEXT ONCE", f"NEXT {prefixes[7]}") == [
        "OK ONCE0002", f"OK {prefixes[7]}{len(sizes) - 1:04}"]
