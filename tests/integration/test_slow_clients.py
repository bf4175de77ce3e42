"""Clients that idle, drip or never read neither spin the server nor starve the others."""

import contextlib
import re
import resource
import socket
import struct
from datetime import datetime, timedelta, timezone

import pytest

from frontends import PLUGINS, Session, draw_request, frame, frontends, read_to_end
from harness import wait_until
from harness.clients import connect
from harness.clock import Clock
from resources import (MIB, assert_serving, growing_less_than, locked, open_descriptors,
                       serve_capped, wait_idle)
from scraping import Metrics

each_plugin = pytest.mark.parametrize("plugin", PLUGINS)


def reset_on_close(sock):
    """Which also leaves no port in TIME_WAIT."""
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    return sock


def crowd(stack, server, plugin, count):
    return [stack.enter_context(reset_on_close(connect(server.address(plugin))))
            for _ in range(count)]


def pour(sock, request, limit=256 * MIB):
    """Repeats a request until the server stops taking it; returns the bytes that it took."""
    sock.settimeout(0.2)
    block, sent = memoryview(request * (1 + 16384 // len(request))), 0
    with contextlib.suppress(OSError):
        while sent < limit:
            sent += sock.send(block[sent % len(block):])
    return sent


@each_plugin
def test_ten_thousand_idle_connections(serve, sqlite, plugin):
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    assert hard > 10200, "this test needs a higher `ulimit -Hn`"
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    # Shells and systemd start a program with a soft limit of 1024; the server must raise it.
    server = serve_capped(serve, sqlite, descriptors=f"1024:{hard}")
    with contextlib.ExitStack() as stack:
        working = stack.enter_context(Session(server, plugin))
        assert working.run("next", prefix="A") == "ok"
        before, idle = open_descriptors(server), []
        while len(idle) < 9999:  # in steps, since a full backlog costs a client a second
            idle += crowd(stack, server, plugin, 909)
            wait_until(lambda: open_descriptors(server) >= before + len(idle), "their acceptance")
        extra = stack.enter_context(Session(server, plugin))
        extra.socket.sendall(draw_request(plugin, "A"))
        wait_idle(server)
        assert working.run("next", prefix="A") == "ok" and "A0002" in working.text
        assert_serving(server, PLUGINS[PLUGINS.index(plugin) - 1])
        idle[0].close()
        assert extra.answer() == "ok" and "A0003" in extra.text
    wait_until(lambda: open_descriptors(server) < before + 10, "the connections to be closed")


@each_plugin
def test_clients_that_drip_bytes(serve, sqlite, plugin):
    server = serve_capped(serve, sqlite)
    request = draw_request(plugin, "A")
    with contextlib.ExitStack() as stack:
        working, *dripping = [stack.enter_context(Session(server, plugin)) for _ in range(101)]
        for position, byte in enumerate(request, 1):
            if position == len(request):
                wait_idle(server)
                assert sqlite.counter("A") is None
            for session in dripping:
                session.socket.sendall(bytes([byte]))
            assert working.run("preview", prefix="B") == "ok"
        assert [session.answer() for session in dripping] == ["ok"] * 100
    assert sqlite.counter("A") == 100


@pytest.mark.parametrize("plugin", ["line", "resp"])
def test_reading_pauses_at_a_mebibyte_of_unread_replies_and_resumes(serve, sqlite, plugin):
    # The kernel holds little for a Unix socket, so what was drawn shows what the server holds.
    server = serve_capped(serve, sqlite, frontends=frontends(plugin, listen="unix:socket"))
    server.listeners = [(plugin, server.folder / "socket")]
    prefix, size, count = "P" * 60, 1000, 100
    with Session(server, plugin) as session:
        session.socket.sendall(draw_request(plugin, prefix, size) * count)
        assert_serving(server, plugin)
        wait_idle(server)
        assert 0 < sqlite.counter(prefix) * (len(prefix) + 5) < 1.5 * MIB
        for number in range(size, size * count + 1, size):
            assert session.answer() == "ok" and session.text.rstrip("]").endswith(str(number))


@pytest.mark.parametrize("plugin, request_, tls", [
    *[(plugin, draw_request(plugin, "A", 1000), tls) for plugin in PLUGINS for tls in (0, 1)],
    ("http", b"GET /openapi.json HTTP/1.1\r\nHost: localhost\r\n\r\n", 0),
    ("line", b"HELP\n", 0), ("line", b"NONSENSE\n", 0), ("line", b"LIST size=1000\n", 0),
    ("resp", frame("ECHO", "x" * 1000), 0),
], ids=lambda value: value[:8].decode() if isinstance(value, bytes) else None)
def test_a_client_that_never_reads(serve, sqlite, authority, plugin, request_, tls):
    ca = authority.certificate if tls else None
    server = serve_capped(serve, sqlite,
                          frontends=frontends(**({"tls": authority.issue()} if tls else {})))
    assert_serving(server, plugin, ca)
    sqlite.script("WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 1000) "
                  "INSERT INTO mdm_sequence (prefix) SELECT 'ROW' || i || '-' FROM n")
    with Session(server, plugin, ca=ca) as session:
        assert session.run("page") == "ok"  # pages have a connection to the database of their own
    before = open_descriptors(server)
    with growing_less_than(server, 16), connect(server.address(plugin), ca) as sock:
        assert pour(sock, request_) < 64 * MIB
        wait_idle(server)
        assert_serving(server, plugin, ca)
    wait_until(lambda: open_descriptors(server) <= before + 3, "the connection to be closed")


@each_plugin
def test_replies_that_are_still_owed_count(serve, sqlite, plugin):
    server = serve_capped(serve, sqlite.backend(timeout="60s"))
    assert_serving(server, plugin)
    with growing_less_than(server, 32), connect(server.address(plugin)) as sock:
        with locked(sqlite):
            assert pour(sock, draw_request(plugin, "A", 100000)) < 64 * MIB
            wait_idle(server)
            assert Metrics(server).total("queue_depth") <= 3
        assert_serving(server, plugin)


@each_plugin
def test_clients_that_leave_before_their_replies_free_their_places(serve, sqlite, plugin):
    server = serve_capped(serve, sqlite.backend(timeout="60s"),
                          frontends=frontends(max_connections=10))
    assert_serving(server, plugin)
    with locked(sqlite):
        with contextlib.ExitStack() as stack:
            for sock in crowd(stack, server, plugin, 10):
                sock.sendall(draw_request(plugin, "A", 10000))
            wait_idle(server)
        wait_idle(server)
    with contextlib.ExitStack() as stack:
        for _ in range(10):
            assert stack.enter_context(Session(server, plugin)).run("next", prefix="A") == "ok"


@each_plugin
def test_running_out_of_descriptors(serve, sqlite, plugin):
    server = serve_capped(serve, sqlite, descriptors="64:64")
    with Session(server, plugin) as working, contextlib.ExitStack() as stack:
        assert working.run("next", prefix="A") == "ok"
        since = len(server.log)
        idle = crowd(stack, server, plugin, 100)
        late = stack.enter_context(Session(server, plugin))
        late.socket.sendall(draw_request(plugin, "A"))
        server.wait_log(" warn | error ", since)
        wait_idle(server)
        assert working.run("next", prefix="A") == "ok"
        assert working.run("page") == "ok", working.text
        for sock in idle:
            sock.close()
        assert late.answer() == "ok" and "A0003" in late.text
    assert len(server.log[since:].splitlines()) <= 3


@pytest.fixture
def hurried(serve, sqlite, tmp_path):
    """A server, and a function that sets its clocks to so many seconds from the present."""
    def later(seconds):
        return (datetime.now(timezone.utc) + timedelta(seconds=seconds)).isoformat()

    def skip_to(seconds):
        wait_idle(server)
        clock.set(later(seconds))
        for _ in range(2):  # its loop looks at the time only when something wakes it
            assert server.ask("PING").startswith("OK")

    clock = Clock(tmp_path, later(0))
    server = serve(sqlite, env={**clock.env, "FAKETIME_DONT_FAKE_MONOTONIC": "0"})
    return server, skip_to


def test_an_http_request_has_thirty_seconds_to_arrive(hurried, sqlite):
    server, skip_to = hurried
    request = draw_request("http", "A")
    with Session(server, "http") as prompt, Session(server, "http") as slow:
        for session in (prompt, slow):
            session.socket.sendall(request[:10])
        skip_to(15)
        slow.socket.sendall(request[10:20])
        prompt.socket.sendall(request[10:])
        assert prompt.answer() == "ok"
        skip_to(31)
        slow.socket.sendall(request[20:-1])
        assert read_to_end(slow.socket) == b""
        assert prompt.run("next", prefix="A") == "ok"
    assert sqlite.counter("A") == 2


def test_only_http_closes_a_connection_after_two_idle_minutes(hurried):
    server, skip_to = hurried
    with Session(server, "http") as idle, Session(server, "http") as used, server.line() as line:
        skip_to(100)
        assert used.run("page") == "ok"
        skip_to(121)
        assert read_to_end(idle.socket) == b""
        assert used.run("page") == "ok"
        assert line.ask("PING").startswith("OK")


@pytest.mark.parametrize("plugin", ["line", "resp"])
def test_with_tokens_a_connection_has_a_minute_to_sign_in(hurried, plugin):
    server, skip_to = hurried
    secret = "a-secret-of-some-length"
    tokens = [{"name": "shop", "secret": secret, "role": "generate"}]
    server.restart({**server.config, "frontends": frontends()})
    with contextlib.ExitStack() as stack:
        older = stack.enter_context(Session(server, plugin))
        skip_to(61)
        assert older.command("PING") == "ok"
        assert "reloaded" in server.reload({**server.config, "tokens": tokens})
        silent, chatty, late = [stack.enter_context(Session(server, plugin)) for _ in range(3)]
        skip_to(100)
        assert (chatty.command("AUTH", "wrong"), chatty.command("PING")) == ("unauthorized", "ok")
        assert late.command("AUTH", secret) == "ok"
        skip_to(125)
        for session in (older, silent, chatty):
            assert session.answer() == "unauthorized" and "60 seconds" in session.text
            assert session.client.rest() == b""
        skip_to(500)
        assert late.run("next", prefix="A") == "ok"


def test_a_reply_to_head_has_no_body(serve, sqlite):
    """A body would be taken for the start of the next reply."""
    server = serve_capped(serve, sqlite)
    paths = ["/healthz", "/metrics", "/", "/missing", "/micro-seq/sequence/page",
             "/micro-seq/ledger/export?prefix=A"]
    with connect(server.address("http")) as sock:
        sock.sendall("".join(f"HEAD {path} HTTP/1.1\r\nHost: localhost\r\n\r\n" for path in paths)
                     .encode() + b"HEAD /healthz HTTP/1.0\r\n\r\n")
        assert re.fullmatch(rb"(HTTP/1\.. \d+ .*\r\n(.+: .*\r\n)+\r\n){7}", read_to_end(sock))
