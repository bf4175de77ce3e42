"""A commit whose reply was lost, so that it has no mark, and which a restore then takes away."""

import contextlib
import threading

import pytest

from backups import LEDGER, back_up, command, entries, witness_of
from faults import Traffic, insist, outcome

pytestmark = pytest.mark.parametrize("database", ["pgsql"], indirect=True)


@pytest.fixture
def server(serve, database, proxy):
    started = serve(database.backend(port=proxy.port, timeout="2s"), rules=LEDGER)
    started.line().ok("NEXT INV size=100")
    return started


@pytest.fixture
def restore(serve, database, server, proxy):
    """A second process on the witness has died in its commit. Restores to just before that."""
    victim = serve(*server.config["backends"], rules=LEDGER, witness=str(witness_of(server)))
    victim.line().ok("NEXT OTHER")
    go_back = back_up(database, server, victim)
    committed = proxy.cut("after", silent=True)

    def draw():
        with contextlib.suppress(OSError, AssertionError, EOFError):
            victim.ask("NEXT INV size=400")
    client = threading.Thread(target=draw)
    server.freeze()
    client.start()
    assert committed.wait(20)
    victim.kill()
    client.join()
    assert database.counter("INV") == 500
    return go_back


def test_recover_goes_on_above_it(server, restore):
    server.kill()
    restore()
    assert "raised 1 counters" in command(server, "recover")
    assert command(server, "next", "INV") == "INV0501\n"


def test_a_running_server_goes_on_above_it(server, restore):
    restore()
    server.thaw()
    assert insist(server, "INV") == "INV0501"


def test_recover_goes_on_above_it_at_a_new_address(server, restore, new_database):
    server.kill()
    elsewhere = new_database("pgsql")
    restore(elsewhere)
    server.configure({**server.config, "backends": [elsewhere.backend()]})
    command(server, "recover")
    assert command(server, "next", "INV") == "INV0501\n"


def test_export_does_not_take_a_commit_under_way_for_a_loss(server):
    client = server.line()
    with Traffic(1, lambda *_: client.ok("NEXT INV")) as traffic:
        for _ in range(5):
            traffic.flow()
            command(server, "export")


@contextlib.contextmanager
def failing_commits(database):
    database.script("""
        CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS
            $$ BEGIN RAISE EXCEPTION 'no room' USING ERRCODE = '40001'; END $$;
        CREATE CONSTRAINT TRIGGER refuse AFTER UPDATE ON mdm_sequence INITIALLY DEFERRED
            FOR EACH ROW EXECUTE FUNCTION refuse()""")
    yield
    database.script("DROP FUNCTION refuse CASCADE")


def test_a_later_commit_that_failed_does_not_hide_it(server, restore, database):
    server.thaw()
    with failing_commits(database):
        assert outcome(server.ask("NEXT OTHER")) == "contention"
    server.freeze()
    restore()
    server.thaw()
    assert insist(server, "INV") == "INV0501"


def test_a_commit_that_failed_is_no_news(server, database):
    with failing_commits(database):
        assert outcome(server.ask("NEXT INV size=400")) == "contention"
    assert outcome(server.ask("REWIND INV 1 reason=typo")) == "would_repeat"
    assert server.ask("NEXT INV") == "OK INV0101"
    assert "went back" not in server.log


@pytest.mark.usefixtures("restore")
def test_without_a_restore_it_is_no_news(server):
    server.thaw()
    assert server.ask("NEXT INV") == "OK INV0501"
    assert [kind for kind, _, _ in entries(server, "INV")] == ["draw"] * 3
    assert "went back" not in server.log
