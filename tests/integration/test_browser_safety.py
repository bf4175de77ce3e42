"""Without tokens, a page from another site can do nothing through the user's browser."""

import pytest

from frontends import Session, frontends, read_to_end
from harness import cli, write_config
from harness.clients import connect

PAGE = "/micro-seq/sequence/page"


@pytest.fixture
def open_server(serve, sqlite):
    server = serve(sqlite, frontends=[*frontends("http", hosts=["seq.example.com"]), *frontends()])
    assert server.call("next", prefix="PRIVATE").data
    return server


@pytest.mark.parametrize("hosts, status", [
    (["localhost", "localhost:8080", "LOCALHOST", "127.0.0.1:1", "192.0.2.1", "[::1]", "[::1]:8080",
      "seq.example.com", "SEQ.example.com:443"], 200),
    (["other.example", "localhost.other.example", "127.0.0.1.other.example:80", "xlocalhost",
      "seq.example.com.other.example", "a.seq.example.com", "localhost@other.example"], 403),
])
def test_host_must_be_a_name_that_no_stranger_can_point_here(open_server, hosts, status):
    with open_server.http() as client:
        for host in hosts:
            assert client.get(PAGE, {"Host": host}).status == status, host


def test_a_foreign_host_reaches_only_the_probes(open_server, sqlite):
    rebound = {"Host": "other.example", "Origin": "http://other.example"}
    with open_server.http() as client:
        assert client.call("next", headers=rebound, prefix="A").error == "forbidden"
        for path in (PAGE, "/micro-seq/ledger/export?prefix=A", "/metrics", "/openapi.json", "/"):
            assert client.get(path, {"Host": "other.example"}).error == "forbidden", path
        for path in ("/healthz", "/readyz"):
            assert client.get(path, {"Host": "other.example"}).status == 200
    assert sqlite.counter("A") is None


def test_hosts_belong_to_one_front_end(open_server):
    with open_server.http(1) as client:
        reply = client.get(PAGE, {"Host": "seq.example.com"})
    assert reply.error == "forbidden" and "hosts" in reply.msg


def test_a_foreign_origin_neither_draws_nor_edits_nor_reads(open_server, sqlite):
    port = open_server.address("http")[1]
    with open_server.http() as client:
        for origin in ("http://other.example", "null", f"http://other.example:{port}",
                       f"http://127.0.0.1:{port + 1}", "http://127.0.0.1", "http://192.0.2.1",
                       f"http://127.0.0.1:{port}0", f"http://127.0.0.1:{port}.other.example"):
            # These are the types that a browser sends across sites without asking first.
            for kind in ("text/plain", "application/x-www-form-urlencoded"):
                for route in ("next", "create"):
                    reply = client.fetch("POST", f"/micro-seq/sequence/{route}", '{"prefix":"A"}',
                                         {"Origin": origin, "Content-Type": kind})
                    assert (reply.status, reply.error) == (403, "forbidden"), origin
            assert client.get(PAGE, {"Origin": origin}).error == "forbidden"
    assert sqlite.counter("A") is None


def test_the_consoles_files_load_from_any_origin_but_are_not_shared(open_server):
    with open_server.http() as client:
        reply = client.get("/console/main.js", {"Origin": "http://other.example"})
    assert reply.status == 200 and "Access-Control-Allow-Origin" not in reply.headers


def test_the_servers_own_pages_work(open_server):
    with open_server.http() as client:
        assert client.call("next", headers={"Origin": open_server.url()}, prefix="A").data
        behind_a_proxy = {"Host": "seq.example.com", "Origin": "https://seq.example.com"}
        assert client.call("next", headers=behind_a_proxy, prefix="A").data == "A0002"


