"""A long list of codes is made as its client reads it, on every front end."""

import contextlib
import http.client
import json
import socket

import pytest

from frontends import PLUGINS, draw_request, frontends, read_to_end
from harness import wait_until
from harness.clients import connect, words
from harness.process import PATIENCE
from harness.resp import Resp, Status, encode
from resources import (assert_serving, growing_less_than, open_descriptors, serve_capped,
                       wait_idle)

each_plugin = pytest.mark.parametrize("plugin", PLUGINS)
AWKWARD = 'a "单\\-'
WIDEST = "\N{PACKAGE}" * 62
SIZE = 30000


def codes(prefix, first=1, count=SIZE):
    return [f"{prefix}{number:04}" for number in range(first, first + count)]


@pytest.fixture(params=[False, True], ids=["plain", "tls"])
def served(request, serve, sqlite, authority):
    """A server, and the authority that its clients need."""
    options = {"tls": authority.issue()} if request.param else {}
    return (serve(sqlite, frontends=frontends(**options)),
            authority.certificate if request.param else None)


def test_over_http(served):
    server, ca = served
    client = server.http(ca=ca)
    reply = client.call("generate", prefix=AWKWARD, size=SIZE, key="k")
    assert int(reply.headers["Content-Length"]) == len(reply.body)
    assert reply.json == {"code": 200, "msg": "Success", "data": codes(AWKWARD)}
    sock = client.sock
    replay = client.call("generate", {"Accept": "text/plain"}, prefix=AWKWARD, size=SIZE, key="k")
    assert replay.text == "".join(f"{code}\n" for code in codes(AWKWARD))
    assert client.call("next", prefix="B").data == "B0001" and client.sock is sock


@pytest.mark.parametrize("pattern, start", [("A{n:1}", 1), ("A{n:3}-{check:mod97}", 99900),
                                            ("A{n:25}", 1), ("A{n:4}", 2**63 - 300)])
def test_its_length_is_known_as_the_counter_widens(serve, sqlite, pattern, start):
    client = serve(sqlite, series=[{"name": "s", "pattern": pattern, "start": start}]).http()
    assert len(client.call("generate", series="s", size=300).data) == 300
    assert client.call("next", prefix="B").data == "B0001"


def test_over_http_1_0(served):
    server, ca = served
    with connect(server.address("http"), ca) as sock:
        sock.sendall(f"POST /micro-seq/sequence/generate?prefix=A&size={SIZE} HTTP/1.0\r\n"
                     "Content-Length: 0\r\n\r\n".encode())
        head, _, body = read_to_end(sock).partition(b"\r\n\r\n")
    assert b"Content-Length: %d" % len(body) in head
    assert json.loads(body)["data"] == codes("A")


def test_over_http_1_0_with_keep_alive_the_connection_goes_on(served):
    server, ca = served
    with connect(server.address("http"), ca) as sock:
        for first in (1, SIZE + 1):
            sock.sendall(f"POST /micro-seq/sequence/generate?prefix=A&size={SIZE} HTTP/1.0\r\n"
                         "Content-Length: 0\r\nConnection: keep-alive\r\n\r\n".encode())
            with http.client.HTTPResponse(sock) as response:
                response.begin()
                assert not response.will_close
                assert json.loads(response.read())["data"] == codes("A", first)


def test_over_line_it_keeps_its_place_in_a_pipeline(served):
    server, ca = served
    client = server.line(ca=ca)
    draw = rf'NEXT "a \"单\\-" size={SIZE}'
    client.send(f"NEXT B\n{draw}\r\nPING\nNEXT B\n{draw}\nQUIT\n")
    lines = client.rest().decode().splitlines(keepends=True)
    assert [line.endswith("\r\n") for line in lines] == [False, True, False, False, False, False]
    assert [words(line.rstrip())[1:] for line in lines] \
        == [["B0001"], codes(AWKWARD), ["PONG"], ["B0002"], codes(AWKWARD, SIZE + 1), []]


def test_over_resp_it_keeps_its_place_in_a_pipeline(served):
    server, ca = served
    with Resp(server.address("resp"), ca) as client:
        draw = encode("NEXT", AWKWARD, f"size={SIZE}")
        client.send(encode("INCR", "B") + draw + encode("PING") + draw + encode("INCR", "B"))
        assert [client.reply() for _ in range(5)] \
            == [1, codes(AWKWARD), Status("PONG"), codes(AWKWARD, SIZE + 1), 2]


def ask_for_the_largest(stack, server, plugin, count):
    """Connections that have each asked for 28 MB, and take hardly any of it."""
    server.call("create", prefix=WIDEST, codeLength=32).data
    socks = [stack.enter_context(connect(server.address(plugin))) for _ in range(count)]
    for sock in socks:
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
        sock.sendall(draw_request(plugin, WIDEST, 100000))
    return socks


@each_plugin
def test_sixty_of_the_largest_unread_take_little_memory(serve, sqlite, plugin):
    server = serve_capped(serve, sqlite.backend(timeout="60s"))
    assert_serving(server, plugin)
    before = open_descriptors(server)
    with growing_less_than(server, 16), contextlib.ExitStack() as stack:
        ask_for_the_largest(stack, server, plugin, 60)
        wait_until(lambda: sqlite.counter(WIDEST) == 60 * 100000, "every draw")
        wait_idle(server)
        assert_serving(server, plugin)
    wait_until(lambda: open_descriptors(server) <= before + 3, "the connections to be closed")


@each_plugin
def test_a_stop_waits_for_one_that_is_read_but_not_for_one_that_is_not(serve, sqlite, plugin):
    server = serve(sqlite, frontends=frontends())
    with contextlib.ExitStack() as stack:
        ask_for_the_largest(stack, server, plugin, 1)
        reader = stack.enter_context(connect(server.address(plugin)))
        reader.sendall(draw_request(plugin, "P" * 60, 100000))
        wait_until(lambda: sqlite.counter("P" * 60) and sqlite.counter(WIDEST), "both draws")
        server.process.terminate()
        server.wait_log("stopping")
        assert b"P100000" in read_to_end(reader)[-30:]
        assert server.process.wait(PATIENCE) == 0
