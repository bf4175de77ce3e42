"""What the suites about gapless numbering share."""

import contextlib

import pytest

from faults import LONG
from harness import wait_until
from harness.application import Application
from harness.callers import caller

RULES = [{"match": "S*", "gapless": "serial"}, {"match": "P*", "gapless": "parallel"}]
SERIES = [{"name": "invoice", "pattern": "INV-{yyyy}-{n:3}", "gapless": "serial"},
          {"name": "credit", "pattern": "CN-{n:3}", "gapless": "serial"},
          {"name": "receipt", "pattern": "R-{yyyy}-{n:3}", "gapless": "parallel"}]
STATES = ("confirmed", "open", "released", "voided", "skipped", "lost", "unaccounted")


@pytest.fixture(name="start")
def start_fixture(serve, database):
    """start(**backend options) gives a server with gapless rules and series, and its tables."""
    def start(**options):
        return ready(serve(database.backend(**{"timeout": LONG, **options}),
                           rules=RULES, series=SERIES))
    return start


@pytest.fixture(name="connect")
def connect_fixture(new_database):
    """connect(database) gives an Application. Asking for new_database makes it close first."""
    with contextlib.ExitStack() as stack:
        yield lambda *where: stack.enter_context(contextlib.closing(Application(*where)))


def ready(server):
    wait_until(lambda: server.call("page").status == 200, "the tables")
    return server


def draw(server, application, prefix=None, **params):
    """The code, or with `size` the codes, for a new ticket. An error raises Refused."""
    return caller(server)("generate" if "size" in params else "next", ticket=application.ticket(),
                          **({"prefix": prefix} if prefix else {}), **params)


def audit(server, prefix):
    return wait_until(lambda: (reply := server.call("ledger/audit", prefix=prefix)).status != 503
                      and reply, "an audit").data


def states(server, prefix):
    """How many numbers are in each state that has any."""
    return {state: count for state, count in audit(server, prefix).items()
            if state in STATES and count}


def wait_states(server, prefix, **expected):
    with contextlib.suppress(AssertionError):
        wait_until(lambda: states(server, prefix) == expected, timeout=15)
    assert (found := states(server, prefix)) == expected, found


def stored_tickets(database):
    return database.sql("SELECT COUNT(*) FROM micro_seq_ticket")[0][0]
