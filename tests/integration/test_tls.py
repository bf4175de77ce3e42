"""TLS on every front end."""

import contextlib
import socket
import ssl
import subprocess
from pathlib import Path

import pytest
import redis

from frontends import PLUGINS, Session, draw_request, frontends, read_to_end
from harness import Authority, cli, wait_until, write_config
from harness.clients import connect
from resources import assert_serving, open_descriptors, wait_idle

each_plugin = pytest.mark.parametrize("plugin", PLUGINS)


@pytest.fixture
def secure(serve, sqlite, authority):
    return serve(sqlite, frontends=frontends(tls=authority.issue()))


def test_stock_clients_draw(secure, authority):
    url = secure.url("/micro-seq/sequence/next").replace("http:", "https:")
    assert subprocess.check_output(
        ["curl", "-sS", "--noproxy", "*", "--cacert", authority.certificate, "-d", "prefix=A",
         "-H", "Accept: text/plain", url]) == b"A0001\n"
    host, port = secure.address("line")
    assert subprocess.check_output(
        ["openssl", "s_client", "-quiet", "-verify_return_error", "-CAfile", authority.certificate,
         "-connect", f"{host}:{port}"], input=b"NEXT A\nQUIT\n").startswith(b"OK A0002\n")
    with redis.Redis(*secure.address("resp"), ssl=True, ssl_check_hostname=True,
                     ssl_ca_certs=authority.certificate) as client:
        assert client.incr("A") == 3


@each_plugin
def test_plain_text_gets_no_answer_and_draws_nothing(secure, sqlite, authority, plugin):
    with connect(secure.address(plugin)) as sock:
        sock.sendall(draw_request(plugin, "A"))
        assert read_to_end(sock)[:1] in (b"", b"\x15")  # nothing, or a TLS alert
    assert_serving(secure, plugin, authority.certificate)
    assert sqlite.counter("A") is None


@each_plugin
def test_long_replies_and_pipelines_cross_many_records(secure, authority, plugin):
    with Session(secure, plugin, ca=authority.certificate) as session:
        session.socket.sendall(draw_request(plugin, "A", 20000) + draw_request(plugin, "A") * 300)
        assert session.answer() == "ok" and session.text.count("A") == 20000
        for number in range(20001, 20301):
            assert session.answer() == "ok" and f"A{number}" in session.text


def test_a_client_that_stops_sending_still_gets_its_replies(secure, authority):
    with secure.line(ca=authority.certificate) as client:
        client.send("NEXT A size=20000\nNEXT A\n")
        socket.socket.shutdown(client.socket, socket.SHUT_WR)  # SSLSocket's own drops the session
        assert client.reply().endswith(" A20000")
        assert client.reply() == "OK A20001"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("version, accepted", [("TLSv1_1", False), ("TLSv1_2", True),
                                               ("TLSv1_3", True)])
def test_versions_start_at_1_2(secure, authority, version, accepted):
    context = ssl.create_default_context(cafile=authority.certificate)
    context.set_ciphers("DEFAULT:@SECLEVEL=0")
    context.minimum_version = context.maximum_version = ssl.TLSVersion[version]
    refusal = pytest.raises(ssl.SSLError, match="ALERT_PROTOCOL_VERSION")
    with contextlib.nullcontext() if accepted else refusal:
        with context.wrap_socket(connect(secure.address("line")),
                                 server_hostname="localhost") as sock:
            assert sock.version() == version.replace("_", ".")


def test_the_whole_chain_is_sent(serve, sqlite, authority, tmp_path):
    middle = Authority(tmp_path, "middle")
    subprocess.run(["openssl", "req", "-x509", "-key", middle.key, "-subj", "/CN=middle",
                    "-CA", authority.certificate, "-CAkey", authority.key,
                    "-out", tmp_path / "signed.crt"], check=True)
    tls = middle.issue()
    leaf = Path(tls["certificate"])
    leaf.write_text(leaf.read_text() + (tmp_path / "signed.crt").read_text())
    assert_serving(serve(sqlite, frontends=frontends(tls=tls)), "http", authority.certificate)


@each_plugin
def test_broken_handshakes_cost_nothing(secure, authority, plugin):
    assert_serving(secure, plugin, authority.certificate)
    descriptors, log = open_descriptors(secure), secure.log
    with contextlib.ExitStack() as stack:
        for start in (b"", b"\x16", b"\x16\x03\x01\x02\x00\x01", b"\xff" * 100) * 10:
            stack.enter_context(connect(secure.address(plugin))).sendall(start)
        assert_serving(secure, plugin, authority.certificate)
        wait_idle(secure)
    wait_until(lambda: open_descriptors(secure) <= descriptors, "the connections to be closed")
    assert secure.log == log


def test_each_front_end_has_its_own_setting(serve, sqlite, authority, tmp_path):
    other = Authority(tmp_path, "other-ca")
    server = serve(sqlite, frontends=[*frontends("http", tls=authority.issue()),
                                      *frontends("line", tls=other.issue("second")),
                                      *frontends("resp")])
    for plugin, ca in zip(PLUGINS, (authority.certificate, other.certificate, None)):
        assert_serving(server, plugin, ca)


@pytest.mark.parametrize("fault", ["missing", "not PEM", "other key", "no key", "passphrase"])
def test_unusable_files_stop_the_start(sqlite, authority, tmp_path, fault):
    tls = authority.issue()
    if fault == "missing":
        Path(tls["certificate"]).unlink()
    elif fault == "not PEM":
        Path(tls["certificate"]).write_text("hello\n")
    elif fault == "other key":
        tls["key"] = authority.key
    elif fault == "no key":
        del tls["key"]
    else:
        Path(tls["key"]).write_bytes(subprocess.check_output(
            ["openssl", "pkey", "-in", tls["key"], "-aes256", "-passout", "pass:phrase"]))
    path = write_config(tmp_path / "tls.yaml", {"backends": [sqlite.backend()],
                                                "frontends": frontends("http", tls=tls)})
    for command in ("check", "serve"):
        done = cli(command, "-c", path, input="", start_new_session=True)
        assert done.returncode == 2 and "tls.yaml:" in done.stderr, done.stderr
        assert "listening" not in done.stderr and "Enter PEM" not in done.stderr
