"""A database that is down, frozen, full or read-only: a truthful error, then service again."""

import resource

import pytest

from faults import (LONG, RETRYABLE, SHORT, Traffic, assert_unbroken, backend_state, in_time,
                    insist, networked, outcome, together)
from harness import Sqlite, in_parallel, wait_until
from unwritable import full, read_only

pytestmark = pytest.mark.threads


@pytest.fixture
def serve_with_spare(serve, sqlite):
    """Serves SPARE* from a healthy backend, and all else from the one that the test breaks."""
    def start(database, timeout=SHORT):
        return serve(database.backend(timeout=timeout), sqlite.backend("spare", timeout=LONG),
                     rules=[{"match": "SPARE*", "backend": "spare"}])
    return start


@pytest.fixture
def used_before(serve_with_spare, database):
    """Both backends have been up together, so each knows which prefixes are its own."""
    server = serve_with_spare(database, LONG)
    assert together(server, "NEXT BEFORE", "NEXT SPARE-BEFORE") == [
        "OK BEFORE0001", "OK SPARE-BEFORE0001"]
    server.stop()


@networked
def test_down_at_start(serve_with_spare, database, used_before):
    database.server.stop()
    server = serve_with_spare(database, LONG)
    with in_time():  # a refused connection is not worth waiting for
        reply = server.call("next", prefix="A")
    assert (reply.status, reply.error) == (503, "unavailable")
    assert "main" in reply.msg
    assert server.ask("NEXT SPARE") == "OK SPARE0001"
    state = backend_state(server)
    assert state["up"] is False and state["problem"]

    database.server.start()
    wait_until(lambda: backend_state(server)["up"], "the server to reconnect unasked")
    assert server.ask("NEXT A") == "OK A0001"


def test_sqlite_folder_missing_at_start(serve_with_spare, tmp_path):
    server = serve_with_spare(Sqlite(tmp_path / "mounted-late" / "seq.db"))
    assert outcome(server.ask("NEXT A")) == "unavailable"
    # The backend that has never been seen may have drawn this prefix under earlier rules.
    assert outcome(server.ask("NEXT SPARE")) == "would_repeat"
    (tmp_path / "mounted-late").mkdir()
    assert insist(server, "A") == "A0001"
    assert server.ask("NEXT SPARE") == "OK SPARE0001"


@networked
def test_a_restart_between_requests_goes_unnoticed(serve, database):
    server = serve(database.backend(timeout=LONG))
    assert server.ask("NEXT A") == "OK A0001"
    assert server.call("page").data["total"] == 1
    database.server.stop()
    database.server.start()
    wait_until(lambda: backend_state(server)["up"], "the backend to be up")
    assert server.ask("NEXT A") == "OK A0002"
    assert server.call("page").data["total"] == 1


@networked
@pytest.mark.parametrize("fault", ["stop", "crash"])
def test_going_down_under_load_spends_only_what_was_called_uncertain(
        serve_with_spare, database, fault):
    server = serve_with_spare(database, LONG)
    with Traffic(8, lambda _: outcome(server.ask("NEXT A"))) as traffic:
        traffic.flow()
        getattr(database.server, fault)()
        wait_until(lambda: "unavailable" in traffic.results, "the outage to show")
    assert server.ask("NEXT SPARE") == "OK SPARE0001"
    database.server.start()

    drawn = [each for each in traffic.results if each not in RETRYABLE] + [insist(server, "A")]
    numbers = [int(code[1:]) for code in drawn]
    assert len(set(numbers)) == len(numbers)
    assert numbers[-1] == max(numbers) == database.counter("A")
    assert max(numbers) - len(numbers) <= traffic.results.count("uncertain")
    assert "went back" not in server.log


@networked
def test_frozen(serve_with_spare, database):
    server = serve_with_spare(database)
    assert [insist(server, prefix) for prefix in ("A", "SPARE")] == ["A0001", "SPARE0001"]
    database.server.freeze()
    commands = ["NEXT A", "NEXT B", "PEEK A", "SHOW A", "LIST", "ADVANCE A 9", "CREATE C"] * 3
    with server.line() as waiting:
        waiting.send("NEXT A\n")
        # The spare has a LONG timeout and waits for the disk, so no clock may run on it.
        assert server.ask("NEXT SPARE") == "OK SPARE0002"
        with in_time():
            replies = in_parallel(len(commands), lambda number: server.ask(commands[number]))
            replies.append(waiting.reply())
    assert {outcome(line) for line in replies} == {"unavailable"}
    with in_time():  # by now it is the attempt to reconnect that hangs
        assert outcome(server.ask("NEXT A")) == "unavailable"

    database.server.thaw()
    assert insist(server, "A") == "A0002"
    assert (database.counter("B"), database.counter("C")) == (None, None)


@networked
def test_a_frozen_database_holds_up_neither_start_nor_stop(serve_with_spare, database, used_before):
    database.server.freeze()
    server = serve_with_spare(database)
    with in_time():
        assert outcome(server.ask("NEXT A")) == "unavailable"
    assert insist(server, "SPARE") == "SPARE0001"
    server.stop()


@networked
def test_full(serve, database):
    server = serve(database.backend(timeout=SHORT))
    assert insist(server, "A") == "A0001"
    with full(database), in_time():
        assert outcome(server.ask("NEXT A")) == "unavailable"
    assert database.counter("A") == 1
    assert insist(server, "A") == "A0002"


def test_sqlite_cannot_grow(serve, sqlite):
    server = serve(sqlite.backend(timeout=SHORT))
    drawn = [insist(server, "A")]
    before = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (256 << 10, before[1]))
    for key in range(10000):
        result = outcome(server.ask(f"NEXT A key={key:0255}"))
        if result in RETRYABLE:
            break
        drawn.append(result)
    assert result in RETRYABLE
    if result == "unavailable":
        assert sqlite.counter("A") == len(drawn)

    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, before)
    drawn.append(insist(server, "A", f"{key:0255}"))
    assert_unbroken(drawn, "A", sqlite)


@networked
def test_read_only(serve, database):
    server = serve(database.backend(timeout=SHORT))
    assert insist(server, "A") == "A0001"
    with read_only(database), in_time():
        replies = together(server, "NEXT A", "NEXT B", "ADVANCE A 9")
        assert [outcome(line) for line in replies] == ["unavailable"] * 3
    assert insist(server, "A") == "A0002"
