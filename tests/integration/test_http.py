"""What is particular to HTTP: the envelope, the ways to send parameters, and the limits."""

import json
import re
import socket

import pytest

from frontends import Session, read_to_end
from harness.clients import connect
from resources import wait_idle

NEXT = "/micro-seq/sequence/next"
GENERATE = "/micro-seq/sequence/generate"
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
JSON = {"Content-Type": "application/json; charset=UTF-8"}


@pytest.fixture
def server(serve, sqlite):
    return serve(sqlite)


def test_the_envelope(server):
    reply = server.call("next", prefix="ORD")
    assert reply.text.strip() == '{"code":200,"msg":"Success","data":"ORD0001"}'
    assert reply.headers["Content-Type"].startswith("application/json")
    row = server.call("create", prefix="UNUSED").data
    assert server.call("delete", id=row["id"]).json == {"code": 200, "msg": "Success", "data": None}


def test_every_way_to_send_parameters(server):
    client = server.http()
    body = '{"prefix": "单 a&b", "size": 1}'
    query = "prefix=%E5%8D%95+a%26b"
    for number, (path, content, headers) in enumerate([
        ("", body, JSON),
        ("", body, FORM),
        ("", body, {}),
        ("", f"\r\n {body}\n", FORM),
        ("", '{"prefix": "\\u5355 a&b", "size": "1", "length": ""}', JSON),
        ("", '{"prefix": "单 a&b", "size": null, "length": null, "seqName": null}', JSON),
        ("", iter([body[:9].encode(), body[9:].encode()]), JSON),
        ("", f"{query}&size=1", FORM),
        ("", "prefix=单%20a%26b&size=", FORM),
        (f"?{query}", None, {}),
        (f"?{query}&&size=1&", "", JSON),
        (f"?{query}", '{"size": 1}', JSON),
    ], 1):
        reply = client.fetch("POST", GENERATE + path, content, headers)
        assert reply.data == [f"单 a&b{number:04}"], (path, content)


def test_malformed_requests_spend_nothing(server, sqlite):
    client = server.http()
    assert client.call("next", prefix="A").data == "A0001"
    sock = client.sock
    for path, body, headers in [
        ("", '{"prefix": "A"', JSON),
        ("", '{"prefix": "A"} x', FORM),
        ("", '["A"]', JSON),
        ("", '{"prefix": ["A"]}', JSON),
        ("", '{"prefix": {"A": 1}}', JSON),
        ("", '{"prefix": "A", "prefix": "B"}', JSON),
        ("", '{"prefix": "A", "size": 1.5}', JSON),
        ("", '{"prefix": "A", "size": true}', JSON),
        ("", '{"prefix": "A", "size": 99999999999999999999}', JSON),
        ("", '{"prefix": "A\\u0000B"}', JSON),
        ("", '{"prefix": "A\\nB"}', JSON),
        ("", '{"prefix": "\\ud800"}', JSON),
        ("", b'{"prefix": "\xff"}', JSON),
        ("", '{"prefix":' + "[" * 20_000, JSON),
        ("", b"prefix=A\0B", FORM),
        ("?prefix=A%00B", None, {}),
        ("?prefix=%FF", None, {}),
        ("?prefix=A%zz", None, {}),
        ("?prefix=A&%FF=1", None, {}),
        ("?prefix=A&prefix=B", None, {}),
        ("?prefix=A", '{"prefix": "B"}', JSON),
    ]:
        reply = client.fetch("POST", GENERATE + path, body, headers)
        assert (reply.status, reply.error) == (400, "invalid"), (path, body, reply)
    assert client.sock is sock
    assert sqlite.sql("SELECT prefix, sequence FROM mdm_sequence") == [("A", 1)]


def test_next_gives_one_code_only(server):
    reply = server.call("next", prefix="A", size=2)
    assert reply.error == "invalid" and "size" in reply.msg


