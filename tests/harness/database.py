"""What the three databases have in common, and SQLite, which needs nothing more."""

import atexit
import contextlib
import itertools
import shutil
import signal
import sqlite3
import subprocess
import tempfile
from pathlib import Path

from .process import PATIENCE, free_port, freeze_tree, kill_tree, thaw_tree, wait_until

USER = "seq"
PASSWORD = "s3cret-of-the-tests"


def run_sql(connection, text, params=None):
    """Runs one statement and closes the connection. Binary columns come back as text."""
    with contextlib.closing(connection):
        cursor = connection.cursor()
        cursor.execute(text, *([params] if params else []))
        rows = cursor.fetchall() if cursor.description else []
    return [tuple(cell.decode() if isinstance(cell, bytes) else cell for cell in row)
            for row in rows]


def copy_folder(source, target):
    """Keeps owners and modes, which PostgreSQL checks."""
    subprocess.run(["cp", "-a", source, target], check=True)


class Database:
    """One empty database on a DatabaseServer."""

    def __init__(self, server, name):
        self.server, self.name, self.driver = server, name, server.driver

    def backend(self, name="main", **options):
        """Its entry for `backends` in a configuration."""
        return {"name": name, "driver": self.driver, "host": "127.0.0.1",
                "port": self.server.port, "database": self.name, "user": USER,
                "password": PASSWORD, **options}

    def connect(self):
        """An administrator's DB-API connection, in autocommit."""
        return self.server.connect(self.name)

    def sql(self, text, params=None):
        """Runs one statement, with %s for each parameter, and returns its rows."""
        return run_sql(self.connect(), text, params)

    def script(self, text):
        """Runs several statements."""
        with contextlib.closing(self.connect()) as connection:
            connection.cursor().execute(text)
            self.server.finish_script(connection)

    def counter(self, prefix):
        """The stored counter of a live row, or None."""
        rows = self.sql("SELECT sequence FROM mdm_sequence WHERE prefix = %s AND deleted = '0'",
                        [prefix])
        assert len(rows) <= 1, f"{len(rows)} live rows for {prefix}"
        return rows[0][0] if rows else None

    def drop(self):
        self.server.drop_database(self.name)


class Sqlite(Database):
    def __init__(self, path):
        self.server, self.name, self.driver = None, Path(path).stem, "sqlite"
        self.path = Path(path)

    def backend(self, name="main", **options):
        return {"name": name, "driver": "sqlite", "path": str(self.path), **options}

    def connect(self):
        return sqlite3.connect(self.path, timeout=PATIENCE, isolation_level=None,
                               check_same_thread=False)

    def sql(self, text, params=None):
        return super().sql(text.replace("%s", "?") if params else text, params)

    def script(self, text):
        with contextlib.closing(self.connect()) as connection:
            connection.executescript(text)

    def drop(self):
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)


class DatabaseServer:
    """A database server in a temporary folder, running once constructed.

    `options` are server settings by name; changes to them apply at the next start().
    A `template` is a folder that save() has filled, and spares the time of making a new
    installation. Servers from one template have the same identity.
    """

    driver = None
    stop_signal = signal.SIGTERM
    run_as = {}  # further arguments for subprocess

    def __init__(self, options=None, template=None):
        self.options = dict(options or {})
        self.folder = Path(tempfile.mkdtemp(prefix=f"micro-seq-{self.driver}-"))
        self.data = self.folder / "data"
        self.port = free_port()
        self.process = None
        self._numbers = itertools.count(1)
        atexit.register(self.close)
        self.own(self.folder)
        if template:
            copy_folder(template, self.data)
            self.start()
        else:
            self.initialise()

    def save(self, template):
        """Stops the server, and makes a template of its data."""
        self.stop()
        copy_folder(self.data, template)

    def own(self, path):
        """Hands a file to the account that the server runs as."""
        if self.run_as:
            shutil.chown(path, self.run_as["user"], self.run_as["group"])

    def adopt(self, path):
        """Copies a file, such as a TLS key, to where the server may read it."""
        copy = Path(shutil.copy(path, self.folder))
        copy.chmod(0o600)
        self.own(copy)
        return str(copy)

    def run(self, *command):
        """Runs one of the database's tools under the server's account."""
        done = subprocess.run(list(map(str, command)), cwd=self.folder, capture_output=True,
                              text=True, **self.run_as)
        assert done.returncode == 0, f"{command[0]} failed:\n{done.stdout}{done.stderr}"
        return done.stdout

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    @property
    def running(self):
        return self.process is not None and self.process.poll() is None

    def start(self):
        """Returns once the server takes queries, from whatever state it was in."""
        if self.running:
            self.thaw()
        else:
            with open(self.folder / "log", "ab") as log:
                self.process = subprocess.Popen(
                    self.command(), cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log,
                    stderr=log, **self.run_as)
        wait_until(self._answers, f"{self.driver} to start")

    def _answers(self):
        assert self.running, f"{self.driver} exited:\n{self.log}"
        try:
            return self.sql("SELECT 1")
        except self.Error:
            return False

    def stop(self):
        self.thaw()
        self.process.send_signal(self.stop_signal)
        self.process.wait(PATIENCE)

    def crash(self):
        kill_tree(self.process)

    def freeze(self):
        freeze_tree(self.process)

    def thaw(self):
        thaw_tree(self.process)

    def sql(self, text, params=None):
        """Runs one statement as the administrator, outside the tests' databases."""
        return run_sql(self.connect(), text, params)

    def finish_script(self, connection):
        """Raises the errors of a script's later statements, where they arrive separately."""

    def database(self):
        name = f"test{next(self._numbers)}"
        self.create_database(name)
        return Database(self, name)

    def close(self):
        if self.running:
            self.discard()
        shutil.rmtree(self.folder, ignore_errors=True)

    def discard(self):
        """The quickest end that leaves nothing behind outside the folder."""
        self.crash()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
