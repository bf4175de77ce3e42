"""Backups made with each database's own tools, and what the suites about restores share."""

import contextlib
import sqlite3
import uuid

from faults import backend_state, outcome
from harness import Sqlite, cli, wait_until
from harness.process import find_program

LEDGER = [{"match": "*", "ledger": True}]


def back_up(database, server, *others):
    """Takes a backup. Returns a function that restores it, in place or into another database."""
    server.call("page").data  # the tables exist once this is answered
    if database.driver == "sqlite":
        copy = sqlite3.connect(":memory:")
        with contextlib.closing(database.connect()) as live:
            live.backup(copy)

        def restore(into=database):
            with contextlib.closing(into.connect()) as live:
                copy.backup(live)
        return restore

    host = database.server
    if database.driver == "mysql":
        dump = host.run(find_program("mariadb-dump"), "--no-defaults", "-S", host.socket,
                        "-u", "root", "--single-transaction", database.name)

        def load(into=database):
            # It goes table by table, and a server that looks in between is down for a moment.
            running = [each for each in (server, *others) if each.running]
            for each in running:
                each.freeze()
            into.script(dump)
            for each in running:
                each.thaw()
        return load

    where, file = ["-h", host.socket, "-p", host.port, "-U", "postgres"], f"{uuid.uuid4()}.dump"
    host.run(host.program("pg_dump"), *where, "-d", database.name, "-Fc", "-f", file)
    return lambda into=database: host.run(host.program("pg_restore"), *where, "-d", into.name,
                                          "--clean", "--if-exists", "-1", file)


def wipe(database):
    """Leaves no file, or no tables."""
    database.drop()
    if database.server:
        database.server.create_database(database.name)


def tables(database):
    """Of PostgreSQL or MySQL."""
    schema = "current_schema()" if database.driver == "pgsql" else "DATABASE()"
    return [name for name, in database.sql(
        f"SELECT table_name FROM information_schema.tables WHERE table_schema = {schema}")]


def is_wiped(database):
    return not (tables(database) if database.server else database.path.exists())


def wait_held(server, held=True):
    wait_until(lambda: backend_state(server)["held"] is held, f"held to be {held}")


def is_ready(server):
    return server.http().get("/readyz").status == 200


def assert_refused(line, error, *words):
    assert outcome(line) == error and all(str(word) in line for word in words), line


def resumed(server, prefix):
    """The first code that a server gives once its hold or outage is over."""
    def attempt():
        line = server.ask(f"NEXT {prefix}")
        assert line.startswith("OK ") or outcome(line) in ("would_repeat", "unavailable"), line
        return line.startswith("OK ") and outcome(line)
    return wait_until(attempt, f"draws of {prefix} to resume")


def shared(database):
    """The setting `witness` for a witness in that database."""
    return {key: value for key, value in database.backend().items() if key != "name"}


def copy_of(sqlite, path):
    sqlite.sql("VACUUM INTO %s", [str(path)])
    return Sqlite(path)


def witness_of(server):
    return server.config_path.with_suffix(".witness")


def command(server, *words, status=0, **options):
    """Runs a subcommand on a server's configuration, and returns all that it printed."""
    done = cli(*words, "-c", server.config_path, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def entries(server, prefix):
    """The kind and the numbers of a row's ledger entries, oldest first."""
    records = server.call("ledger/page", prefix=prefix, after=0, size=100).data["records"]
    return [(entry["kind"], entry["first"], entry["last"]) for entry in records]
