"""A commit whose reply was lost, so that it has no mark, and which a restore then takes away."""

import contextlib
import threading

import pytest

from backups import LEDGER, back_up, command, entries, witness_of
from faults import Traffic, outcome

pytestmark = pytest.mark.parametrize("database", ["pgsql"], indirect=True)

WARNING = "would have taken INV to 500"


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


def test_it_is_warned_of_once(server, restore):
    server.kill()
    restore()
    assert WARNING in command(server, "next", "OTHER")
    assert command(server, "next", "OTHER") == "OTHER0003\n"


def test_a_running_server_warns_of_it(server, restore):
    restore()
    server.thaw()
    server.line().ok("NEXT OTHER")
    assert WARNING in server.log


def test_it_is_warned_of_at_a_new_address(server, restore, new_database):
    server.kill()
    elsewhere = new_database("pgsql")
    restore(elsewhere)
    server.configure({**server.config, "backends": [elsewhere.backend()]})
    assert WARNING in command(server, "next", "OTHER")


def test_export_warns_of_it(server, restore):
    server.kill()
    restore()
    assert "never confirmed" in command(server, "export")


def test_export_does_not_take_a_commit_under_way_for_one(server):
    client = server.line()
    with Traffic(1, lambda *_: client.ok("NEXT INV")) as traffic:
        for _ in range(5):
            traffic.flow()
            assert "never confirmed" not in command(server, "export")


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
    server.line().ok("NEXT OTHER")
    assert WARNING in server.log


def test_a_commit_that_failed_is_no_news(server, database):
    with failing_commits(database):
        assert outcome(server.ask("NEXT INV size=400")) == "contention"
    assert outcome(server.ask("REWIND INV 1 reason=typo")) == "would_repeat"
    assert server.ask("NEXT INV") == "OK INV0101"
    assert WARNING not in server.log


@pytest.mark.usefixtures("restore")
def test_without_a_restore_it_is_no_news(server):
    server.thaw()
    assert server.ask("NEXT INV") == "OK INV0501"
    assert [kind for kind, _, _ in entries(server, "INV")] == ["draw"] * 3
    assert WARNING not in server.log


def test_a_rewind_without_a_reply_excuses_no_later_mark(server, database, proxy):
    before = back_up(database, server)
    server.line().ok("ADVANCE INV 102")
    proxy.cut("after")
    assert outcome(server.ask("REWIND INV 100 reason=typo")) == "uncertain"
    after = back_up(database, server)
    server.stop()

    before()
    command(server, "recover")
    assert command(server, "next", "INV") == "INV0103\n"
    after()
    command(server, "recover")
    assert command(server, "next", "INV") == "INV0104\n"