def test_a_variable_may_be_spelt_with_brackets(serve, sqlite):
    series = {"name": "s", "pattern": "{branch}-{n:2}", "vars": {"branch": ["BER"]}}
    client = serve(sqlite, series=[series]).http()
    assert client.fetch("POST", NEXT, "series=s&vars[branch]=BER", FORM).data == "BER-01"
    preview = "/micro-seq/sequence/preview?series=s&"
    for query in ("vars.branch=BER", "vars[branch]=BER", "vars%5Bbranch%5D=BER"):
        assert client.get(preview + query).data == "BER-02"
    for query in ("vars[]=BER", "vars[branch=BER", "vars[branch][0]=BER", "date[branch]=BER",
                  "vars[branch]=BER&vars.branch=MUC"):
        assert client.get(preview + query).error == "invalid", query


@pytest.mark.parametrize("header, key", [
    ("k1", "k1"), ('"k1"', "k1"), ('"a b"', "a b"), (r'"q\"\\"', 'q"\\'),
    # Not quoted strings, so they are keys as they stand.
    ('"k1', '"k1'), ('k1"', 'k1"'), ('"a"b"', '"a"b"'), (r'"a\b"', r'"a\b"'), ('"', '"'),
    (r'"a\"', r'"a\"'),
])
def test_the_key_header_may_be_a_quoted_string(server, header, key):
    client, headers = server.http(), {"Idempotency-Key": header}
    assert client.call("next", headers, prefix="A").data == "A0001"
    assert client.call("next", prefix="A", key=key).data == "A0001"
    assert client.call("next", headers, prefix="A", key=key).data == "A0001"
    assert client.call("next", headers, prefix="A", key="other").error == "invalid"
    assert client.call("next", {"Idempotency-Key": '""'}, prefix="A").error == "invalid"
    assert client.call("next", prefix="A").data == "A0002"


def test_define_takes_a_list_as_a_variable_but_a_draw_does_not(server):
    def define(value):
        return server.call("series/define", name="s", pattern="{v}-{n:2}", vars={"v": value},
                           dryRun=True)

    for value, stored in [(["a,b", "单*"], ["a,b", "单*"]), ("a,b", ["a", "b"]), ("a*", "a*")]:
        assert define(value).data["vars"] == {"v": stored}
    for value in ([], [["a"]], [None], {"a": "b"}, True):
        assert define(value).error == "invalid", value
    server.call("series/define", name="s", pattern="{v}-{n:2}", vars={"v": "*"}).data
    assert server.call("next", series="s", vars={"v": ["a"]}).error == "invalid"
    assert server.call("series/define", name="s", vars=["a"]).error == "invalid"


def test_a_limit_is_a_value_or_none(server):
    def limit(**params):
        record = server.call("limit", prefix="A", **params).data
        return record["max"], record["closed"]

    assert limit(max=9) == (9, False)
    assert limit(closed=True) == (9, True)
    assert limit(max="8", closed=None) == (8, True)
    assert limit(max=None, closed=False) == (8, False)
    assert limit(max=7.0, closed="true") == (7, True)
    assert limit(max="none", closed="none") == (None, False)
    for params in ({"max": True}, {"max": "all"}, {"max": 1.5}, {"closed": "shut"}, {"closed": []}):
        assert server.call("limit", prefix="A", **params).error == "invalid", params


def test_the_quotes_of_a_header_are_no_part_of_its_key(server):
    client = server.http()
    for code, key in (("A0001", "k1"), ("A0002", "k" * 255)):
        assert client.call("next", {"Idempotency-Key": f'"{key}"'}, prefix="A").data == code
        assert client.call("next", prefix="A", key=key).data == code


def test_any_text_comes_back_as_json(server):
    remark = "".join(map(chr, range(1, 128))) + "单\u2028😀"
    row = server.call("create", prefix="A", remark=remark, sort=-2 ** 31, sequence=2 ** 63 - 1).data
    assert (row["remark"], row["sort"], row["sequence"]) == (remark, -2 ** 31, 2 ** 63 - 1)


