"""The RESP front end, byte by byte."""

import socket

import pytest

from harness.callers import ALL_FRONTENDS
from harness.resp import Failure, Resp, Status, encode

OK, PONG = Status("OK"), Status("PONG")
SECRET = "secret-of-the-shop"


@pytest.fixture
def connect(serve, sqlite):
    """connect(**config) starts a server and returns a client of its RESP port."""
    clients = []

    def start(**config):
        clients.append(Resp(serve(sqlite, frontends=ALL_FRONTENDS, **config).address("resp")))
        return clients[-1]

    yield start
    for client in clients:
        client.close()


@pytest.fixture
def resp(connect):
    return connect()


def failed(reply, start, named=""):
    return isinstance(reply, Failure) and reply.text.startswith(start + " ") and named in reply.text


def test_reply_types(resp):
    for command, reply in [
        ("GET A", b"$-1\r\n"),
        ("NEXT A", b"$5\r\nA0001\r\n"),
        ("next A SIZE=2", b"*2\r\n$5\r\nA0002\r\n$5\r\nA0003\r\n"),
        ("NEXT A size=1", b"*1\r\n$5\r\nA0004\r\n"),
        ("NEXT A size=0", b"*0\r\n"),
        ("INCR A", b":5\r\n"),
        ("incrby A 10", b":15\r\n"),
        ("GET A", b"$2\r\n15\r\n"),
        ("PEEK A", b"$5\r\nA0016\r\n"),
        ("NEXT 订单", "$10\r\n订单0001\r\n".encode()),
        ("PING", b"+PONG\r\n"),
        ("PING hello", b"$5\r\nhello\r\n"),
        ("ECHO hello", b"$5\r\nhello\r\n"),
        ("ECHO a\0b", b"$3\r\na\0b\r\n"),
        ("QUIT", b"+OK\r\n"),
    ]:
        resp.send(encode(*command.split()))
        assert resp.reader.read(len(reply)) == reply, command
    assert resp.rest() == b""


def test_hello_switches_between_the_protocols(resp):
    flat = resp.ask("CREATE", "A", "sequence=7")
    record = dict(zip(flat[::2], flat[1::2]))
    assert (record["prefix"], record["sequence"], record["remark"]) == ("A", 7, None)
    assert resp.ask("HELLO", 3)["proto"] == 3
    assert resp.ask("SHOW", "A") == record
    assert resp.ask("LIST") == [record]
    resp.send(encode("GET", "B"))
    assert resp.reader.readline() == b"_\r\n"
    assert failed(resp.ask("HELLO", 4), "NOPROTO")
    assert resp.ask("HELLO")["proto"] == 3
    assert isinstance(resp.ask("HELLO", 2), list)
    assert resp.ask("SHOW", "A") == flat


def test_records_hold_lists_maps_and_tables(connect):
    def record(flat):
        return dict(zip(flat[::2], flat[1::2], strict=True))

    resp = connect(rules=[{"match": "L", "ledger": True}])
    series = record(resp.ask("DEFINE", "s", "pattern={a}-{b}-{n:3}", "vars.a=X,Y", "vars.b=Z*"))
    assert (series["vars"], series["warnings"]) == (["a", ["X", "Y"], "b", "Z*"], [])
    resp.ask("NEXT", "L")
    resp.ask("VOID", "L", "L0001")
    assert record(resp.ask("AUDIT", "L"))["ranges"] \
        == [["state", "voided", "first", 1, "last", 1, "reason", None]]
    assert failed(resp.ask("CONFIRM", "L", "L0001"), "ERR withdrawn")

    resp.ask("HELLO", 3)
    assert [each["vars"] for each in resp.ask("SERIES")] == [{"a": ["X", "Y"], "b": "Z*"}]
    audit = resp.ask("AUDIT", "L")
    assert audit["ranges"] == [{"state": "voided", "first": 1, "last": 1, "reason": None}]
    assert (audit["intact"], audit["more"]) == (1, 0)
    assert resp.ask("UNDEFINE", "s") == OK


def test_a_pipelined_hello_changes_only_the_replies_after_it(resp):
    resp.send(encode("CREATE", "A") + encode("HELLO", 3) + encode("SHOW", "A"))
    assert [type(resp.reply()) for _ in range(3)] == [list, dict, dict]


