"""A gapless draw commits and rolls back with its caller's transaction."""

import random
import time

import pytest

from backups import entries
from faults import SHORT, codes, networked, outcome
from harness import in_parallel, wait_until
from harness.application import create_invoices, invoices
from harness.callers import ALL_FRONTENDS, PLUGINS, Refused, caller, refused
from scraping import Metrics
from tickets import (RULES, audit, connect_fixture, draw, ready, start_fixture,  # noqa: F401
                     states, stored_tickets, wait_states)

only_pgsql = pytest.mark.parametrize("database", ["pgsql"], indirect=True)


@networked
def test_a_commit_confirms_and_a_rollback_releases_on_each_front_end(serve, database, connect):
    server = ready(serve(database, rules=RULES, frontends=ALL_FRONTENDS))
    application = connect(database)
    for number, plugin in enumerate(PLUGINS, 1):
        for end in (application.rollback, application.commit):
            assert caller(server, plugin)("next", prefix="S", ticket=application.ticket()) \
                == f"S{number:04}"
            end()
    wait_states(server, "S", confirmed=3)
    assert entries(server, "S") == [(kind, number, number) for number in (1, 2, 3)
                                    for kind in ("draw", "release", "draw", "confirm")]
    assert audit(server, "S")["complete"] and audit(server, "S")["intact"]
    assert stored_tickets(database) == 0


@networked
@pytest.mark.threads
@pytest.mark.parametrize("prefix", ["S", "P"], ids=["serial", "parallel"])
def test_callers_that_commit_roll_back_and_die_leave_no_gap(start, database, connect, prefix):
    servers = start(), start()
    create_invoices(database)

    def work(seed):
        rng, application = random.Random(seed), connect(database)
        for _ in range(15):
            application.write_invoice(draw(rng.choice(servers), application, prefix))
            time.sleep(rng.uniform(0, 0.003))
            end = rng.choice(["commit", "commit", "rollback", "close"])
            getattr(application, end)()
            if end == "close":
                application = connect(database)

    in_parallel(8, work)
    wait_until(lambda: "open" not in states(servers[0], prefix), "the last draws to be settled")
    released = states(servers[0], prefix).get("released", 0)
    assert released <= (1 if prefix == "S" else 8)
    last = connect(database)
    for _ in range(released):
        last.write_invoice(draw(servers[1], last, prefix))
    last.commit()

    # Under `serial` an invoice is inserted only after the one before it has been committed.
    written = invoices(database)
    assert (written if prefix == "S" else sorted(written)) == codes(prefix, 1, len(written))
    wait_states(servers[0], prefix, confirmed=len(written))
    assert audit(servers[1], prefix)["complete"] and audit(servers[1], prefix)["intact"]
    assert stored_tickets(database) == 0


@networked
def test_a_savepoint_releases_only_the_draws_after_it(start, database, connect):
    server, application = start(timeout="5s"), connect(database)
    invoice = {"series": "invoice", "date": "2026-05-04"}
    assert draw(server, application, **invoice) == "INV-2026-001"
    application.sql("SAVEPOINT first")
    assert draw(server, application, **invoice) == "INV-2026-002"
    assert draw(server, application, series="credit") == "CN-001"
    application.sql("ROLLBACK TO SAVEPOINT first")
    assert draw(server, application, **invoice) == "INV-2026-002"
    application.commit()
    wait_states(server, "INV-2026-", confirmed=2)
    wait_states(server, "CN-", released=1)
    assert [entry for entry in entries(server, "INV-2026-") if entry[0] == "release"] \
        == [("release", 2, 2)]


@networked
def test_a_ticket_repeats_its_draw_on_any_server_and_serves_no_other(start, database, connect):
    first, second, ticket = start(), start(), (application := connect(database)).ticket()
    with first.line() as client:
        client.send(f"NEXT S size=2 ticket={ticket}\n")
        wait_until(lambda: database.counter("S") == 2, "the draw whose reply nobody reads")
    reply = second.call("generate", prefix="S", size=2, ticket=ticket)
    assert (reply.data, reply.headers["Idempotent-Replayed"]) == (codes("S", 1, 2), "true")
    assert outcome(second.ask(f"NEXT S ticket={ticket}")) == "key_reused"
    assert outcome(second.ask(f"NEXT P size=2 ticket={ticket}")) == "key_reused"
    application.commit()
    assert outcome(second.ask(f"NEXT S size=2 ticket={ticket}")) == "invalid"
    wait_states(first, "S", confirmed=2)