def test_plain_text(server):
    client = server.http()
    plain = {"Accept": "text/plain"}
    reply = client.call("next", plain, prefix="A b")
    assert reply.text == "A b0001\n"
    assert reply.headers["Content-Type"].startswith("text/plain")
    assert client.call("generate", plain, prefix="A b", size=2).text == "A b0002\nA b0003\n"
    assert client.call("generate", plain, prefix="A b", size=0).text == ""
    assert client.call("next", plain, prefix="").status == 400
    # What axios and jQuery send.
    assert client.call("next", {"Accept": "application/json, text/plain, */*"},
                       prefix="A b").data == "A b0004"


def test_routes_and_methods(server, sqlite):
    client = server.http()
    for path in ("/micro-seq/sequence/nothing", "/micro-seq", "/sequence/next", NEXT + "x", "/%FF"):
        reply = client.fetch("POST", path, "prefix=A")
        assert (reply.status, reply.json["code"], reply.error) == (404, 404, "no_route"), path
    for method in ("GET", "PUT", "DELETE", "PATCH", "OPTIONS"):
        reply = client.fetch(method, NEXT + "?prefix=A")
        assert (reply.status, reply.json["code"], reply.error) == (405, 405, "bad_method"), method
        assert reply.headers["Allow"] == "POST"
    assert client.fetch("HEAD", NEXT + "?prefix=A").status == 405
    assert client.fetch("POST", "/micro-seq/sequence/page").error == "bad_method"
    assert client.call("page").data["total"] == 0


def test_the_original_pages_post_whole_records_back(server):
    client = server.http()
    client.call("generate", prefix="ORD", size=3)
    page = client.call("page", current=1, size=20, seqName="", orderBy="id", _t=17).data
    (row,) = page["records"]
    assert client.call("info", id=row["id"], _t=17).data == row
    posted = {**row, "id": str(row["id"]), "seqName": "订单", "deleted": 0, "userCode": None,
              "createBy": "nobody", "ids": [1, 2], "extra": {"checked": True}}
    edited = client.call("update", **posted).data
    assert edited == {**row, "seqName": "订单", "version": edited["version"],
                      "updateTime": edited["updateTime"]}
    nulls = dict.fromkeys(["seqName", "prefix", "sequence", "codeLength", "sort", "version"])
    edited = client.call("update", id=row["id"], remark="two\nlines", **nulls).data
    assert edited == {**edited, "seqName": "订单", "sequence": 3, "remark": "two\nlines"}


def test_size_limits(server):
    body = json.dumps({"prefix": "A"})
    assert server.http().fetch("POST", NEXT, body.ljust(64 * 1024)).data == "A0001"
    assert server.http().call("next", {"X-Pad": "x" * 15_000}, prefix="A").data == "A0002"
    for header, status in [(f"Content-Length: {64 * 1024 + 1}", b"413"),
                           ("X-Pad: " + "x" * 17_000, b"400")]:
        with connect(server.address("http")) as sock:
            sock.sendall(f"POST {NEXT}?prefix=A HTTP/1.1\r\nHost: localhost\r\n{header}\r\n\r\n"
                         .encode())
            assert sock.recv(4096).split()[1] == status
    assert server.ask("NEXT A") == "OK A0003"


def test_pipelined_requests_are_answered_in_order(server):
    request = f"POST {NEXT}?prefix=A HTTP/1.1\r\nHost: localhost\r\nAccept: text/plain\r\n"
    with connect(server.address("http")) as sock, sock.makefile("rb") as reader:
        sock.sendall((f"{request}\r\n" * 19 + f"{request}Connection: close\r\n\r\n").encode())
        codes = [line for line in reader.read().decode().split("\n") if line.startswith("A0")]
    assert codes == [f"A{n:04}" for n in range(1, 21)]


