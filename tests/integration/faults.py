"""What the suites about failures and guards share: clients that retry, and ways to look inside."""

import contextlib
import itertools
import json
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import cli, wait_until, write_config
from scraping import Metrics

NETWORKED = ("pgsql", "mysql")
SHORT = "1s"  # the `timeout` of a backend that a test is about to break
LONG = "50s"  # and of one that must not time out, however busy the machine
OVERDUE = 4  # seconds; SHORT with room for a busy machine, yet under the default `timeout`
RETRYABLE = ("unavailable", "uncertain")

networked = pytest.mark.parametrize("database", NETWORKED, indirect=True)


def codes(prefix, first, last):
    return [f"{prefix}{number:04}" for number in range(first, last + 1)]


def outcome(line):
    """The first code of an OK line, or the error's name."""
    return line.split(" ")[1]


def together(server, *commands):
    """Sends commands in one write, so that they share a transaction, and returns the replies."""
    with server.line() as client:
        client.send("".join(f"{command}\n" for command in commands))
        return [client.reply() for _ in commands]


@contextlib.contextmanager
def in_time():
    """Demands that the requests inside are answered when a SHORT `timeout` says so."""
    start = time.monotonic()
    yield
    assert time.monotonic() - start < OVERDUE, "the answer came long after the backend's timeout"


def insist(server, prefix, key=None):
    """Draws one code as the manual tells clients to: the same key again until it works."""
    command = f"NEXT {prefix} key={key or uuid.uuid4()}"

    def attempt():
        line = server.ask(command)
        assert line.startswith("OK ") or outcome(line) in RETRYABLE, line
        return line.startswith("OK ") and outcome(line)
    return wait_until(attempt, f"{command} to succeed")


class Traffic:
    """Threads that each call `draw(thread number)` for as long as the `with` block lasts."""

    def __init__(self, threads, draw):
        self.results = []
        self._stop = threading.Event()
        self._pool = ThreadPoolExecutor(threads)
        self._threads = [self._pool.submit(self._run, draw, number) for number in range(threads)]

    def _run(self, draw, number):
        while not self._stop.is_set():
            self.results.append(draw(number))

    def flow(self, count=20):
        """Waits for that many further results."""
        goal = len(self.results) + count
        wait_until(lambda: len(self.results) >= goal or any(t.done() for t in self._threads),
                   "draws to go on")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._pool.shutdown()
        for thread in self._threads:
            thread.result()


def assert_unbroken(drawn, prefix, database):
    """No duplicate, no gap, and nothing spent beyond them."""
    assert sorted(drawn, key=lambda code: (len(code), code)) == codes(prefix, 1, len(drawn))
    assert database.counter(prefix) == len(drawn)


def guard_events(server, guard, backend="main"):
    return Metrics(server).total("guard_events_total", backend=backend, guard=guard)


def backend_state(server, name="main"):
    return next(each for each in server.call("backend/list").data if each["name"] == name)


class Transfer:
    """The export and import commands on one configuration."""

    _numbers = itertools.count(1)

    def __init__(self, folder, *backends, **config):
        self.path = write_config(folder / f"transfer{next(self._numbers)}.yaml",
                                 {"backends": list(backends), **config})

    def export(self, *options):
        done = cli("export", "-c", self.path, *options)
        assert done.returncode == 0, done.stderr
        return done

    def records(self, *options):
        return [json.loads(line) for line in self.export(*options).stdout.split("\n") if line]

    def load(self, lines, status=0):
        """Imports text, or a list of records, and returns what the command reported."""
        text = lines if isinstance(lines, str) else as_lines(lines)
        done = cli("import", "-c", self.path, input=text)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr


def as_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def sequence(prefix, counter, **fields):
    """A line for import."""
    return {"type": "sequence", "prefix": prefix, "sequence": counter, **fields}
