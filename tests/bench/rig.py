"""What all measurements share: the options, the database servers and the load generator."""

import contextlib
import itertools
import json
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from harness import Mysql, Postgres, Sqlite, build_dir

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


def load_command(port, *options):
    return [build_dir() / "tests" / "bench" / "bench-load", "--port", port, *options]


class Rig(contextlib.ExitStack):
    def __init__(self, options, folder):
        super().__init__()
        self.options = options
        self.folder = Path(folder)
        self.filled = {}  # by driver: a database that holds many sequences and keys
        self.figures = []  # (what, measured, target), for all that is not a ratio of rates
        self._servers = {}
        self._numbers = itertools.count(1)

    def new_path(self):
        return self.folder / f"run{next(self._numbers)}"

    def database(self, driver):
        """An empty database. Its server starts on first use."""
        if driver == "sqlite":
            return Sqlite(self.new_path().with_suffix(".db"))
        if driver not in self._servers:
            kind, settings = STOCK_SERVERS[driver]
            self._servers[driver] = self.enter_context(kind(settings))
        return self._servers[driver].database()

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
        """Runs bench-load or bench-original."""
        return Sample(**json.loads(self.run(*command)))
