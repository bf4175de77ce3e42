"""With `tls_ca`, a backend speaks verified TLS or not at all."""

import contextlib

import pytest

from faults import LONG, NETWORKED, SHORT, in_time, insist, networked, outcome
from harness import Authority, Mysql, Postgres
from harness.database import PASSWORD, USER
from harness.templates import from_template

CERTIFIED = "certified"  # an account that must show a client certificate


@pytest.fixture(scope="module")
def ca(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("ca"))


def offer_tls(server, ca, identity):
    """Restarts a database server with that certificate, or with TLS off."""
    server.stop()
    if identity:
        names = {"pgsql": ("ssl_ca_file", "ssl_cert_file", "ssl_key_file"),
                 "mysql": ("ssl-ca", "ssl-cert", "ssl-key")}[server.driver]
        server.options = dict(zip(names, map(server.adopt, [ca.certificate, *identity.values()])))
        if server.driver == "pgsql":
            server.options["ssl"] = "on"
    elif server.driver == "pgsql":
        server.options = {}
    else:
        server.options = {"skip-ssl": None} if server.is_mariadb else {"tls-version": ""}
    server.start()


@pytest.fixture(scope="module", params=NETWORKED)
def tls_server(request, ca):
    """A database server that lets the service account in over TLS only."""
    with from_template({"pgsql": Postgres, "mysql": Mysql}[request.param]) as server:
        if server.driver == "pgsql":
            server.sql(f"CREATE ROLE {CERTIFIED} LOGIN PASSWORD '{PASSWORD}' IN ROLE {USER}")
            (server.data / "pg_hba.conf").write_text(
                "local all postgres trust\n"
                f"hostssl all {CERTIFIED} 127.0.0.1/32 scram-sha-256 clientcert=verify-full\n"
                f"hostssl all {USER} 127.0.0.1/32 scram-sha-256\n")
        else:
            server.sql(f"ALTER USER {USER} REQUIRE SSL")
            server.sql(f"CREATE USER {CERTIFIED} IDENTIFIED BY '{PASSWORD}' REQUIRE X509")
            server.sql(f"GRANT ALL ON `test%`.* TO {CERTIFIED}")
        offer_tls(server, ca, ca.issue())
        yield server


def assert_refused(server, about):
    reply = server.call("next", prefix="A")
    assert reply.error == "unavailable", reply
    server.wait_log(f"(?i){about}")


def test_a_trusted_server_is_used_and_still_times_out(tls_server, ca, serve):
    server = serve(tls_server.database().backend(tls_ca=ca.certificate, timeout=SHORT))
    assert insist(server, "A") == "A0001"
    with contextlib.ExitStack() as stack, in_time():
        stack.callback(tls_server.thaw)
        tls_server.freeze()
        assert outcome(server.ask("NEXT A")) == "unavailable"
    assert insist(server, "A") == "A0002"


def test_a_certificate_from_another_authority_is_refused(tls_server, authority, serve):
    backend = tls_server.database().backend(tls_ca=authority.certificate, timeout=LONG)
    assert_refused(serve(backend), "certificate")


def test_a_client_certificate_is_shown(tls_server, ca, serve):
    backend = tls_server.database().backend(user=CERTIFIED, tls_ca=ca.certificate, timeout=LONG)
    assert_refused(serve(backend), "certificate|denied")
    identity = ca.issue(CERTIFIED)
    server = serve({**backend, "tls_certificate": identity["certificate"],
                    "tls_key": identity["key"]})
    assert server.ask("NEXT A") == "OK A0001"


@networked
def test_no_reconnection_falls_back_to_less(database, ca, serve):
    """This database would let the account in without TLS."""
    offer_tls(database.server, ca, ca.issue())
    server = serve(database.backend(tls_ca=ca.certificate, timeout=LONG))
    assert server.ask("NEXT A") == "OK A0001"

    for identity, about in ((ca.issue("other", "DNS:other.example"), "certificate|host ?name"),
                            (None, "SSL|TLS")):
        offer_tls(database.server, ca, identity)
        assert outcome(server.ask("NEXT A")) == "unavailable"
        assert_refused(serve(database.backend(tls_ca=ca.certificate, timeout=LONG)), about)
    assert serve(database).ask("NEXT A") == "OK A0002"


def test_a_mysql_that_demands_tls_with_a_self_made_certificate_says_so(ca, serve):
    with from_template(Mysql) as mysql:
        database = mysql.database()
        offer_tls(mysql, ca, ca.issue("MySQL_Server_Auto_Generated_Server_Certificate", "DNS:none"))
        mysql.sql("SET GLOBAL require_secure_transport = ON")
        assert_refused(serve(database.backend(timeout=LONG)), "demands TLS.* set tls_ca")
        assert_refused(serve(database.backend(tls_ca=ca.certificate, timeout=LONG)),
                       "certificate.*must come from tls_ca and name the host")
