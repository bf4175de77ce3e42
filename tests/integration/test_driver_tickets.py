"""The table of tickets lets one session see how another's transaction stands, without waiting."""

import contextlib

import psycopg2
import pymysql
import pytest
from harness.database import run_sql
from slots import account, inspected, load_release, script

pytestmark = pytest.mark.parametrize("database", ["pgsql", "mysql"], indirect=True)

INSERT = {"pgsql": "INSERT INTO micro_seq_ticket (id) VALUES (%s)",
          "mysql": "INSERT INTO micro_seq_ticket (id, session) VALUES (%s, CONNECTION_ID())"}
FIND = "SELECT 1 FROM micro_seq_ticket WHERE id = %s"
IS_FREE = ("SELECT pg_try_advisory_xact_lock_shared("
           "hashtextextended(%s, 'micro_seq_ticket'::regclass::oid::bigint))")


def connect_as(database, user, password):
    where = {"host": "127.0.0.1", "port": database.server.port, "database": database.name,
             "user": user, "password": password}
    return psycopg2.connect(**where) if database.driver == "pgsql" else pymysql.connect(**where)


@pytest.fixture
def application(database):
    """A connection, not in autocommit, whose only right is to insert tickets."""
    with inspected(database):
        limited = account(database)
    everything = "ALL TABLES IN SCHEMA public" if database.driver == "pgsql" \
        else f"{database.name}.*"
    database.sql(f"REVOKE ALL ON {everything} FROM {limited['user']}")
    database.sql(f"GRANT INSERT ON micro_seq_ticket TO {limited['user']}")
    with contextlib.closing(connect_as(database, **limited)) as connection:
        yield connection


def state(database, ticket):
    if database.driver == "pgsql":
        if database.sql(IS_FREE, [ticket]) == [(False,)]:
            return "open"
        return "committed" if database.sql(FIND, [ticket]) else "absent"
    dirty = database.connect()
    dirty.cursor().execute("SET SESSION TRANSACTION ISOLATION LEVEL READ UNCOMMITTED")
    if not run_sql(dirty, FIND, [ticket]):
        return "absent"
    return "committed" if database.sql(FIND, [ticket]) else "open"


def test_a_ticket_follows_its_transaction(database, application):
    tickets = ["a" * 64, "A" * 64, "undone"]

    def states():
        return [state(database, ticket) for ticket in tickets]

    cursor, insert = application.cursor(), INSERT[database.driver]
    cursor.execute(insert, [tickets[0]])
    cursor.execute("SAVEPOINT here")
    cursor.execute(insert, [tickets[1]])
    assert states() == ["open", "open", "absent"]
    cursor.execute("ROLLBACK TO SAVEPOINT here")
    assert states() == ["open", "absent", "absent"]
    application.commit()
    cursor.execute(insert, [tickets[2]])
    assert states() == ["committed", "absent", "open"]
    application.rollback()
    assert states() == ["committed", "absent", "absent"]


def test_an_account_from_before_the_migration_may_use_tickets(database):
    load_release(database, "1.1.0")
    limited = account(database)
    database.script(script(database))
    with contextlib.closing(connect_as(database, **limited)) as connection:
        cursor = connection.cursor()
        cursor.execute(INSERT[database.driver], ["a"])
        assert state(database, "a") == "open"
        cursor.execute("DELETE FROM micro_seq_ticket WHERE id = 'a'")
        assert cursor.rowcount == 1
