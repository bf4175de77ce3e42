"""A transaction reads in one round trip and writes in the next, and still knows how it ended."""

import contextlib
import itertools

import pytest
from harness import wait_until
from slots import entry, inspected, meta, update

pytestmark = pytest.mark.parametrize("database", ["pgsql", "mysql"], indirect=True)

TABLES = ("mdm_sequence", "micro_seq_meta", "micro_seq_key", "micro_seq_ledger")


@pytest.fixture
def store(database, proxy):
    with inspected(database, port=proxy.port, timeout_ms=4000) as store:
        with store.writing():
            store.rows_insert(prefixes=["A"])
            store.metas_put(metas=[meta("k", "n", "0")])
        yield store


def write_invoice(store, number, row_version=None, meta_version=None):
    """What the core does for a draw with a key under a ledger, but for the commit."""
    key = ["A", f"k{number}", 7]
    store.begin()
    store.rows_find(prefixes=["A"], metas=[meta("k", "n")], keys=[key], ends=["A"])
    store.metas_put(metas=[meta("k", "n", str(number), meta_version or number)])
    store.rows_update(rows=[update(1, number, row_version or number - 1)])
    store.keys_put(keys=[key])
    store.ledger_append(entries=[entry("draw", number, number)])


def contents(database):
    return [database.sql(f"SELECT * FROM {table}") for table in TABLES]


def expect_failure(store, database, outcome):
    before = contents(database)
    reply = store.attempt("commit")
    assert reply.outcome == outcome, reply
    store.rollback()
    assert contents(database) == before
    return reply.error


def test_an_invoice_takes_two_round_trips(store, proxy, database):
    for number in (1, 2, 3):
        proxy.requests.clear()
        write_invoice(store, number)
        store.commit()
        assert len(proxy.requests) == 2
    assert [len(rows) for rows in contents(database)] == [1, 1, 3, 3]
    assert database.counter("A") == 3


def test_any_columns_may_be_constant_and_few_of_those_forms_are_prepared(store, proxy):
    first = entry("draw", 1, 5)
    others = {"kind": "void", "prefix": "B", "first": 2, "last": 6, "key": "k", "time": "later",
              "date": "2026-01-01", "ref": "", "hash": "h"}
    written = []
    proxy.requests.clear()
    for varies in itertools.product([False, True], repeat=len(others)):
        second = {**first, **dict(itertools.compress(others.items(), varies))}
        written += [first, {**second, "open": 5 * (second["kind"] == "draw")}]
        with store.writing():
            store.ledger_append(entries=written[-2:])
    assert sum(request.count(b"PREPARE") for request in proxy.requests) <= 300
    assert [{name: each[name] for name in first}
            for each in store.ledger_list(ascending=True, limit=2000).entries] == written


def test_a_probe_between_transactions_adds_one(store, proxy):
    proxy.requests.clear()
    store.tickets_probe(ids=["t"])
    write_invoice(store, 1)
    store.tickets_remove(ids=["t"])
    store.commit()
    assert len(proxy.requests) == 3


@pytest.mark.parametrize("stale", ["row_version", "meta_version"])
def test_a_failed_guard_stops_the_commit_that_travels_with_it(store, database, stale):
    write_invoice(store, 1, **{stale: 9})
    expect_failure(store, database, "conflict")
    write_invoice(store, 1)
    store.commit()
    assert database.counter("A") == 1


def test_writes_that_were_rolled_back_unsent_can_be_made_again(store, database):
    write_invoice(store, 1)
    store.rollback()
    write_invoice(store, 1)
    store.commit()
    assert [len(rows) for rows in contents(database)] == [1, 1, 1, 1]


def test_an_error_in_the_last_write_is_no_unknown_commit(store, database):
    write_invoice(store, 1)
    store.ledger_append(entries=[entry("too long a kind", 2, 2)])
    assert "too long" in expect_failure(store, database, "failed")


def test_a_write_that_waits_too_long_is_no_unknown_commit(store, database):
    with contextlib.closing(database.connect()) as other:
        other.cursor().execute("BEGIN")
        other.cursor().execute("SELECT * FROM micro_seq_meta FOR UPDATE")
        store.begin()
        store.rows_find(prefixes=["A"])
        store.rows_update(rows=[update(1, 5)])
        store.metas_put(metas=[meta("k", "n", "1", 1)])
        expect_failure(store, database, "locked")


@pytest.mark.parametrize("when, counter", [("before", 0), ("after", 1)])
def test_a_cut_in_the_second_trip_is_unknown(store, proxy, database, when, counter):
    write_invoice(store, 1)
    proxy.cut(when)
    assert store.attempt("commit").outcome == "unknown"
    wait_until(lambda: database.counter("A") == counter, "the transaction to end")


def test_a_cut_between_the_trips_is_not_unknown(store, proxy):
    write_invoice(store, 1)
    proxy.cut_all()
    assert store.attempt("commit").outcome == "lost"


def test_an_error_of_commit_itself_is_unknown_and_a_triggers_warning_is_not(store, database):
    if database.driver != "pgsql":
        pytest.skip("MySQL runs no trigger at a commit")
    database.script("""
        CREATE FUNCTION complain() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF TG_ARGV[0] = 'warn' THEN RAISE WARNING 'noted'; END IF;
            IF TG_ARGV[0] = 'fail' AND NEW.first_number = 2 THEN RAISE 'refused'; END IF;
            RETURN NEW;
        END $$;
        CREATE TRIGGER early AFTER INSERT ON micro_seq_ledger
            FOR EACH ROW EXECUTE FUNCTION complain('warn');
        CREATE CONSTRAINT TRIGGER late AFTER INSERT ON micro_seq_ledger INITIALLY DEFERRED
            FOR EACH ROW EXECUTE FUNCTION complain('fail')""")
    write_invoice(store, 1)
    store.commit()
    write_invoice(store, 2)
    expect_failure(store, database, "unknown")
