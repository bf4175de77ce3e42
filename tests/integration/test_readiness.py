"""A database that answers but cannot be written to is not ready, and the true cause is given."""

import contextlib
import resource

from faults import SHORT, backend_state, insist, networked, outcome
from harness import wait_until
from resources import locked
from scraping import Metrics
from unwritable import full, read_only


def ready(server):
    return server.http().get("/readyz").status == 200


def assert_unready_during(trouble, server, cause):
    assert insist(server, "A") == "A0001"
    with trouble():
        server.ask("NEXT A key=k")
        wait_until(lambda: not ready(server), "/readyz to notice")
        for _ in range(3):
            # A read that succeeds does not make it ready.
            server.ask("PEEK A")
            assert outcome(server.ask("NEXT B")) == "unavailable"
            assert not ready(server)
        state = backend_state(server)
        assert state["up"] is False and cause in state["problem"].lower()
        assert Metrics(server).values("backend_up") == [0]
        assert server.http().get("/healthz").status == 200
    wait_until(lambda: ready(server), "/readyz to recover without traffic")
    assert insist(server, "A", "k") == "A0002"


@networked
def test_read_only(serve, database):
    assert_unready_during(lambda: read_only(database), serve(database.backend(timeout=SHORT)),
                          "read-only")


@networked
def test_read_only_shows_without_traffic(serve, database):
    server = serve(database.backend(timeout=SHORT))
    insist(server, "A")
    with read_only(database):
        wait_until(lambda: not ready(server), "/readyz to notice")


@networked
def test_full(serve, database):
    assert_unready_during(lambda: full(database), serve(database.backend(timeout=SHORT)), "full")


def test_a_sqlite_file_that_cannot_grow(serve, sqlite):
    server = serve(sqlite.backend(timeout=SHORT))

    @contextlib.contextmanager
    def no_room():
        before = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (4096, before[1]))
        yield
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, before)
    assert_unready_during(no_room, server, "disk")


def test_a_locked_sqlite_file(serve, sqlite):
    server = serve(sqlite.backend(timeout=SHORT))
    assert_unready_during(lambda: locked(sqlite), server, "locked")
    assert "is down" not in server.log
