"""The slots for tickets see how an application's transaction stands, and never get in its way."""

import contextlib
import random
import threading

import psycopg2
import pymysql
import pytest
from harness import Postgres, wait_until
from harness.database import PASSWORD, USER
from harness.templates import from_template
from slots import account, inspected, load_release, script
from test_pgbouncer import Pooler

both = pytest.mark.parametrize("database", ["pgsql", "mysql"], indirect=True)
only_pgsql = pytest.mark.parametrize("database", ["pgsql"], indirect=True)

INSERT = {"pgsql": "INSERT INTO micro_seq_ticket (id) VALUES (%s)",
          "mysql": "INSERT INTO micro_seq_ticket (id, session) VALUES (%s, CONNECTION_ID())"}
SESSION = {"pgsql": "SELECT pg_backend_pid()", "mysql": "SELECT CONNECTION_ID()"}
NEVER_WAIT = {"pgsql": "SET lock_timeout = 1000", "mysql": "SET innodb_lock_wait_timeout = 1"}
ABSENT, COMMITTED = ["absent", 0], ["committed", 0]


def connect_as(database, user, password):
    where = {"host": "127.0.0.1", "port": database.server.port, "database": database.name,
             "user": user, "password": password}
    return psycopg2.connect(**where) if database.driver == "pgsql" else pymysql.connect(**where)


class Application:
    """A connection that is not in autocommit, and that fails rather than wait for a lock."""

    def __init__(self, database, level="READ COMMITTED", user=USER, password=PASSWORD):
        self.connection, self.driver = connect_as(database, user, password), database.driver
        self.commit, self.rollback = self.connection.commit, self.connection.rollback
        self.close = self.connection.close
        self.sql(NEVER_WAIT[self.driver])
        self.sql(f"SET SESSION {'CHARACTERISTICS AS' if self.driver == 'pgsql' else ''}"
                 f" TRANSACTION ISOLATION LEVEL {level}")
        self.open = ["open", self.sql(SESSION[self.driver]).fetchone()[0]]
        self.commit()

    def sql(self, text, *params):
        cursor = self.connection.cursor()
        cursor.execute(text, params or None)
        return cursor

    def insert(self, *tickets):
        for ticket in tickets:
            self.sql(INSERT[self.driver], ticket)


@pytest.fixture
def connect(database):
    with contextlib.ExitStack() as stack:
        yield lambda **options: stack.enter_context(
            contextlib.closing(Application(database, **options)))


@pytest.fixture
def store(database):
    with inspected(database) as store:
        yield store


def probe(store, *tickets):
    return store.tickets_probe(ids=tickets).tickets


def claim(store, *tickets):
    store.begin()
    outcome = store.attempt("tickets_claim", ids=tickets).outcome
    store.commit() if outcome == "done" else store.rollback()
    return outcome


def follow_transactions(store, application):
    tickets = ["a" * 64, "A" * 64, "it's \"{x}\", \\ ?; "]
    application.insert(tickets[0])
    application.sql("SAVEPOINT here")
    application.insert(tickets[1])
    assert probe(store, *tickets) == [application.open, application.open, ABSENT]
    application.sql("ROLLBACK TO SAVEPOINT here")
    assert probe(store, *tickets) == [application.open, ABSENT, ABSENT]
    assert claim(store, *tickets[1:]) == "done"
    assert claim(store, *tickets) in ("locked", "conflict")
    application.commit()
    application.insert(tickets[2])
    assert probe(store, *tickets, tickets[0]) == [COMMITTED, ABSENT, application.open, COMMITTED]
    assert store.tickets_list(limit=9).tickets == tickets[:1]
    application.rollback()
    assert probe(store, *tickets) == [COMMITTED, ABSENT, ABSENT]
    assert claim(store, *tickets) == "conflict"
    for _ in range(2):
        with store.writing():
            store.tickets_remove(ids=tickets[:1])
        assert probe(store, *tickets) == [ABSENT] * 3


@both
def test_a_ticket_follows_its_transaction(database, store, connect):
    limited = account(database)
    everything = "ALL TABLES IN SCHEMA public" if database.driver == "pgsql" \
        else f"{database.name}.*"
    database.sql(f"REVOKE ALL ON {everything} FROM {limited['user']}")
    database.sql(f"GRANT INSERT ON micro_seq_ticket TO {limited['user']}")
    follow_transactions(store, connect(**limited))


@only_pgsql
def test_the_slots_work_behind_a_pooler_in_another_schema(database, store, connect):
    database.sql(f"CREATE SCHEMA other AUTHORIZATION {USER}")
    elsewhere, application = connect(), connect()
    elsewhere.insert("in another schema")
    application.sql("SET search_path = other")
    application.commit()
    with contextlib.closing(Pooler(database, 3)) as pooler, \
            inspected(database, port=pooler.port, schema="other") as pooled:
        assert probe(pooled, "in another schema") == [ABSENT]
        follow_transactions(pooled, application)


