"""Each stated limit: accepted at it, refused past it, by a server whose memory is capped."""

import contextlib
import re
import select
import time

import pytest

from frontends import PLUGINS, Session, draw_request, frame, frontends, read_to_end
from harness import wait_until
from harness.clients import connect
from resources import MIB, assert_serving, growing_less_than, locked, serve_capped, wait_idle
from scraping import Metrics

each_plugin = pytest.mark.parametrize("plugin", PLUGINS)
WIDE = "\N{PACKAGE}"  # four bytes, one character
POST = b"POST /micro-seq/sequence/next HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
CHUNKED = POST + b"Transfer-Encoding: chunked\r\n\r\n"


@pytest.fixture
def capped(serve, sqlite):
    return serve_capped(serve, sqlite, rules=[{"match": "L", "ledger": True}])


def exchange(server, plugin, request):
    """Sends bytes and reads until the server closes, which it may do before it has them all."""
    with connect(server.address(plugin)) as sock:
        with contextlib.suppress(ConnectionError):
            sock.sendall(request)
        return read_to_end(sock)


@each_plugin
def test_values(capped, sqlite, plugin):
    assert capped.call("next", prefix="L").data == "L0001"
    with Session(capped, plugin) as session:
        for operation, others, name, most in [
            ("next", {}, "prefix", WIDE * 63),
            ("next", {"prefix": "A"}, "seqName", WIDE * 127),
            ("next", {"prefix": "A"}, "key", WIDE * 255),
            ("create", {"prefix": "B"}, "remark", WIDE * 255),
            ("advance", {"prefix": "L", "sequence": 5}, "reason", WIDE * 255),
            ("ledger/void", {"prefix": "L", "code": "L0001"}, "reason", WIDE * 255),
            ("generate", {"prefix": "C"}, "size", 100000),
            ("page", {}, "size", 1000),
            ("ledger/page", {"prefix": "L"}, "size", 1000),
            ("next", {"prefix": "D"}, "length", 32),
            ("create", {"prefix": "E"}, "codeLength", 32),
        ]:
            for past in [most + "x"] if isinstance(most, str) else [most + 1, 2 ** 32 + 1, 2 ** 64]:
                assert session.run(operation, **others, **{name: past}) == "invalid", (name, past)
                assert name in session.text
            assert session.run(operation, **others, **{name: most}) == "ok", session.text
        assert session.run("create", prefix="F", codeLength=0) == "invalid"
        assert session.run("create", prefix="F", codeLength=1) == "ok"
    assert [sqlite.counter(prefix) for prefix in "ACD"] == [2, 100000, 1]


@each_plugin
def test_the_largest_reply_there_is(serve, sqlite, plugin):
    server = serve_capped(serve, sqlite, 256)
    with Session(server, plugin) as session:
        assert session.run("generate", prefix=WIDE * 63, length=32, size=100000) == "ok"
    assert session.text.count(WIDE * 63) == 100000


@pytest.mark.parametrize("chunked", [False, True])
def test_http_body(capped, sqlite, chunked):
    for size, status in [(64 * 1024, b"200"), (64 * 1024 + 1, b"413")]:
        body = b'{"prefix":"A"}'.ljust(size)
        request = (CHUNKED + b"%x\r\n%s\r\n0\r\n\r\n" if chunked
                   else POST + b"Content-Length: %d\r\n\r\n%s") % (size, body)
        assert exchange(capped, "http", request).split()[1] == status
    assert sqlite.counter("A") == 1


@pytest.mark.parametrize("request_, status", [
    (POST + b"Content-Length: 9999999999\r\nExpect: 100-continue\r\n\r\n", b"413"),
    (POST + b"Content-Length: 9999999999\r\n\r\n", b"413"),
    (CHUNKED + b"fffffff\r\n", b"413"),
    (POST + b"Content-Length: 8\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", b"400"),
    (POST + b"X: " + b"x" * 16000 + b"\r\nContent-Length: 8\r\n\r\nprefix=A", b"200"),
    (POST + b"X: " + b"x" * 16384 + b"\r\nContent-Length: 8\r\n\r\nprefix=A", b"400"),
    (POST + b"X: x\r\n" * 5000, b"400"),
    (b"GET /healthz?" + b"x" * 16384, b"400"),
], ids=["expect", "announced body", "announced chunk", "two lengths", "headers within",
        "long header", "many headers", "long target"])
def test_http_judges_a_request_without_waiting_for_the_rest(capped, request_, status):
    assert exchange(capped, "http", request_).split()[1] == status


def test_command_line(capped, sqlite):
    with capped.line() as client:
        assert client.ask("NEXT A".ljust(4096)) == "OK A0001"
        client.send("NEXT A\n" + "NEXT A".ljust(4097) + "\nNEXT A\n")
        assert client.reply() == "OK A0002"
        assert client.reply().startswith("ERR too_large ")
        assert client.rest() == b""
    assert sqlite.counter("A") == 2


@pytest.mark.parametrize("request_", [
    frame("NEXT", "A" * 4097), frame("NEXT", *["A" * 100] * 50), b"*1\r\n$2000000000\r\n",
    b"*2000000000\r\n", b"NEXT " + b"A" * 4200,
], ids=["long word", "many words", "announced word", "announced count", "inline"])
def test_resp_command(capped, request_):
    assert re.fullmatch(rb"-ERR too_large .*\r\n", exchange(capped, "resp", request_))


