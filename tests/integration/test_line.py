"""What is particular to the line protocol: syntax, framing, pipelining and closing."""

import json
import socket
import struct

import pytest

from frontends import Session, frontends
from harness import fields, free_port, in_parallel
from harness.clients import quote


@pytest.fixture
def local(serve, sqlite):
    return serve(sqlite)


def test_syntax(local):
    client = local.line()
    for command, reply in [
        ("NEXT ORD", "OK ORD0001"),
        ("next ORD SIZE=2", "OK ORD0002 ORD0003"),
        ("  NeXt   prefix=ORD  ", "OK ORD0004"),
        ('NEXT "ORD" size="1"', "OK ORD0005"),
        ("NEXT ORD size=0", "OK"),
        ('NEXT 订单 length=6 seqname="A b"', "OK 订单000001"),
        ("NEXT prefix=a=b", "OK a=b0001"),
        ('NEXT "a=b"', "OK a=b0002"),
        ('NEXT "a b" size=2', 'OK "a b0001" "a b0002"'),
        (r'NEXT "q\"\\"', r'OK "q\"\\0001"'),
        ('NEXT ""', "ERR invalid prefix must not be empty"),
        ("PING", "OK PONG"),
    ]:
        assert client.ask(command) == reply
    assert client.ask("SHOW ORD").startswith(
        "OK id=1 seqName=ORD prefix=ORD sequence=5 codeLength=4 sort=0 remark= version=")
    assert ' seqName="A b" ' in client.ask("SHOW 订单")
    assert fields(client.ask("CREATE C sequence=3"))["sequence"] == "3"
    assert fields(client.ask("ADVANCE C 70"))["sequence"] == "70"
    assert fields(client.ask("ADVANCE C sequence=80"))["sequence"] == "80"


def test_bad_lines_leave_the_connection_usable(local):
    client = local.line()
    for line in [b"NEXT", b"NEXT A B", b'NEXT "A', b'NEXT "A\\', b"NEXT A =1", b"NEXT A prefix=B",
                 b"NEXT A size=1 size=2", b"NEXT \xff", b"NEXT A\0B", b"NEXT A \xc3=1",
                 b"ADVANCE A", b"ADVANCE A 1 2", b"LIST A"]:
        client.send(line + b"\n")
        assert client.reply().startswith("ERR invalid "), line
    assert client.ask("FETCH A").startswith("ERR no_route ")
    assert client.ask("NEXT A") == "OK A0001"


def test_replies_end_as_their_commands_did(local):
    client = local.line()
    client.send("\n\r\n  \nNEXT A\r\nNEXT A\nLIST\r\nNEXT\r\nQUIT\nNEXT A\n")
    lines = client.rest().splitlines(keepends=True)
    assert lines[:2] == [b"OK A0001\r\n", b"OK A0002\n"]
    assert [(line.split()[0], line.endswith(b"\r\n")) for line in lines[2:]] \
        == [(b"*", True), (b"OK", True), (b"ERR", True), (b"OK", False)]
    assert local.ask("NEXT A") == "OK A0003"


def test_control_characters_cannot_forge_a_reply(local):
    local.call("create", prefix="A", remark="one\r\nOK two\x1b")
    client = local.line()
    assert fields(client.ask("SHOW A"))["remark"] == "one  OK two "
    assert client.ask("PING") == "OK PONG"


def test_variables_are_written_as_define_reads_them(local):
    client = local.line()
    for value, meant in [("BER,MUC", ["BER", "MUC"]), ("New York", ["New York"]), ("B*", "B*"),
                         ('["a,b","c\\"d"]', ["a,b", 'c"d']), ('["a*"]', ["a*"])]:
        reply = client.ask(f"DEFINE s pattern={{v}}-{{w}}-{{n:3}} vars.v={quote(value)} vars.w=x")
        assert (fields(reply)["vars.v"], fields(reply)["vars.w"]) == (value, "x")
        assert local.call("series/info", name="s").data["vars"]["v"] == meant
        client.ok("SERIES")
        assert [fields(row) for row in client.rows] == [fields(reply)]
        client.ok("UNDEFINE s")