@both
def test_an_account_from_before_the_migration_may_use_tickets(database, connect):
    load_release(database, "1.1.0")
    limited = account(database)
    database.script(script(database))
    with inspected(database, **limited) as store:
        follow_transactions(store, connect(**limited))


@both
def test_thousands_of_tickets_take_one_round_trip(database, proxy, connect):
    with inspected(database, port=proxy.port) as store:
        application = connect()
        done, undone, waiting = ([f"{name}{n}" for n in range(1100)] for name in "duw")
        application.insert(*done)
        application.commit()
        application.insert(*waiting)
        assert claim(store, *undone) == "done"
        proxy.requests.clear()
        assert probe(store, *done, *undone, *waiting) \
            == [COMMITTED] * 1100 + [ABSENT] * 1100 + [application.open] * 1100
        assert len(store.tickets_list(limit=1000).tickets) == 1000
        assert len(proxy.requests) == 2
        with store.writing():
            store.rows_find(prefixes=["A"])
            store.tickets_claim(ids=undone)
            store.tickets_remove(ids=done)
        assert len(proxy.requests) == 5
        assert store.tickets_list(limit=9).tickets == []


@both
@pytest.mark.parametrize("level", ["READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"])
def test_settling_holds_up_no_application(database, store, connect, level):
    application = connect(level=level)
    application.insert("b", "d", "f")
    application.commit()
    application.insert("c")
    with store.writing():
        store.tickets_claim(ids=["h", "k"])
        store.tickets_remove(ids=["b", "d", "f", "m"])
        store.rows_find(prefixes=["A"])  # sends what was held back
        application.insert("a", "bb", "e", "g", "i", "l", "n")
        with inspected(database) as other:
            assert probe(other, "b", "k", "c") == [COMMITTED, ABSENT, application.open]
        application.commit()
    assert sorted(store.tickets_list(limit=99).tickets) == "a bb c e g i l n".split()


@only_pgsql
def test_settling_fails_no_serializable_application(database, store, connect):
    """The application has read what another has changed since. So PostgreSQL would fail it, if it
    then wrote to anything that the server has read."""
    database.script("CREATE TABLE price AS SELECT 1 AS cents")
    database.sql(f"ALTER ROLE {USER} IN DATABASE {database.name}"
                 " SET default_transaction_isolation = serializable")
    application, other = connect(level="SERIALIZABLE"), connect(level="SERIALIZABLE")
    old = [f"old{number}" for number in range(300)]
    other.insert(*old)
    other.commit()
    application.sql("SELECT cents FROM price")
    other.sql("UPDATE price SET cents = 2")
    other.commit()
    with inspected(database) as settler:
        assert probe(settler, "new", *old) == [ABSENT] + [COMMITTED] * 300
        assert len(settler.tickets_list(limit=999).tickets) == 300
        with settler.writing():
            settler.tickets_claim(ids=["undone"])
            settler.tickets_remove(ids=old)
    application.insert("new")
    application.commit()
    assert store.tickets_list(limit=9).tickets == ["new"]


@both
def test_a_ticket_that_commits_during_the_probe_is_never_absent(database, store, connect):
    if database.driver == "pgsql":
        database.sql(f"ALTER ROLE {USER} IN DATABASE {database.name}"
                     " SET default_transaction_isolation = 'repeatable read'")
    application, chance = connect(), random.Random(1)
    with inspected(database) as prober:
        for ticket in map(str, range(200)):
            application.insert(ticket)
            committer = threading.Timer(chance.random() / 1000, application.commit)
            committer.start()
            while (found := probe(prober, ticket)) != [COMMITTED]:
                assert found == [application.open]
            committer.join()


@pytest.fixture
def two_phase(request):
    if request.param == "mysql":
        yield request.getfixturevalue("new_database")("mysql")
        return
    with from_template(Postgres, {"max_prepared_transactions": 2}) as server:
        yield server.database()


@pytest.mark.parametrize("two_phase", ["pgsql", "mysql"], indirect=True)
def test_a_prepared_transaction_stays_open_until_it_is_decided(two_phase):
    is_pgsql = two_phase.driver == "pgsql"
    with inspected(two_phase) as store:
        for verdict, state in (("COMMIT", COMMITTED), ("ROLLBACK", ABSENT)):
            with contextlib.closing(Application(two_phase)) as application:
                if not is_pgsql:
                    application.sql("XA START 'x'")
                application.insert(verdict)
                for step in ["PREPARE TRANSACTION 'x'"] if is_pgsql \
                        else ["XA END 'x'", "XA PREPARE 'x'"]:
                    application.sql(step)
            wait_until(lambda: is_pgsql or not two_phase.sql(
                "SELECT 1 FROM information_schema.processlist WHERE id = %s", application.open[1:]),
                "the session to end")
            assert probe(store, verdict) == [["open", 0] if is_pgsql else application.open]
            assert claim(store, verdict) in ("locked", "conflict")
            two_phase.sql(f"{verdict} PREPARED 'x'" if is_pgsql else f"XA {verdict} 'x'")
            assert probe(store, verdict) == [state]
