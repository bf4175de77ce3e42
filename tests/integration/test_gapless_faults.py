"""Gapless numbers when a server, a database or a backup comes between a draw and its commit."""

import contextlib
import time

import pytest

from backups import back_up, command, entries, shared
from faults import LONG, RETRYABLE, SHORT, Transfer, codes, networked, outcome
from harness import Mysql, Postgres, wait_until
from harness.application import Application
from harness.templates import from_template
from test_failover import Cluster
from tickets import (RULES, audit, connect_fixture, draw, ready, start_fixture,  # noqa: F401
                     states, wait_states)


def insist(server, application, prefix):
    """Repeats a draw with its ticket until the backend answers."""
    request = f"NEXT {prefix} ticket={application.ticket()}"
    return wait_until(lambda: (result := outcome(server.ask(request)))
                      not in (*RETRYABLE, "would_repeat") and result, request)


@networked
def test_transactions_that_end_while_no_server_runs_are_settled_by_the_next(start, database,
                                                                            connect):
    server = start()
    undone, kept, still_open = (connect(database) for _ in range(3))
    assert [draw(server, each, "P") for each in (undone, kept, still_open)] == codes("P", 1, 3)
    server.kill()
    undone.rollback()
    kept.commit()
    server.start()
    wait_states(server, "P", released=1, confirmed=1, open=1)
    assert entries(server, "P")[3:] == [("release", 1, 1), ("confirm", 2, 2)]


@networked
@pytest.mark.parametrize("when", ["before", "after"])
def test_a_draw_whose_commit_is_cut_off_is_repeated_with_its_ticket(start, database, proxy, connect,
                                                                    when):
    server, application = start(port=proxy.port), connect(database)
    assert draw(server, application, "S") == "S0001"
    cut = proxy.cut(when)
    assert insist(server, application, "S") == "S0002"
    assert cut.is_set()
    application.commit()
    wait_states(server, "S", confirmed=2)


def leave_one_open_and_one_committed(server, undone, kept):
    """The server is frozen before the commit, so that it cannot settle either draw."""
    assert [insist(server, each, "P") for each in (undone, kept)] == codes("P", 1, 2)
    server.freeze()
    kept.commit()


@networked
def test_a_crash_of_the_database_releases_only_what_was_open(start, database, connect):
    server = start()
    leave_one_open_and_one_committed(server, connect(database), connect(database))
    database.server.crash()
    database.server.start()
    server.thaw()
    wait_states(server, "P", released=1, confirmed=1)
    application = connect(database)
    assert [insist(server, application, "P") for _ in range(2)] == ["P0001", "P0003"]


@pytest.mark.parametrize("database", ["pgsql"], indirect=True)
def test_a_ticket_makes_its_commit_durable_and_no_other(start, database, connect):
    start()
    application = connect(database)
    application.sql("SET synchronous_commit = off")
    application.commit()
    application.ticket()
    assert application.sql("SHOW synchronous_commit").fetchall() == [("on",)]
    application.commit()
    assert application.sql("SHOW synchronous_commit").fetchall() == [("off",)]


def test_a_failover_releases_only_what_was_open(serve, connect):
    with from_template(Postgres) as primary:
        name = primary.database().name
        with Postgres(standby_of=primary) as standby:
            cluster = Cluster(primary, standby, name)
            cluster.make_synchronous()
            server = ready(serve(cluster.backend(standby, primary), rules=RULES))
            leave_one_open_and_one_committed(server, connect(cluster.old), connect(cluster.old))
            primary.crash()
            cluster.promote()
            server.thaw()
            wait_states(server, "P", released=1, confirmed=1)
            application = connect(cluster.new)
            assert [insist(server, application, "P") for _ in range(2)] == ["P0001", "P0003"]
            server.stop()


def prepare(database, server, name):
    """Draws in a transaction, prepares that for two-phase commit, and drops its connection."""
    with contextlib.closing(Application(database)) as application:
        if database.driver == "mysql":
            application.sql(f"XA START '{name}'")
        code = insist(server, application, "P")
        for verb in ["PREPARE TRANSACTION"] if database.driver == "pgsql" else ["XA END",
                                                                                "XA PREPARE"]:
            application.sql(f"{verb} '{name}'")
    return code


@pytest.mark.parametrize("kind, commit, rollback", [
    (Postgres, "COMMIT PREPARED", "ROLLBACK PREPARED"), (Mysql, "XA COMMIT", "XA ROLLBACK")],
    ids=["pgsql", "mysql"])
