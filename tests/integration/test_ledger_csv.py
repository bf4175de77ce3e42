"""The ledger as a CSV file, however large."""

import contextlib
import csv
import http.client
import io
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import pytest
from resources import growing_less_than, serve_capped

from harness import Http, Reply, free_port, wait_until
from harness.callers import caller
from harness.clients import connect
from harness.nginx import Nginx
from harness.process import PATIENCE

RULES = [{"match": "*", "ledger": True}]
EXPORT = "/micro-seq/ledger/export?prefix=INV"
DIGITS = "(" + " UNION ALL ".join(f"SELECT {digit} AS d" for digit in range(10)) + ")"


def table(reply):
    assert reply.status == 200, reply
    return list(csv.DictReader(io.StringIO(reply.body.decode("utf-8-sig"), newline="")))


def fill(server, database, zeros, reason=None):
    """Gives INV 10**zeros keyed draws of one code each, far quicker than drawing them."""
    def text(start):
        return f"'{start}' || n" if database.driver == "sqlite" else f"CONCAT('{start}', n)"

    server.call("create", prefix="INV", codeLength=1).data
    number = " + ".join(f"t{place}.d * {10 ** place}" for place in range(zeros))
    tables = " CROSS JOIN ".join(f"{DIGITS} t{place}" for place in range(zeros))
    database.sql(f"""
        INSERT INTO micro_seq_ledger
            (kind, prefix, first_number, last_number, first_code, last_code, idem_key, made_at,
             reason)
        SELECT 'draw', 'INV', n, n, {text('INV')}, {text('INV')}, {text('k')},
               '2026-01-01T00:00:00Z', {f"'{reason}'" if reason else "NULL"}
        FROM (SELECT 1 + {number} AS n FROM {tables}) numbers ORDER BY n""")
    # A sequence's newest entry always has a hash, since the upgrade seals those of release 1.0.
    database.sql(f"UPDATE micro_seq_ledger SET hash = '{'0' * 64}'"
                 f" WHERE first_number = {10 ** zeros}")
    database.sql(f"UPDATE mdm_sequence SET sequence = {10 ** zeros}")
    return 10 ** zeros


def start_export(client):
    """The response, with its body still to be read."""
    client.request("GET", EXPORT)
    response = client.getresponse()
    assert response.status == 200
    return response


@contextlib.contextmanager
def export_over_http_1_0(server, header=""):
    """The response, with its head read."""
    with connect(server.address("http")) as sock, http.client.HTTPResponse(sock) as response:
        sock.sendall(f"GET {EXPORT} HTTP/1.0\r\n{header}\r\n".encode())
        response.begin()
        yield response


def bytes_read(server):
    return int(re.search(r"rchar: (\d+)", Path(f"/proc/{server.pid}/io").read_text())[1])


def test_the_file_holds_the_entries_as_a_spreadsheet_expects(serve, database):
    server = serve(database, rules=RULES)
    call = caller(server)
    call("generate", prefix="发票", size=3, key="订单 7")
    call("advance", prefix="发票", sequence=9, reason='纸质, "旧"; 两行\n第二行')
    call("void", prefix="发票", code="发票0002")
    call("next", prefix="OTHER")
    reply = server.call("ledger/export", prefix="发票")
    assert reply.headers["Content-Type"] == "text/csv; charset=utf-8"
    assert reply.headers["Content-Disposition"].startswith("attachment")
    assert reply.body.startswith(
        b"\xef\xbb\xbfid,kind,prefix,first,last,firstCode,lastCode,key,by,reason,time,"
        b"tenant,date,ref,hash,open\r\n")
    assert reply.body.count(b"\r\n") == 4
    entries = call("ledger", prefix="发票", after=0)
    for entry in entries:
        del entry["openRanges"]
    assert table(reply) == entries and len(entries) == 3
    for query, wanted in [({"code": "发票0002"}, entries[::2]), ({"key": "订单 7"}, entries[:1]),
                          ({"after": entries[0]["id"]}, entries[1:]), ({"size": 1}, entries),
                          ({"key": "none"}, [])]:
        assert table(server.call("ledger/export", prefix="发票", **query)) == wanted