def test_a_list_of_texts_is_a_field_and_a_list_of_records_is_rows(serve, sqlite):
    server = serve(sqlite, rules=[{"match": "L", "ledger": True}])
    client = server.line()
    assert fields(client.ask("DEFINE calm pattern=C-{n:3}"))["warnings"] == ""
    shown = fields(client.ask("DEFINE risky pattern={till}{n:3} vars.till=1,11"))["warnings"]
    (warning,) = server.call("series/info", name="risky").data["warnings"]
    assert client.rows == [] and shown in (warning, json.dumps([warning]))

    client.ok("NEXT L size=5")
    assert "ranges" not in fields(client.ask("AUDIT L")) and client.rows == []
    client.ok('VOID L L0002 lastCode=L0003 reason="torn up"')
    audit = fields(client.ask("AUDIT L"))
    assert client.rows == ['* state=voided first=2 last=3 reason="torn up"']
    assert (audit["voided"], audit["open"], audit["intact"]) == ("2", "3", "true")
    assert client.ask("TENANTS") == "OK current=1 size=10 offset=0 total=0 count=0"


def test_help_lists_the_commands(local):
    client = local.line()
    client.ok("HELP")
    assert {row.split()[1] for row in client.rows} >= {
        "NEXT", "PEEK", "LIST", "SHOW", "CREATE", "UPDATE", "ADVANCE", "DELETE", "LEDGER", "VOID",
        "CONFIRM", "REWIND", "LIMIT", "AUDIT", "SERIES", "DESCRIBE", "DEFINE", "UNDEFINE",
        "TENANTS", "BACKENDS", "PING", "READY", "AUTH", "HELP", "QUIT"}


@pytest.mark.parametrize("plugin", ["line", "resp"])
def test_ready_needs_no_token(serve, sqlite, plugin):
    down = {"name": "down", "driver": "pgsql", "host": "127.0.0.1", "port": free_port(),
            "database": "none", "user": "none"}
    config = {"frontends": frontends(plugin),
              "tokens": [{"name": "root", "secret": "a-secret-of-some-length", "role": "admin"}]}
    with Session(serve(sqlite, down, **config), plugin) as session:
        assert session.command("READY") == "ok" and session.text.lstrip("+") == "OK"
        for words, outcome in [(["main"], "ok"), (["backend=main"], "ok"),
                               (["down"], "unavailable"), (["nowhere"], "not_found"),
                               (["main", "down"], "invalid")]:
            assert session.command("ready", *words) == outcome, words
    with Session(serve(down, **config), plugin) as session:
        assert session.command("READY") == "unavailable"


def test_a_command_may_arrive_a_byte_at_a_time(local):
    client, other = local.line(), local.line()
    for byte in "NEXT 订单\r\n".encode():
        client.send(bytes([byte]))
        other.ok("PING")  # the server has had a turn to read that byte
    assert client.reply() == "OK 订单0001"


@pytest.mark.parametrize("end", ["\n", ""])
def test_a_long_line_closes_the_connection(local, end):
    client = local.line()
    client.send("NEXT A".ljust(4095) + "\n" + "NEXT A".ljust(5000) + end)
    assert client.reply() == "OK A0001"
    assert client.reply().startswith("ERR too_large ")
    assert client.rest() == b""
    assert local.ask("NEXT A") == "OK A0002"


def test_pipelined_commands_take_effect_in_order(server):
    client = server.line()
    client.send("".join(f"NEXT A\nSHOW A\nPING\nNEXT\nADVANCE A {n}0\nLIST\nCREATE B{n}x\n"
                        for n in range(1, 31)))
    for n in range(1, 31):
        assert client.reply() == f"OK A{n * 10 - 9:04}"
        assert fields(client.reply())["sequence"] == str(n * 10 - 9)
        assert client.reply() == "OK PONG"
        assert client.reply().startswith("ERR invalid ")
        assert fields(client.reply())["sequence"] == str(n * 10)
        assert fields(client.reply())["total"] == str(n)
        assert fields(client.reply())["prefix"] == f"B{n}x"


def test_a_half_closed_client_gets_every_reply(server):
    client = server.line()

    def send():
        client.send("NEXT A\n" * 20_000 + "NEXT B size=100000\n" * 3 + "NEXT A")
        client.socket.shutdown(socket.SHUT_WR)

    lines = in_parallel(2, lambda index: (client.rest, send)[index]())[0].decode().splitlines()
    assert lines[:20_000] == [f"OK A{n:04}" for n in range(1, 20_001)]
    assert [line.rpartition(" ")[2] for line in lines[20_000:-1]] \
        == ["B100000", "B200000", "B300000"]
    assert lines[-1].startswith("ERR invalid "), "a line without its end may have been cut short"
    assert server.ask("NEXT A") == "OK A20001"


def test_clients_may_vanish_with_commands_in_flight(local):
    for _ in range(30):
        with local.line() as client:
            client.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            client.send("NEXT A size=500\nLIST\n" * 10)
    assert local.ask("NEXT B") == "OK B0001"