@pytest.mark.parametrize("tls", [False, True], ids=["plain", "tls"])
@pytest.mark.parametrize("plugin, start, filler", [
    ("http", b"GET /", b"x"), ("http", POST + b"X: ", b"x"), ("http", CHUNKED, b"0"),
    ("http", CHUNKED + b"0\r\n", b"X: x\r\n"), ("line", b"NEXT ", b"x"), ("resp", b"*", b"0"),
], ids=["target", "header", "chunk size", "trailers", "line", "resp count"])
def test_input_without_end_is_cut_off(serve, sqlite, authority, tls, plugin, start, filler):
    ca = authority.certificate if tls else None
    server = serve_capped(serve, sqlite,
                          frontends=frontends(**({"tls": authority.issue()} if tls else {})))
    assert_serving(server, plugin, ca)
    with growing_less_than(server, 4), connect(server.address(plugin), ca) as sock:
        with pytest.raises(OSError) as ended:
            sock.sendall(start)
            for _ in range(1000):  # paced, to outlast the time for which refused input is discarded
                sock.sendall(filler * (MIB // 2 // len(filler)))
                time.sleep(0.01)
        assert not isinstance(ended.value, TimeoutError)
    assert_serving(server, plugin, ca)


@each_plugin
def test_max_connections_pauses_accepting(serve, sqlite, plugin):
    server = serve_capped(serve, sqlite, frontends=frontends(max_connections=3))
    with contextlib.ExitStack() as stack:
        sessions = [stack.enter_context(Session(server, plugin)) for _ in range(6)]
        for session in sessions:
            session.socket.sendall(draw_request(plugin, "A"))
        assert [session.answer() for session in sessions[:3]] == ["ok"] * 3
        assert_serving(server, PLUGINS[PLUGINS.index(plugin) - 1])
        wait_idle(server)
        assert sqlite.counter("A") == 3
        for leaving, waiting in zip(sessions, sessions[3:]):
            assert not select.select([waiting.socket], [], [], 0)[0]
            leaving.close()
            assert waiting.answer() == "ok"


@each_plugin
def test_max_waiting_answers_busy_and_spends_nothing(serve, sqlite, plugin):
    server = serve_capped(serve, sqlite.backend(max_waiting=5, timeout="60s"))
    assert_serving(server, plugin)
    with contextlib.ExitStack() as stack:
        sessions = [stack.enter_context(Session(server, plugin)) for _ in range(20)]
        with locked(sqlite):
            for session in sessions:
                session.socket.sendall(draw_request(plugin, "A"))
            wait_until(lambda: len(select.select([s.socket for s in sessions], [], [], 0)[0]) >= 10,
                       "refusals while the database is still locked")
        outcomes = [session.answer() for session in sessions]
    assert set(outcomes) == {"ok", "busy"}
    assert sqlite.counter("A") == outcomes.count("ok") >= 5


def test_a_hundred_thousand_requests_may_wait(serve, sqlite):
    server = serve_capped(serve, sqlite.backend(timeout="60s"), 256)
    assert_serving(server, "line")
    with contextlib.ExitStack() as stack:
        clients = [stack.enter_context(server.line()) for _ in range(500)]
        with locked(sqlite):
            for client in clients:
                client.send("NEXT A\n" * 210)
            wait_until(lambda: Metrics(server).total("requests_total", outcome="busy"), "a refusal")
            wait_idle(server)
            assert server.call("next", prefix="A").error == "busy"
        served = sum(client.reply().startswith("OK") for client in clients for _ in range(210))
    assert 100000 <= served == sqlite.counter("A") < 500 * 210


@each_plugin
def test_large_requests_are_busy_while_128_mb_of_replies_are_unread(serve, sqlite, plugin):
    # The kernel holds little for a Unix socket, so nearly all of each reply stays in the server.
    server = serve_capped(serve, sqlite, 256, frontends=[
        *frontends(plugin, listen="unix:socket"), *frontends()])
    sqlite.sql("WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 1000) "
               "INSERT INTO mdm_sequence (prefix, seq_name, remark) SELECT i || '-', %s, %s FROM n",
               [WIDE * 127, WIDE * 255])
    request = (b"GET /micro-seq/sequence/page?size=1000 HTTP/1.1\r\n\r\n" if plugin == "http"
               else b"LIST size=1000\r\n")
    with server.line() as other:
        with growing_less_than(server, 180), contextlib.ExitStack() as stack:
            for unread in range(1, 200):
                sock = stack.enter_context(connect(server.folder / "socket"))
                sock.sendall(request)
                if b"busy" in sock.recv(1000):
                    break
            assert 60 < unread < 100, "each reply has about 1.8 MB"
            assert other.ask("LIST size=1000").startswith("ERR busy ")
            assert other.ask("NEXT A") == "OK A0001"
        wait_until(lambda: server.ask("LIST size=1000").startswith("OK "), "room again")


def test_words_in_a_command(capped):
    with capped.line() as client:
        assert "64 words" not in client.ask("NEXT" + " a" * 63)
        assert client.ask("NEXT" + " a" * 64) == "ERR invalid a command has at most 64 words"
        assert client.ask("NEXT A") == "OK A0001"
    assert exchange(capped, "resp", frame("NEXT", *"a" * 64)).startswith(b"-ERR too_large ")
