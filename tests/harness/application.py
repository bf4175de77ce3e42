"""An application that shares the server's database, and draws gapless numbers with tickets."""

import contextlib
import uuid
from functools import partial

import psycopg2
import pymysql
from pymysql.constants import CLIENT

from .database import PASSWORD, USER

INSERT_TICKET = {
    "pgsql": "INSERT INTO micro_seq_ticket (id) VALUES (%s)",
    "mysql": "INSERT INTO micro_seq_ticket (id, session) VALUES (%s, CONNECTION_ID())"}
SESSION = {"pgsql": "SELECT pg_backend_pid()", "mysql": "SELECT CONNECTION_ID()"}
DATABASE_ERRORS = (psycopg2.Error, pymysql.Error)


def create_invoices(database):
    """Nothing here keeps `code` unique, so that a repeat shows. `id` has the order of inserts."""
    database.sql("CREATE TABLE invoice (id SERIAL PRIMARY KEY, code VARCHAR(64) NOT NULL)")


def invoices(database):
    return [code for code, in database.sql("SELECT code FROM invoice ORDER BY id")]


class Application:
    """One connection, which is not in autocommit."""

    def __init__(self, database, port=None):
        self.database = database
        connect = (psycopg2.connect if database.driver == "pgsql"
                   else partial(pymysql.connect, client_flag=CLIENT.MULTI_STATEMENTS))
        self.connection = connect(host="127.0.0.1", port=port or database.server.port,
                                  database=database.name, user=USER, password=PASSWORD)
        self.commit, self.rollback = self.connection.commit, self.connection.rollback
        self.session, = self.sql(SESSION[database.driver]).fetchone()
        self.commit()

    def sql(self, text, *params):
        cursor = self.connection.cursor()
        cursor.execute(text, params or None)
        return cursor

    def ticket(self):
        """Inserts a new ticket, and returns its id."""
        ticket = uuid.uuid4().hex
        self.sql(INSERT_TICKET[self.database.driver], ticket)
        return ticket

    def commit_and_chain(self, text, *params):
        """In one round trip: runs a statement, commits, and begins the next transaction with a new
        ticket. Returns its id."""
        ticket = uuid.uuid4().hex
        cursor = self.sql(f"{text}; COMMIT AND CHAIN; {INSERT_TICKET[self.database.driver]}",
                          *params, ticket)
        while self.database.driver == "mysql" and cursor.nextset():
            pass  # each statement has an answer of its own, which may be an error
        return ticket

    def write_invoice(self, code):
        self.sql("INSERT INTO invoice (code) VALUES (%s)", code)

    def close(self):
        """Drops the connection without ending its transaction, as a killed program does."""
        with contextlib.suppress(*DATABASE_ERRORS):
            self.connection.close()