def test_a_prepared_transaction_is_open_until_it_is_decided(serve, connect, kind, commit, rollback):
    options = {"max_prepared_transactions": 2} if kind is Postgres else {}
    with from_template(kind, options) as host:
        database = host.database()
        server = ready(serve(database.backend(timeout=LONG), rules=RULES))
        assert [prepare(database, server, name) for name in ("undone", "kept")] == codes("P", 1, 2)
        for number in (3, 4):
            application = connect(database)
            assert insist(server, application, "P") == f"P{number:04}"
            application.commit()
            host.crash()
            host.start()
        wait_states(server, "P", open=2, confirmed=2)
        database.sql(f"{commit} 'kept'")
        database.sql(f"{rollback} 'undone'")
        wait_states(server, "P", released=1, confirmed=3)
        server.stop()


@networked
@pytest.mark.parametrize("backed_up_as", ["released", "open"])
def test_a_number_that_was_used_after_the_backup_is_lost(start, database, connect, backed_up_as):
    server, application = start(), connect(database)
    draw(server, application, "S", size=40)
    application.commit()
    assert draw(server, application, "S") == "S0041"
    if backed_up_as == "released":
        application.rollback()
    wait_states(server, "S", confirmed=40, **{backed_up_as: 1})
    restore = back_up(database, server)
    if backed_up_as == "released":
        assert draw(server, application, "S") == "S0041"
    application.commit()
    wait_states(server, "S", confirmed=41)
    server.kill()
    restore()
    server.start()
    assert insist(server, application, "S") == "S0042"
    application.commit()
    wait_states(server, "S", confirmed=41, lost=1)
    assert not audit(server, "S")["complete"]
    assert server.call("ledger/confirm", prefix="S", code="S0041").data
    assert audit(server, "S")["complete"]


@networked
def test_a_commit_that_no_server_saw_and_a_dump_lacks_is_no_rollback(serve, database, new_database,
                                                                     connect):
    server = ready(serve(database.backend(timeout=LONG), rules=RULES,
                         witness=shared(new_database("pgsql"))))
    assert draw(server, application := connect(database), "S") == "S0001"
    drawn = time.monotonic()
    restore = back_up(database, server)
    server.kill()
    application.commit()
    wait_until(lambda: time.monotonic() > drawn + 1.1, "a later second for MySQL's new tables")
    restore()
    server.start()
    assert insist(server, application, "S") == "S0002"
    application.commit()
    wait_states(server, "S", lost=1, confirmed=1)


@networked
def test_an_open_number_cannot_be_voided_during_a_hold(start, database, connect):
    server, absent, application = start(), start(), connect(database)
    assert draw(absent, application, "S") == "S0001"
    absent.stop()
    command(server, "recover", status=1)
    assert "still open" in server.ask("VOID S S0001 reason=torn")


@networked
def test_transactions_that_outlive_recover_keep_their_numbers_or_lose_them(start, database,
                                                                           connect):
    server, undone, kept = start(), connect(database), connect(database)
    assert [draw(server, each, "P") for each in (undone, kept)] == codes("P", 1, 2)
    command(server, "recover")
    undone.rollback()
    assert insist(server, kept, "P") == "P0003"
    kept.commit()
    wait_states(server, "P", confirmed=2, lost=1)


@networked
def test_recover_on_sound_servers_keeps_what_is_released(start, database, connect):
    server, other, application = start(), start(), connect(database)
    assert draw(other, application, "S") == "S0001"
    application.rollback()
    wait_states(server, "S", released=1)
    command(server, "recover")
    assert insist(server, application, "S") == "S0001"


def leave_each_state(server, database, connect):
    """1 is released, 2 confirmed, 3 voided and 4 open."""
    undone, kept, still_open = (connect(database) for _ in range(3))
    for application in undone, kept, undone, still_open:
        draw(server, application, "P")
    undone.rollback()
    kept.commit()
    assert server.call("ledger/void", prefix="P", code="P0003").data
    assert states(server, "P") == {"released": 1, "confirmed": 1, "voided": 1, "open": 1}


