"""Makes a database server refuse writes for as long as a `with` block lasts."""

import contextlib

from backups import tables
from harness import wait_until


@contextlib.contextmanager
def read_only(database):
    def switch(value):
        if database.driver == "mysql":
            database.server.sql(f"SET GLOBAL read_only = {value}")
            return
        database.server.sql(f"ALTER SYSTEM SET default_transaction_read_only = {value}")
        database.server.sql("SELECT pg_reload_conf()")
        wait_until(lambda: database.sql("SHOW transaction_read_only") == [(value,)], "the reload")

    switch("on")
    try:
        yield
    finally:
        switch("off")


# The error that each database gives for a full disk, raised by a trigger instead.
NO_SPACE = {
    "pgsql": "EXECUTE FUNCTION no_space()",
    "mysql": """IF EXISTS (SELECT * FROM disk_is_full) THEN
                SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1114, MESSAGE_TEXT = 'table is full';
                END IF""",
}
PGSQL_FUNCTION = """CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    IF EXISTS (SELECT * FROM disk_is_full) THEN
        RAISE disk_full USING MESSAGE = 'disk is full';
    END IF;
    RETURN NULL;
END $$"""


@contextlib.contextmanager
def full(database):
    names = tables(database)
    database.sql("CREATE TABLE disk_is_full (x int)")
    if database.driver == "pgsql":
        database.sql(PGSQL_FUNCTION)
    for table in names:
        for event in ("INSERT", "UPDATE"):
            database.sql(f"CREATE TRIGGER {table}_{event} AFTER {event} ON {table} FOR EACH ROW "
                         + NO_SPACE[database.driver])
    database.sql("INSERT INTO disk_is_full VALUES (1)")
    yield
    database.sql("DELETE FROM disk_is_full")