@networked
def test_a_long_transaction_keeps_its_number_and_holds_up_only_its_sequence(start, database,
                                                                            connect):
    patient, hasty = start(), start(timeout=SHORT)
    slow, other = connect(database), connect(database)
    assert (draw(patient, slow, "S"), draw(patient, slow, "P")) == ("S0001", "P0001")
    with patient.line() as waiter:
        waiter.send(f"NEXT S ticket={(next_in_line := connect(database)).ticket()}\n")
        for _ in range(3):  # longer than any server takes to settle a draw
            with refused("contention", f"session {slow.session} "):
                draw(hasty, other, "S")
            other.rollback()
        assert [draw(patient, other, prefix) for prefix in ("S-", "P")] == ["S-0001", "P0002"]
        assert patient.ask("NEXT A") == "OK A0001"
        for operation in ("confirm", "void"):
            with refused("invalid", "still open"):
                caller(patient)(operation, prefix="S", code="S0001")
        assert states(patient, "S") == {"open": 1}
        slow.commit()
        assert waiter.reply() == "OK S0002"
    next_in_line.commit()
    wait_states(patient, "S", confirmed=2)


@networked
def test_two_series_taken_in_opposite_orders(start, database, connect):
    patient, hasty = start(), start(timeout="2s")
    orders = [("S1-", "S2-"), ("S2-", "S1-")]
    applications = [connect(database) for _ in orders]
    for application, order in zip(applications, orders):
        draw(patient, application, order[0])

    def finish(index):
        try:
            draw(hasty, applications[index], orders[index][1])
            applications[index].commit()
            return "ok"
        except Refused as refusal:
            applications[index].rollback()
            return refusal.error

    outcomes = in_parallel(2, finish)
    assert sorted(outcomes) in (["contention", "contention"], ["contention", "ok"])
    for application, order, result in zip(applications, orders, outcomes):
        if result != "ok":
            for prefix in order:
                draw(patient, application, prefix)
            application.commit()
    for prefix in orders[0]:
        wait_states(patient, prefix, confirmed=2)


@networked
def test_a_ticket_must_be_in_an_open_transaction_of_this_database(start, serve, database,
                                                                  new_database, connect):
    call, application = caller(start()), connect(database)
    with refused("invalid", "no open transaction"):
        call("next", prefix="S", ticket="never-inserted")
    ticket = application.ticket()
    application.commit()
    with refused("invalid", "autocommit"):
        call("next", prefix="S", ticket=ticket)
    ticket = application.ticket()
    application.rollback()
    with refused("invalid", "no open transaction"):
        call("next", prefix="S", ticket=ticket)
    ready(serve(elsewhere := new_database(database.driver)))
    with refused("invalid", "database and schema"):
        call("next", prefix="S", ticket=connect(elsewhere).ticket())
    assert not database.counter("S")


@only_pgsql
def test_a_ticket_in_another_schema_is_invalid(start, serve, database, connect):
    server, application = start(), connect(database)
    database.sql("CREATE SCHEMA other AUTHORIZATION seq")
    ready(serve(database.backend(schema="other")))
    application.sql("SET search_path = other")
    with refused("invalid", "database and schema"):
        draw(server, application, "S")
    application.sql("SET search_path = public")
    assert draw(server, application, "S") == "S0001"


@networked
def test_what_goes_with_a_ticket_and_what_stands_in_for_one(start, database, connect):
    server, application = start(), connect(database)
    with refused("invalid", "key"):
        draw(server, application, "S", key="k")
    with refused("invalid", "gapless"):
        draw(server, application, "A")
    for params in ({}, {"key": "k"}):
        with refused("invalid", "ticket", "confirm=true"):
            caller(server)("next", prefix="S", **params)
    for ticket in ("x" * 65, "订单"):
        with refused("invalid", "ticket"):
            caller(server)("next", prefix="S", ticket=ticket)
    assert draw(server, application, "S") == "S0001"
    application.rollback()
    assert server.ask("NEXT S confirm=true") == "OK S0001"
    assert states(server, "S") == {"confirmed": 1}


@networked
def test_a_draw_of_no_codes_holds_up_nobody(start, database, connect):
    server, idle, application = start(timeout="5s"), connect(database), connect(database)
    assert draw(server, idle, "S", size=0) == []
    assert draw(server, application, "S") == "S0001"
    idle.rollback()
    application.commit()
    wait_states(server, "S", confirmed=1)
    assert entries(server, "S") == [("draw", 1, 1), ("confirm", 1, 1)]


@networked
def test_a_sequence_stays_gapless_without_its_rule(start, database, connect):
    server, application = start(), connect(database)
    assert draw(server, application, "S") == "S0001"
    application.commit()
    server.restart({**server.config, "rules": []})
    assert outcome(server.ask("NEXT S")) == "invalid"
    assert draw(server, application, "S") == "S0002"
    application.commit()
    wait_states(server, "S", confirmed=2)
    assert server.call("update", id=server.call("info", prefix="S").data["id"], gapless="none").data
    assert server.ask("NEXT S") == "OK S0003"


