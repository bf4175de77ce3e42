"""A copy knows that it is one: a database from a dump or an archive, and a witness's file too."""

import shutil
import subprocess

import pytest

from backups import assert_refused, back_up, command, copy_of, resumed, wait_held, witness_of
from faults import together
from harness import Server, wait_until

pytestmark = pytest.mark.disk

FOREIGN = ("would_repeat", "recover --forget", "move", "import")


@pytest.mark.parametrize("setting", [{}, {"witness": "off"}], ids=["with a witness", "without"])
def test_a_folder_that_is_put_back_from_a_tar_file_is_held(tmp_path, setting):
    backend = {"name": "main", "driver": "sqlite", "path": "seq.db"}
    with Server({"backends": [backend], **setting}, tmp_path) as server:
        server.line().ok("NEXT SO size=100")
        server.stop()
        subprocess.run(["tar", "cf", "saved.tar", server.folder.name], cwd=tmp_path, check=True)
        server.start()
        server.line().ok("NEXT SO size=150")
        server.stop()
        shutil.rmtree(server.folder)
        subprocess.run(["tar", "xf", "saved.tar"], cwd=tmp_path, check=True)

        server.start()
        assert_refused(server.ask("NEXT SO"), "would_repeat", "recover --margin", "0 is right")
        command(server, "recover", "--margin", 1000)
        assert resumed(server, "SO") == "SO1101"


def test_a_copied_witness_cannot_vouch_for_the_original(serve, sqlite):
    first = serve(sqlite)
    first.line().ok("NEXT SO size=100")
    first.stop()
    second = serve(sqlite, witness="off")
    second.stop()
    shutil.copy(witness_of(first), witness_of(second))
    second.configure({"backends": [sqlite.backend()]})
    first.start()
    restore = back_up(sqlite, first)
    first.line().ok("NEXT SO size=150")
    first.stop()
    sqlite.drop()
    restore()

    second.start()
    assert_refused(second.ask("NEXT SO"), "would_repeat", "recover --margin")
    first.start()
    assert resumed(second, "SO") == "SO0251"


@pytest.mark.parametrize("comer", ["new", "idle since the dump"])
def test_a_postgresql_dump_is_held_whoever_draws_first(serve, new_database, comer):
    database = new_database("pgsql")
    busy = serve(database)
    busy.line().ok("NEXT SO size=100")
    if comer != "new":
        with serve(database) as other:
            other.line().ok("NEXT OTHER")
    restore = back_up(database, busy)
    busy.line().ok("NEXT SO size=150")
    busy.stop()
    restore()

    if comer == "new":
        other = serve(database)
    else:
        other.start()
    try:
        assert_refused(other.ask("NEXT SO"), "would_repeat", witness_of(busy))
        busy.start()
        assert resumed(other, "SO") == "SO0251"
    finally:
        other.close()


@pytest.mark.parametrize("database", ["mysql"], indirect=True)
def test_marks_reach_a_new_address_only_through_recover_on_each_machine(serve, database,
                                                                        new_database):
    a, b = serve(database), serve(database)
    for server in (a, b):
        server.line().ok("NEXT SO size=5")
    restore = back_up(database, a)
    a.line().ok("NEXT MINE")
    together(b, "NEXT SO size=90", "NEXT THEIRS length=6")
    elsewhere = new_database(database.driver)
    for server in (a, b):
        server.stop()
    restore(elsewhere)
    for server in (a, b):
        server.configure({"backends": [elsewhere.backend()]})
        server.start()
        assert_refused(server.ask("NEXT SO"), *FOREIGN)
    assert "recover" in command(a, "export", status=1)
    assert elsewhere.counter("SO") == 10

    advice = "new address, run micro-seq recover on their machines"
    refusal = command(a, "recover", status=1)
    assert str(witness_of(b)) in refusal and advice in refusal
    wait_until(lambda: advice in a.ask("NEXT SO"))
    command(b, "recover")
    wait_held(a, False)
    assert together(a, "NEXT SO", "NEXT THEIRS", "NEXT MINE") == [
        "OK SO0101", "OK THEIRS000002", "OK MINE0002"]
    assert resumed(b, "SO") == "SO0102"


@pytest.mark.parametrize("database", ["sqlite", "pgsql"], indirect=True)
def test_a_plain_move_needs_recover_and_skips_no_number(serve, database, new_database):
    server, elsewhere = serve(database), new_database(database.driver)
    server.line().ok("NEXT SO size=100")
    back_up(database, server)(elsewhere)
    server.restart({"backends": [elsewhere.backend()]})
    assert_refused(server.ask("NEXT SO"), *FOREIGN)
    command(server, "recover")
    assert resumed(server, "SO") == "SO0101"


@pytest.mark.parametrize("shares", [True, False], ids=["one witness", "a witness each"])
def test_forget_on_a_clone_leaves_the_marks_of_the_original(serve, sqlite, tmp_path, shares):
    production = serve(sqlite)
    production.line().ok("NEXT SO size=100")
    restore, clone = back_up(sqlite, production), copy_of(sqlite, tmp_path / "test.db")
    production.line().ok("NEXT SO size=150")
    test = serve(clone, **({"witness": witness_of(production)} if shares else {}))
    assert_refused(test.ask("NEXT SO"), "would_repeat", "recover")
    command(test, "recover", "--forget")
    assert resumed(test, "SO") == "SO0101"
    restore_clone = back_up(clone, test)
    test.line().ok("NEXT SO size=899")

    production.stop()
    restore()
    production.start()
    assert production.ask("NEXT SO") == "OK SO0251"
    production.stop()
    restore_clone()
    assert test.ask("NEXT SO") == "OK SO1001"  # and it awaits no witness of the original