def test_text_stays_text(serve, sqlite):
    risky = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1", "＝1", "'x", "007", "1e5",
             "12345678901234567890", "2026-03-04", "1/2", "MAR-01", "TRUE", '=A1&"x",y']
    harmless = ["INV-1", "a=b", "x;=1", "x,=1", 'x",=1', "x\n=1", "作废", "march on"]
    server = serve(sqlite, rules=RULES, series=[{"name": "s", "pattern": "{n:4}/{yy}"}])
    call = caller(server)
    for number, reason in enumerate(risky + harmless, 1):
        call("advance", prefix="INV", sequence=number, reason=reason)
    reply = server.http().get(EXPORT)
    assert [row["reason"] for row in table(reply)] == [f"'{text}" for text in risky] + harmless
    assert ',"x;=1",' in reply.text, "some locales split cells at a semicolon"
    call("next", series="s", date="2026-01-01", key="=k")
    row, = table(server.call("ledger/export", series="s", date="2026-01-01"))
    assert (row["first"], row["firstCode"], row["key"]) == ("1", "'0001/26", "'=k")


def test_the_file_is_named_after_the_sequence(serve, sqlite):
    def disposition(**query):
        return server.call("ledger/export", **query).headers["Content-Disposition"]

    server = serve(sqlite, rules=RULES, series=[{"name": "s", "pattern": "R{yyyy}/{n:4}"}])
    for prefix, names in [
        ("INV-2026-", '"ledger-INV-2026.csv"'), ("../..\\a_b.exe", '"ledger-a_b-exe.csv"'),
        ('x"; y=%0d', '"ledger-x-y-0d.csv"'), ("***", '"ledger.csv"'),
        ("a\u202evsc", '"ledger-a-vsc.csv"'),
        ("发票 7", f'"ledger-7.csv"; filename*=UTF-8\'\'{quote("ledger-发票-7.csv")}'),
        ("𠀀" * 63, f'"ledger.csv"; filename*=UTF-8\'\'ledger-{quote("𠀀" * 49)}.csv'),
    ]:
        server.call("next", prefix=prefix).data
        assert disposition(prefix=prefix) == f"attachment; filename={names}"
        assert disposition(prefix=prefix, key="none") == f"attachment; filename={names}"
    server.call("next", series="s", date="2026-01-01").data
    assert disposition(series="s", date="2026-01-01") == 'attachment; filename="ledger-R2026.csv"'


def test_a_long_file_has_every_entry_once(serve, database):
    server = serve(database, rules=RULES)
    count = fill(server, database, 4)
    assert [row["firstCode"] for row in table(server.http().get(EXPORT))] \
        == [f"INV{n}" for n in range(1, count + 1)]


def test_mariadb_reads_no_more_than_it_needs(serve, new_database):
    """Left to itself, its planner walks a prefix's entries from the first for each of these."""
    def reads():
        return sum(int(count) for _, count in database.sql(
            "SHOW GLOBAL STATUS WHERE variable_name IN "
            "('Handler_icp_attempts', 'Handler_read_next', 'Handler_read_prev')"))

    database = new_database("mysql")
    server = serve(database, rules=RULES)
    count = fill(server, database, 5)
    for route, query, most in [
            ("page", {"code": "INV65432"}, 100), ("page", {"key": "k65432"}, 100),
            ("void", {"code": "INV65432"}, 100), ("export", {}, 3 * count)]:
        before = reads()
        assert b"INV65432" in server.call(f"ledger/{route}", prefix="INV", **query).body
        assert reads() - before < most, (route, query)


def test_a_failure_part_way_cannot_pass_for_a_whole_file(serve, sqlite):
    server = serve(sqlite, rules=RULES)
    fill(server, sqlite, 5, reason="more than the sockets hold " * 9)
    with server.http() as impatient:  # nor does a reader who walks away do harm
        start_export(impatient)
    client = server.http()
    response = start_export(client)
    sqlite.sql("ALTER TABLE micro_seq_ledger RENAME TO aside")
    with pytest.raises((http.client.IncompleteRead, ConnectionResetError)):
        response.read()