@pytest.mark.parametrize("accept", ["application/json", "text/plain"])
def test_the_shortcut_sends_what_evhttp_would(server, accept):
    """Only the request that is not chunked takes the shortcut."""
    def seen(body):
        reply = client.fetch("POST", NEXT, body, {"Accept": accept})
        assert re.fullmatch(r"\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d GMT", reply.headers["Date"])
        return reply.status, {**reply.headers, "Date": None}, re.sub(r"A000\d", "A", reply.text)

    client, body = server.http(), b"prefix=A"
    assert seen(body) == seen(iter([body])) == seen(body)


def test_replies_that_the_socket_cannot_take_at_once_arrive_whole(serve, sqlite):
    server = serve(sqlite, frontends=[{"plugin": "http", "listen": "unix:socket"}])
    server.listeners = [("http", server.folder / "socket")]
    prefix = "P" * 60
    with Session(server, "http") as session:
        session.socket.sendall(f"POST {GENERATE}?prefix={prefix}&size=50 HTTP/1.1\r\n\r\n".encode()
                               * 150)
        wait_idle(server)
        assert sqlite.counter(prefix) < 150 * 50, "the socket was meant to fill up"
        for first in range(1, 150 * 50, 50):
            assert session.answer() == "ok"
            assert json.loads(session.text)["data"] \
                == [f"{prefix}{number:04}" for number in range(first, first + 50)]


def test_a_client_may_close_its_side_after_the_request(server):
    with Session(server, "http") as session:
        session.socket.sendall(f"POST {NEXT}?prefix=A HTTP/1.1\r\n\r\n".encode())
        session.socket.shutdown(socket.SHUT_WR)
        assert session.answer() == "ok" and session.client.rest() == b""


def test_a_body_may_follow_100_continue(server):
    with Session(server, "http") as session:
        for code in ("A0001", "A0002"):
            session.client.send(
                f"POST {NEXT} HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 8\r\n\r\n")
            assert [session.reader.readline() for _ in range(2)] \
                == [b"HTTP/1.1 100 Continue\r\n", b"\r\n"]
            session.socket.sendall(b"prefix=A")
            assert session.answer() == "ok" and code in session.text


@pytest.mark.parametrize("name", ["tenantId", "tenant_id", "Tenant", "seq_name", "remark", "max"])
def test_the_lenient_routes_refuse_other_unknown_names(server, name):
    row = server.call("create", prefix="A").data
    calls = [("page", {}), ("page", {"id": row["id"], "createTime": row["createTime"]}),
             ("info", {"prefix": "A"}), ("info", {"id": "", "prefix": "A", "createTime": ""})]
    if name != "remark":
        calls.append(("update", {"id": row["id"], "sort": 7}))
    for operation, params in calls:
        reply = server.call(operation, **{name: "9"}, **params)
        assert reply.error == "invalid" and reply.msg.startswith(f"{name} is no parameter"), reply
    assert server.call("info", id=row["id"]).data == row


@pytest.mark.parametrize("form", ["\t{}", " \t {}", "{}\t ", "\r\n\t{}", "{}\r\n "])
def test_white_space_round_a_header_is_no_part_of_its_value(serve, sqlite, form):
    server = serve(sqlite, tokens=[{"name": "shop", "secret": "s", "role": "generate"}])
    assert server.call("next", "s", prefix="A", key="k1").data == "A0001"
    for key in ("k1", '"k1"'):
        headers = {"Host": "localhost", "Origin": "http://localhost", "Authorization": "Bearer s",
                   "Idempotency-Key": key, "Accept": "text/plain", "Connection": "close"}
        head = "".join(f"{name}:{form.format(value)}\r\n" for name, value in headers.items())
        with connect(server.address("http")) as sock:
            sock.sendall(f"POST {NEXT}?prefix=A HTTP/1.1\r\n{head}\r\n".encode())
            assert read_to_end(sock).endswith(b"\r\n\r\nA0001\n")