def test_numbers_keep_64_bits_and_never_wrap(resp):
    resp.ask("ADVANCE", "A", 2 ** 63 - 2)
    assert resp.ask("INCR", "A") == 2 ** 63 - 1
    assert failed(resp.ask("INCR", "A"), "ERR exhausted")
    assert resp.ask("GET", "A") == str(2 ** 63 - 1)


def test_a_redis_key_is_a_prefix_whatever_it_holds(resp):
    for key in ("order:id", "size=2", "a b", '"q"', "A7"):
        assert [resp.ask("INCR", key), resp.ask("INCRBY", key, 2), resp.ask("GET", key)] \
            == [1, 3, "3"]
        assert resp.ask("NEXT", f"prefix={key}") == f"{key}0004"


def test_get_counts_cached_blocks_and_creates_nothing(connect):
    resp = connect(rules=[{"match": "*", "cache": 100}])
    assert resp.ask("GET", "A") is None
    assert resp.ask("LIST") == []
    assert [resp.ask("INCR", "A"), resp.ask("INCRBY", "A", 2), resp.ask("GET", "A")] \
        == [1, 3, "100"]


def test_setnx_creates_a_sequence_once(resp):
    assert [resp.ask("SETNX", "A", 41), resp.ask("SETNX", "A", 0), resp.ask("INCR", "A")] \
        == [1, 0, 42]
    assert [resp.ask("set", "x=y", 0, "nx"), resp.ask("SET", "x=y", 7, "NX"),
            resp.ask("NEXT", "prefix=x=y")] == [OK, None, "x=y0001"]
    assert [resp.ask("INCR", "c:1"), resp.ask("SETNX", "c:1", 99), resp.ask("GET", "c:1")] \
        == [1, 0, "1"]
    assert [resp.ask("SETNX", "c:11", 0), resp.ask("INCR", "c:11")] == [1, 1]


def test_a_token_that_only_draws_may_start_a_counter_at_zero(connect, sqlite):
    resp = connect(tokens=[{"name": "shop", "secret": SECRET, "role": "generate", "match": "A*"},
                           {"name": "audit", "secret": SECRET[::-1], "role": "read"}])
    assert failed(resp.ask("SETNX", "A", 0), "NOAUTH")
    resp.ask("AUTH", SECRET)
    assert resp.ask("SETNX", "A", 0) == 0 and sqlite.counter("A") == 0
    resp.send(encode("INCR", "A") + encode("SET", "A", 0, "NX") + encode("INCR", "A"))
    assert [resp.reply() for _ in range(3)] == [1, None, 2]
    assert failed(resp.ask("SETNX", "AB", 5), "ERR forbidden")
    assert failed(resp.ask("SETNX", "B", 0), "ERR forbidden")
    resp.ask("AUTH", SECRET[::-1])
    assert failed(resp.ask("SETNX", "AB", 0), "ERR forbidden")
    assert (sqlite.counter("AB"), sqlite.counter("B")) == (None, None)


def test_a_bad_command_spends_nothing_and_keeps_the_connection(resp):
    for command, error in [
        (["INCR"], "invalid"), (["INCR", "A", "B"], "invalid"), (["INCR", ""], "invalid"),
        (["INCRBY", "A"], "invalid"), (["GET"], "invalid"),
        *((["INCRBY", "A", step], "invalid") for step in (0, -1, "", "x", "1.5", 100001, 2 ** 64)),
        (["NEXT", "A\0B"], "invalid"), (["NEXT", "A\r\n+OK"], "invalid"),
        (["NEXT", b"\xff"], "invalid"), (["NEXT", "A", "colour=red"], "invalid"),
        (["NEXT", "A", "a\r\n+OK=1"], "invalid"), (["SELECT", 1], "invalid"),
        *((["SETNX", "A", value], "invalid") for value in (-1, "", "x", "1.5", 2 ** 63, b"\xac\0")),
        (["SET", "A", 0, "XX"], "no_route"), (["SET", "A", 0, "NX", "EX", 60], "no_route"),
        (["SHOW", "A"], "not_found"), (["NO\r\n+OK"], "no_route"), ([""], "no_route"),
        *(([word, "A", 1], "no_route") for word in ("SET", "DECR", "DECRBY", "DEL", "EXPIRE")),
    ]:
        assert failed(resp.ask(*command), f"ERR {error}"), command
    assert resp.ask("LIST") == []