on_mysql = pytest.mark.parametrize("database", ["mysql"], indirect=True)
each_connection = pytest.mark.parametrize("header", ["", "Connection: keep-alive\r\n"])


@each_connection
def test_over_http_1_0_the_file_comes_with_its_length(serve, sqlite, tmp_path, header):
    (tmp_path / "spool").mkdir()
    server = serve(sqlite, rules=RULES, env={"TMPDIR": str(tmp_path / "spool")})
    fill(server, sqlite, 4)
    chunked = server.http().get(EXPORT)
    with export_over_http_1_0(server, header) as response:
        assert response.length == len(chunked.body) and response.will_close == (not header)
        assert response.headers["Content-Disposition"] == chunked.headers["Content-Disposition"]
        assert response.read() == chunked.body
    assert list((tmp_path / "spool").iterdir()) == []

    (tmp_path / "spool").rmdir()
    with export_over_http_1_0(server, header) as response:
        reply = Reply(response)
    assert reply.error == "unavailable" and "TMPDIR" in reply.msg


def test_over_http_1_0_four_files_wait_at_a_time(serve, sqlite):
    def status():
        with export_over_http_1_0(server) as response:
            return response.status

    server = serve(sqlite, rules=RULES)
    fill(server, sqlite, 3, reason="more than the sockets hold " * 500)
    with contextlib.ExitStack() as stack:
        responses = [stack.enter_context(export_over_http_1_0(server)) for _ in range(5)]
        assert [response.status for response in responses] == [200] * 4 + [503]
        assert Reply(responses[4]).error == "busy"
    wait_until(lambda: status() == 200, "their places to be free")


@pytest.fixture
def doomed(serve, database, proxy):
    """A server whose database goes for good once an export has read some thousand entries."""
    with ThreadPoolExecutor(1) as pool:
        server = serve(database.backend(port=proxy.port, timeout="2s"), rules=RULES)
        fill(server, database, 4)
        reached = proxy.cut("before", rb"id > [1-9]\d{3}\b", silent=True)
        pool.submit(lambda: reached.wait(PATIENCE) and proxy.close())
        yield server
        assert reached.is_set()


@on_mysql
@each_connection
def test_over_http_1_0_a_database_that_dies_part_way_gives_an_error(doomed, header):
    with export_over_http_1_0(doomed, header) as response:
        reply = Reply(response)
    assert (reply.status, reply.error) == (503, "unavailable")
    assert "Content-Disposition" not in reply.headers


@on_mysql
@pytest.mark.parametrize("version", ["1.0", "1.1"])
def test_nginx_passes_the_failure_on(doomed, authority, tmp_path, version):
    changes = {"/numbers/": "/", "version 1.1": f"version {version}"}
    with Nginx(doomed, free_port(), authority.issue(), tmp_path, changes) as nginx, \
            Http(nginx.address, ca=authority.certificate) as client:
        if version == "1.0":
            assert client.get(EXPORT).error == "unavailable"
        else:
            with pytest.raises(http.client.IncompleteRead):
                client.get(EXPORT)


def test_a_large_ledger_is_searched_by_index_and_exported_in_little_memory(serve, sqlite):
    server = serve_capped(serve, sqlite, rules=RULES)
    count = fill(server, sqlite, 5, reason="long " * 145)
    call, client = caller(server), server.http()

    before = bytes_read(server)
    for query in ({"code": "INV65432"}, {"key": "k65432"}):
        assert [entry["first"] for entry in call("ledger", prefix="INV", **query)] == ["65432"]
    assert bytes_read(server) - before < sqlite.path.stat().st_size / 100, "not found by index"

    drawn = []
    with growing_less_than(server, 16):  # the file has 80 MB
        stream = io.BufferedReader(start_export(client))
        rows = csv.reader(io.TextIOWrapper(stream, "utf-8-sig", newline=""))
        next(rows)
        for number, row in enumerate(rows, 1):
            assert row[3] == str(number)
            if number % 1000 == 0 and number <= count / 2:
                drawn.append(call("next", prefix="INV"))
    assert drawn == [f"INV{count + n}" for n in range(1, 51)]
    assert number == count + len(drawn)
