"""What all measurements share: the options, the database servers and the load generator."""

import contextlib
import itertools
import json
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from harness import Mysql, Postgres, Server, Sqlite, build_dir
from harness.database import PASSWORD, USER

# The harness starts small servers. These are the sizes and settings of a stock installation.
STOCK_SERVERS = {
    "pgsql": (Postgres, {"shared_buffers": "128MB", "dynamic_shared_memory_type": "posix",
                         "jit": "on", "fsync": "on", "synchronous_commit": "on"}),
    "mysql": (Mysql, {"innodb-buffer-pool-size": "128M", "innodb-log-file-size": "96M",
                      "innodb-flush-log-at-trx-commit": 1}),
}


class Failure(Exception):
    """A run that cannot be trusted."""


@dataclass(frozen=True)
class Sample:
    replies: int
    seconds: float
    p50_ms: float
    p99_ms: float

    @property
    def rate(self):
        return self.replies / self.seconds


def expect(what, found, wanted):
    if found != wanted:
        raise Failure(f"{what}: found {found!r}, expected {wanted!r}")


def number(database, query):
    return int(database.sql(query)[0][0])


def memory_mb(pid, field="VmHWM"):
    """Resident memory: VmHWM is the peak so far, VmRSS the present."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+) kB", status)[1]) * 1024 / 1e6


def client_path(name):
    return build_dir() / "tests" / "bench" / f"bench-{name}"


def load_command(port, *options):
    return [client_path("load"), "--port", port, *options]


def login(database):
    """The first arguments of bench-original and bench-callers. PostgreSQL's administrator is let
    in without a password, whose check would take longer than a short round."""
    user = "postgres" if database.driver == "pgsql" else USER
    return [database.driver, database.server.port, database.name, user, PASSWORD]


class Rig(contextlib.ExitStack):
    def __init__(self, options, folder):
        super().__init__()
        self.options = options
        self.folder = Path(folder)
        self.filled = {}  # the large databases, by contents and driver
        self._servers = {}
        self._numbers = itertools.count(1)

    def new_path(self):
        return self.folder / f"run{next(self._numbers)}"

    def database(self, driver, purpose="backend"):
        """An empty database. Each driver and purpose has a server, which starts on first use."""
        if driver == "sqlite":
            return Sqlite(self.new_path().with_suffix(".db"))
        if (driver, purpose) not in self._servers:
            kind, settings = STOCK_SERVERS[driver]
            self._servers[driver, purpose] = self.enter_context(kind(settings))
        return self._servers[driver, purpose].database()

    def serve(self, database, program=None, **config):
        """micro-seq, once it has its tables."""
        server = Server({"backends": [database.backend()], **config}, self.folder, program=program)
        self.trace(f"micro-seq is process {server.pid}, with {server.config_path}")
        server.ask("PEEK ORD")
        return server

    def trace(self, text):
        if self.options.verbose:
            print(f"  {text}", flush=True)

    def run(self, *command, **options):
        """Runs a client to its end and returns what it printed."""
        words = [str(word) for word in command]
        self.trace(f"$ {shlex.join(words)}")
        done = subprocess.run(words, capture_output=True, text=True, **options)
        if done.returncode != 0:
            raise Failure(f"{shlex.join(words)} failed:\n{done.stderr}")
        return done.stdout

    def sample(self, *command):
        """Runs one of the clients in this folder."""
        return Sample(**json.loads(self.run(*command)))

    def generator(self, port, protocol, load):
        """A function that runs bench-load for some seconds, with the options in `load`."""
        return lambda seconds: self.sample(
            *load_command(port, "--protocol", protocol, *shlex.split(load), "--seconds", seconds))
