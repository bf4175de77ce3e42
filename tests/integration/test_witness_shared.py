"""A witness in a database, which any number of servers share."""

import pytest

from backups import (assert_refused, back_up, command, is_ready, is_wiped, resumed, shared, wipe,
                     witness_of)
from faults import SHORT, Traffic, assert_unbroken, in_time, insist, together
from harness import wait_until
from unwritable import read_only


@pytest.mark.parametrize("database, driver", [("pgsql", "mysql"), ("mysql", "pgsql")],
                         indirect=["database"])
def test_servers_without_a_disk_go_on_above_every_code(serve, database, new_database, driver):
    witness = shared(new_database(driver))
    servers = [serve(database, witness=witness) for _ in range(2)]
    restore = back_up(database, *servers)
    with Traffic(4, lambda number: insist(servers[number % 2], "SO")) as traffic:
        traffic.flow(50)
    assert_unbroken(traffic.results, "SO", database)
    for server in servers:
        server.kill()
        assert not list(server.folder.glob("*witness*"))
    restore()
    assert serve(database, witness=witness).ask("NEXT SO") == f"OK SO{len(traffic.results) + 1:04}"


def test_files_are_handed_over_and_no_longer_awaited(serve, sqlite, new_database):
    witness = shared(new_database("pgsql"))
    servers = serve(sqlite), serve(sqlite)
    for server in servers:
        server.line().ok("NEXT SO size=50")
    restore = back_up(sqlite, *servers)
    together(servers[1], "NEXT SO size=150", "NEXT THEIRS")
    for number, server in enumerate(servers, 1):
        server.restart({"backends": [sqlite.backend()], "witness": witness})
        assert server.ask("NEXT OTHER") == f"OK OTHER{number:04}"
    for server in servers:
        server.stop()
        witness_of(server).unlink()
    restore()
    assert together(serve(sqlite, witness=witness), "NEXT SO", "NEXT THEIRS") == [
        "OK SO0251", "OK THEIRS0002"]


@pytest.mark.parametrize("fault", ["freeze", "read-only"])
def test_its_outage_stops_the_backend_for_as_long(serve, sqlite, new_database, fault):
    witness = new_database("pgsql")
    server = serve(sqlite.backend(timeout=SHORT), witness=shared(witness))
    assert insist(server, "SO") == "SO0001"

    def assert_stopped():
        with in_time():
            line = server.ask("NEXT SO")
        assert_refused(line, "unavailable", "witness", witness.name)
        assert shared(witness)["password"] not in line + server.log
        wait_until(lambda: not is_ready(server), "/readyz to notice")

    if fault == "freeze":
        witness.server.freeze()
        assert_stopped()
        witness.server.thaw()
    else:
        with read_only(witness):
            assert_stopped()
    assert resumed(server, "SO") == "SO0002"


def test_an_emptied_witness_copies_the_database_again(serve, sqlite, new_database):
    witness = new_database("pgsql")
    server = serve(sqlite, witness=shared(witness))
    server.line().ok("NEXT SO size=100")
    wipe(witness)
    assert insist(server, "OTHER") == "OTHER0001"
    server.stop()
    wipe(sqlite)
    assert "witness" in command(server, "init", status=1)
    assert is_wiped(sqlite)
    command(server, "recover", "--margin", 0)
    assert command(server, "next", "SO") == "SO0101\n"


def test_two_installations_with_one_backend_name_can_share_it(serve, sqlite, new_database):
    witness, other = shared(new_database("pgsql")), new_database("sqlite")
    shop = serve(sqlite, witness=witness)
    shop.line().ok("NEXT SO size=100")
    restore = back_up(sqlite, shop)
    depot = serve(other, witness=witness)
    assert_refused(depot.ask("NEXT SO"), "unavailable", "recover --forget")
    command(depot, "recover", "--forget")
    assert resumed(depot, "SO") == "SO0001"
    assert shop.ask("NEXT SO") == "OK SO0101"
    depot.line().ok("NEXT SO size=500")
    shop.stop()
    restore()
    shop.start()
    assert shop.ask("NEXT SO") == "OK SO0102"