@networked
def test_a_run_takes_the_lowest_released_numbers_that_are_consecutive(start, database, connect):
    server = start()
    undone, kept = connect(database), connect(database)
    for application, size in (undone, 1), (kept, 1), (undone, 2), (kept, 1), (undone, 2):
        draw(server, application, "P", size=size)
    undone.rollback()
    assert [draw(server, kept, "P", size=size) for size in (3, 2, 1, 1)] == [
        codes("P", 6, 8), codes("P", 3, 4), ["P0001"], ["P0009"]]


@networked
@pytest.mark.parametrize("undone", [None, 2])
def test_many_transactions_that_end_together_are_all_recorded(start, database, connect, undone):
    server, applications = start(), [connect(database) for _ in range(7)]
    assert [draw(server, each, "P") for each in applications] == codes("P", 1, 7)
    for number, application in enumerate(applications, 1):
        (application.rollback if number == undone else application.commit)()
    assert draw(server, applications[0], "P") == f"P{undone or 8:04}"
    wait_states(server, "P", confirmed=6 if undone else 7, open=1)


@networked
def test_a_year_that_ends_on_a_released_number_is_incomplete_until_a_void(start, database, connect):
    server = start()
    undone, kept = connect(database), connect(database)
    assert [draw(server, each, series="receipt", date="2025-12-31")
            for each in (undone, kept, undone)] == ["R-2025-001", "R-2025-002", "R-2025-003"]
    undone.rollback()
    kept.commit()
    assert draw(server, kept, series="receipt", date="2026-01-01") == "R-2026-001"
    wait_states(server, "R-2025-", confirmed=1, released=2)
    assert not audit(server, "R-2025-")["complete"]
    assert server.call("ledger/void", prefix="R-2025-", code="R-2025-002", reason="cancelled").data
    assert not audit(server, "R-2025-")["complete"]
    assert server.call("ledger/void", prefix="R-2025-", code="R-2025-001", reason="year end").data
    assert states(server, "R-2025-") == {"voided": 2, "released": 1}
    assert audit(server, "R-2025-")["complete"]
    assert draw(server, kept, series="receipt", date="2025-12-31") == "R-2025-003"


@networked
def test_the_metrics_follow_undecided_draws(start, database, connect):
    server = start()

    def gauges():
        metrics = Metrics(server)
        return (metrics.total("undecided_draws", backend="main"),
                metrics.total("oldest_undecided_seconds", backend="main"))

    assert gauges() == (0, 0)
    older, newer = connect(database), connect(database)
    before = time.time()
    draw(server, older, "P")
    wait_until(lambda: gauges()[1] >= 1, "the draw to age")
    draw(server, newer, "P", size=5)
    wait_until(lambda: gauges()[0] == 2, "both draws to be counted")
    assert 1 <= gauges()[1] <= time.time() - before + 1
    older.commit()
    newer.rollback()
    wait_until(lambda: gauges() == (0, 0), "both to be settled")


@networked
def test_a_backend_without_a_gapless_sequence_never_looks_at_tickets(serve, database, proxy):
    server = ready(serve(database.backend(port=proxy.port), rules=[{"match": "L", "ledger": True}]))
    assert server.ask("NEXT A") == "OK A0001"
    proxy.requests.clear()
    for command in ("NEXT A", "NEXT L key=k", "CONFIRM L key=k", "NEXT L confirm=true",
                    "VOID L L0002", "AUDIT L"):
        server.line().ok(command)
    time.sleep(2.5)  # a server that had tickets to settle would have looked by now
    assert proxy.requests
    assert [sent for sent in proxy.requests  # but for a new connection's check of the tables
            if b"ticket" in sent and b"information_schema" not in sent] == []


@networked
def test_waiting_callers_share_one_watch_on_the_transaction_in_their_way(start, database, proxy,
                                                                         connect):
    server, holder, crowd = start(port=proxy.port), connect(database), connect(database)
    assert draw(server, holder, "S") == "S0001"

    def round_trips_a_second():
        time.sleep(1)
        began, before = time.monotonic(), len(proxy.requests)
        time.sleep(1)
        return (len(proxy.requests) - before) / (time.monotonic() - began)

    clients = [server.line() for _ in range(100)]
    tickets = [[crowd.ticket() for _ in range(10)] for _ in clients]
    for client, own in zip(clients, tickets):
        client.send("".join(f"NEXT S ticket={ticket}\n" for ticket in own))
    # The server looks 40 times a second, in a few statements. Each caller's own look would be more.
    assert round_trips_a_second() < 300
    assert database.counter("S") == 1
    holder.commit()
    assert sorted(outcome(client.reply()) for client in clients for _ in range(10)) \
        == codes("S", 2, 1001)
    crowd.commit()
    wait_states(server, "S", confirmed=1001)
    assert stored_tickets(database) == 0
