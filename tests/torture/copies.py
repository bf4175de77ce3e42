"""The ways to copy a database beside its clients. Each returns a function that puts the copy back.
"""

import contextlib
import fcntl
import shutil
import sqlite3
import subprocess

from harness import wait_until
from harness.database import USER, copy_folder
from harness.process import find_program


def copy_pages(database, copy):
    """SQLite's backup interface, which also writes into a file that servers have open."""
    copy.unlink(missing_ok=True)
    with contextlib.closing(database.connect()) as source, \
            contextlib.closing(sqlite3.connect(copy)) as target:
        source.backup(target)

    def put_back():
        with open(f"{database.path}-lock") as lock, \
                contextlib.closing(sqlite3.connect(copy)) as source, \
                contextlib.closing(database.connect()) as target:
            fcntl.flock(lock, fcntl.LOCK_EX)  # as the manual demands of any other writer
            source.backup(target)

    return put_back


def copy_to_new_file(database, copy):
    """No server may have the SQLite file open when this copy goes back."""
    copy.unlink(missing_ok=True)
    with contextlib.closing(sqlite3.connect(f"file:{database.path}?mode=ro", uri=True)) as source:
        source.execute("VACUUM INTO ?", [str(copy)])

    def put_back():
        database.drop()
        shutil.copy(copy, database.path)

    return put_back


def copy_data_folder(database, copy):
    host = database.server
    copy = host.folder / copy.name  # on the same file system, so that it can be moved back
    shutil.rmtree(copy, ignore_errors=True)
    host.freeze()  # its folder then holds what a snapshot of the volume would
    copy_folder(host.data, copy)
    host.thaw()
    (copy / "postmaster.pid").unlink(missing_ok=True)  # another process may get that id

    def put_back():
        host.crash()
        # The folder itself stays: PostgreSQL finds the shared memory of a crash by its inode.
        subprocess.run(["find", host.data, "-mindepth", "1", "-delete"], check=True)
        for path in copy.iterdir():
            path.rename(host.data / path.name)
        host.start()

    return put_back


def dump_postgres(database, copy):
    host = database.server
    dump = host.folder / f"{copy.name}.dump"  # where the database's account may write
    where = ["-h", host.socket, "-p", host.port, "-U", "postgres", "-d", database.name]
    host.run(host.program("pg_dump"), *where, "-Fc", "-Z0", "--no-sync", "-f", dump)

    def put_back():
        host.sql(f"ALTER ROLE {USER} NOLOGIN")
        wait_until(lambda: not host.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                                        " WHERE usename = %s", [USER]), "the sessions to end")
        host.run(host.program("pg_restore"), *where, "--clean", "--if-exists",
                 "--single-transaction", dump)
        host.sql(f"ALTER ROLE {USER} LOGIN")

    return put_back


def dump_mysql(database, copy):
    host = database.server
    where = ["--no-defaults", "-S", host.socket, "-uroot"]
    host.run(find_program("mariadb-dump"), *where, "--single-transaction", f"--result-file={copy}",
             database.name)

    def sessions_have_ended():
        sessions = host.sql("SELECT id FROM information_schema.processlist"
                            " WHERE user IN (%s, 'unauthenticated user')", [USER])
        for session, in sessions:
            with contextlib.suppress(host.Error):
                host.sql(f"KILL {session}")
        return not sessions

    def put_back():
        """The tables go back one by one, so nobody may use them meanwhile."""
        host.sql(f"ALTER USER {USER} ACCOUNT LOCK")
        wait_until(sessions_have_ended, "the sessions to end")
        host.run(find_program("mariadb"), *where, "-e", f"source {copy}", database.name)
        host.sql(f"ALTER USER {USER} ACCOUNT UNLOCK")

    return put_back


COPIES = {"sqlite": {"pages": copy_pages, "new-file": copy_to_new_file},
          "pgsql": {"folder": copy_data_folder, "dump": dump_postgres},
          "mysql": {"folder": copy_data_folder, "dump": dump_mysql}}