@pytest.mark.parametrize("end", ["EXEC", "DISCARD"])
def test_a_transaction_is_refused_whole(resp, end):
    resp.send(encode("MULTI") + encode("INCR", "A") + encode("NEXT", "A") + encode(end))
    assert all(isinstance(reply, Failure) for reply in [resp.reply() for _ in range(4)][:3])
    assert resp.ask("INCR", "A") == 1


def test_a_pipeline_is_answered_in_order_after_half_close(connect):
    resp = connect(rules=[{"match": "C", "cache": 10}])
    round_ = encode("INCR", "A") + encode("PING") + encode("INCR", "C") + encode("GET", "A")
    resp.send(round_ * 100)
    resp.socket.shutdown(socket.SHUT_WR)
    for n in range(1, 101):
        assert [resp.reply() for _ in range(4)] == [n, PONG, n, str(n)]
    assert resp.rest() == b""


def test_a_command_may_be_split_at_any_byte(resp):
    command = encode("NEXT", "订", "length=5")
    for cut in range(1, len(command)):
        resp.send(encode("PING") + command[:cut])
        assert resp.reply() == PONG
        resp.send(command[cut:])
        assert resp.reply() == f"订{cut:05}"


def test_inline_commands_and_empty_arrays(resp):
    resp.send(b'PING\r\n\r\n*0\r\nINCR "a b"\n')
    assert [resp.reply(), resp.reply()] == [PONG, 1]


@pytest.mark.parametrize("frame, error", [
    (b"*x\r\n", "invalid"), (b"*1\r\n:1\r\n", "invalid"), (b"*1\r\n$-1\r\n", "invalid"),
    (b"*1\r\n$4\r\nPINGxx", "invalid"), (b"*1\r\n$5000\r\n" + b"x" * 5000 + b"\r\n", "too_large"),
    (b"*1\r\n$999999999\r\n", "too_large"), (b"*999999999\r\n", "too_large"),
], ids=lambda value: repr(value[:20]))
def test_broken_framing_ends_the_connection_after_earlier_replies(resp, sqlite, frame, error):
    resp.send(encode("INCR", "A") + frame + encode("INCR", "A"))
    assert resp.reply() == 1
    assert failed(resp.reply(), f"ERR {error}")
    assert resp.rest() == b""
    assert sqlite.counter("A") == 1


def test_a_command_cut_short_by_a_close_does_not_run(resp, sqlite):
    resp.send(encode("INCR", "A") + encode("INCRBY", "A", 100)[:-3])
    resp.socket.shutdown(socket.SHUT_WR)
    assert resp.rest().startswith(b":1\r\n")
    assert sqlite.counter("A") == 1


@pytest.mark.parametrize("login", [["AUTH"], ["AUTH", "default"], ["HELLO", 3, "AUTH", "default"]])
def test_signing_in(connect, login):
    resp = connect(tokens=[{"name": "shop", "secret": SECRET, "role": "generate", "match": "A"}])
    assert isinstance(resp.ask(*login, "wrong"), Failure)
    for command in ("INCR", "GET"):
        assert failed(resp.ask(command, "A"), "NOAUTH unauthorized")
    assert not isinstance(resp.ask(*login, SECRET), Failure)
    assert resp.ask("INCR", "A") == 1
    assert failed(resp.ask("INCR", "B"), "ERR forbidden")
    assert failed(resp.ask("GET", "A"), "ERR forbidden")


def test_what_ioredis_sends_on_connecting(connect):
    """As recorded from ioredis 6.2 with a password and a connection name."""
    resp = connect(tokens=[{"name": "shop", "secret": SECRET, "role": "generate"}])
    resp.send(b"".join(encode(*command.split()) for command in [
        f"hello 3 AUTH default {SECRET}", "client setname shop", "client SETINFO LIB-VER 6.2.0",
        "client SETINFO LIB-NAME ioredis",
        "client MAINT_NOTIFICATIONS ON moving-endpoint-type internal-ip"]))
    assert resp.reply()["proto"] == 3
    assert [resp.reply() for _ in range(3)] == [OK] * 3
    resp.reply()  # ioredis goes on whatever the answer to the last is
    assert "loading:0" in resp.ask("info").split("\r\n")  # it holds commands back while loading
    assert [resp.ask("select", 0), resp.ask("incr", "A"), resp.ask("quit")] == [OK, 1, OK]