@networked
def test_import_makes_open_and_released_numbers_lost(start, serve, database, new_database, connect,
                                                     tmp_path):
    leave_each_state(start(), database, connect)
    new = new_database(database.driver)
    Transfer(tmp_path, new.backend()).load(Transfer(tmp_path, database.backend()).export().stdout)
    server = ready(serve(new.backend(timeout=LONG)))  # with no rule: the sequence brings its mode
    assert states(server, "P") == {"confirmed": 1, "voided": 1, "lost": 2}
    assert draw(server, connect(new), "P") == "P0005"


@networked
def test_move_makes_open_and_released_numbers_lost(serve, database, new_database, connect):
    new = new_database(database.driver)
    both = [database.backend("old", timeout=LONG), new.backend("new", timeout=LONG)]
    server = ready(serve(*both, rules=RULES))
    leave_each_state(server, database, connect)
    server.restart({"backends": both, "rules": [{**RULES[1], "backend": "new"}]})
    command(server, "move")
    assert states(server, "P") == {"confirmed": 1, "voided": 1, "lost": 2}
    assert draw(server, connect(new), "P") == "P0005"
    assert audit(server, "P")["intact"]


@networked
def test_moving_back_does_not_revive_a_released_number(serve, database, new_database, connect):
    both = [database.backend("old", timeout=LONG),
            new_database(database.driver).backend("new", timeout=LONG)]
    server, application = ready(serve(*both, rules=RULES)), connect(database)
    assert draw(server, application, "P") == "P0001"
    application.rollback()
    wait_states(server, "P", released=1)
    server.restart({"backends": both, "rules": [{**RULES[1], "backend": "new"}]})
    command(server, "move")
    assert server.call("ledger/confirm", prefix="P", code="P0001").data
    server.restart({"backends": both, "rules": RULES})
    assert insist(server, application, "P-") == "P-0001"  # so it has compared the backends
    application.commit()
    command(server, "move")
    assert draw(server, application, "P") == "P0002"
    application.commit()
    wait_states(server, "P", confirmed=2)


@networked
def test_a_rollback_after_two_moves_does_not_release_a_number_that_was_confirmed_between_them(
        serve, database, new_database, connect):
    both = [database.backend("old", timeout=LONG),
            new_database(database.driver).backend("new", timeout=LONG)]
    server, application = ready(serve(*both, rules=RULES)), connect(database)
    assert draw(server, application, "P") == "P0001"
    server.restart({"backends": both, "rules": [{**RULES[1], "backend": "new"}]})
    command(server, "move")
    assert server.call("ledger/confirm", prefix="P", code="P0001").data
    server.restart({"backends": both, "rules": RULES})
    command(server, "move")
    application.rollback()
    assert insist(server, application, "P") == "P0002"
    application.commit()
    wait_states(server, "P", confirmed=2)


@networked
def test_after_a_hold_only_a_commit_accounts_for_a_number(start, database, connect):
    server = start()
    released, undone, kept = (connect(database) for _ in range(3))
    assert [draw(server, each, "P") for each in (released, undone)] == codes("P", 1, 2)
    request = f"NEXT P ticket={kept.ticket()}"
    assert server.ask(request) == "OK P0003"
    released.rollback()
    wait_states(server, "P", released=1, open=2)
    command(server, "recover", "--margin", "0")
    assert outcome(server.ask(request)) == "key_reused"
    undone.rollback()
    kept.commit()
    wait_states(server, "P", lost=2, confirmed=1)
    assert draw(server, kept, "P") == "P0004"


@networked
def test_committed_tickets_that_served_no_draw_are_removed(start, database, connect):
    server, application = start(timeout=SHORT), connect(database)
    assert insist(server, application, "S") == "S0001"
    for _ in range(20):
        application.ticket()
    application.commit()
    wait_until(lambda: not database.sql("SELECT id FROM micro_seq_ticket"), "an empty table", 20)
    wait_states(server, "S", confirmed=1)


@pytest.mark.parametrize("database", ["mysql"], indirect=True)  # where a dump makes no copy
def test_going_back_to_a_former_database_loses_what_it_had_released(start, database, new_database,
                                                                    connect):
    def switch(to):
        server.restart({"backends": [to.backend(timeout=LONG)], "rules": RULES})
        return connect(to)
    server, application, other = start(), connect(database), new_database("mysql")
    assert draw(server, application, "S") == "S0001"
    application.rollback()
    wait_states(server, "S", released=1)
    back_up(database, server)(other)
    for to, code in (other, "S0001"), (database, "S0002"):
        application = switch(to)
        assert insist(server, application, "S") == code
        application.commit()