def test_a_port_in_hosts_admits_that_origin_alone(serve, sqlite):
    hosts = ["seq.example.com:8443", "usual.example.com:443", "plain.example.com", "[::1]:8443"]
    with serve(sqlite, frontends=frontends("http", hosts=hosts)).http() as client:
        for host, origin, status in [
            ("seq.example.com", "https://seq.example.com:8443", 200),
            ("seq.example.com:8443", "https://SEQ.example.com:8443", 200),
            ("127.0.0.1:8080", "https://seq.example.com:8443", 200),
            ("127.0.0.1:8080", "https://usual.example.com", 200),
            ("[::1]", "https://[::1]:8443", 200),
            ("127.0.0.1:8080", "http://usual.example.com", 403),
            ("127.0.0.1:8080", "https://seq.example.com", 403),
            ("seq.example.com", "https://seq.example.com:844", 403),
            ("seq.example.com", "https://seq.example.com:9443", 403),
            ("plain.example.com", "https://plain.example.com:8443", 403),
        ]:
            reply = client.call("next", {"Host": host, "Origin": origin}, prefix="A")
            assert reply.status == status, (host, origin)
            assert status == 200 or "hosts" in reply.msg


@pytest.mark.parametrize("host", ["", "https://a.example", "a.example/x", "a.example:", ":8443",
                                  "a.example:0", "a.example:65536", "a.example:+1", "::1", "[a]"])
def test_hosts_takes_only_a_name_and_a_port(sqlite, tmp_path, host):
    config = {"backends": [sqlite.backend()], "frontends": frontends("http", hosts=[host])}
    done = cli("check", "-c", write_config(tmp_path / "c.yaml", config))
    assert done.returncode == 2 and "hosts" in done.stderr


def test_a_link_or_an_image_changes_nothing(open_server, sqlite):
    with open_server.http() as client:
        for method in ("GET", "HEAD"):
            for route in ("next", "generate", "create", "advance", "update", "delete"):
                path = f"/micro-seq/sequence/{route}?prefix=A&id=1&sequence=9&force=true"
                assert client.fetch(method, path).status == 405
    assert (sqlite.counter("A"), sqlite.counter("PRIVATE")) == (None, 1)


def test_replies_are_neither_shared_nor_sniffed(open_server):
    preflight = {"Origin": "http://other.example", "Access-Control-Request-Method": "POST"}
    with open_server.http() as client:
        replies = [client.fetch("OPTIONS", "/micro-seq/sequence/next", headers=preflight),
                   client.get(PAGE), client.get("/metrics"), client.get("/<script>"),
                   client.call("ledger/export", prefix="PRIVATE")]
    assert replies[0].status in (403, 405)
    for reply in replies:
        assert not [name for name in reply.headers if name.lower().startswith("access-control")]
        assert reply.headers["X-Content-Type-Options"] == "nosniff"
        assert "html" not in reply.headers["Content-Type"]


def test_with_tokens_any_host_will_do_but_no_foreign_origin(serve, sqlite):
    secret = "a-secret-of-some-length"
    server = serve(sqlite, tokens=[{"name": "shop", "secret": secret, "role": "generate"}])
    with server.http(token=secret) as client:
        assert client.call("next", headers={"Host": "other.example"}, prefix="A").data == "A0001"
        foreign = {"Origin": "http://other.example"}
        assert client.call("next", headers=foreign, prefix="A").error == "forbidden"


@pytest.mark.parametrize("plugin", ["line", "resp"])
@pytest.mark.parametrize("start", [
    "POST /", "GET /", "OPTIONS /", "HEAD /", 'POST /?"', "POST /?a=\\", "POST /" + "a" * 5000,
], ids=lambda start: start[:12])
def test_an_http_request_ends_a_command_connection(open_server, sqlite, plugin, start):
    body = "\r\nNEXT A\r\n*2\r\n$4\r\nINCR\r\n$1\r\nA\r\nSHOW PRIVATE\r\n"
    with connect(open_server.address(plugin)) as sock:
        sock.sendall(f"{start} HTTP/1.1\r\nHost: localhost\r\n\r\n{body}".encode())
        assert b"PRIVATE" not in read_to_end(sock)
    assert open_server.call("next", prefix="A").data == "A0001"


@pytest.mark.parametrize("plugin", ["line", "resp"])
def test_a_value_may_look_like_http(open_server, plugin):
    with Session(open_server, plugin) as session:
        assert session.run("create", prefix="A", remark="POST / HTTP/1.1") == "ok"
        assert session.run("next", prefix="A") == "ok"
