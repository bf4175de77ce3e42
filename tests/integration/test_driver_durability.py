"""Settings of PostgreSQL and MySQL under which a crash can lose a commit."""

import contextlib

import pytest
from faults import insist
from harness import Mysql, Postgres, cli, wait_until, write_config
from harness.templates import from_template
from slots import inspected


@pytest.fixture(scope="module")
def own_pgsql():
    with from_template(Postgres, {"wal_writer_delay": "10s"}) as server:
        yield server


@pytest.fixture(scope="module")
def own_mysql():
    with from_template(Mysql, {"log-bin": "binlog", "server-id": 1, "sync-binlog": 1}) as server:
        yield server


def change(server, setting, value):
    if server.driver == "mysql":
        server.sql(f"SET GLOBAL {setting} = {value}")
        return
    server.sql(f"ALTER SYSTEM SET {setting} = {value}")
    server.sql("SELECT pg_reload_conf()")
    wait_until(lambda: server.sql(f"SHOW {setting}") == [(value,)], "the reload")


@contextlib.contextmanager
def weakened(server, setting, value):
    change(server, setting, value)
    try:
        yield
    finally:
        change(server, setting, 1 if server.driver == "mysql" else "on")


@pytest.mark.parametrize("driver, setting, value", [
    ("pgsql", "fsync", "off"), ("pgsql", "full_page_writes", "off"),
    ("mysql", "innodb_flush_log_at_trx_commit", 2), ("mysql", "sync_binlog", 0)])
def test_a_weak_setting_stops_writes_unless_it_is_allowed(request, serve, driver, setting, value):
    database = request.getfixturevalue(f"own_{driver}").database()
    server = serve(database)
    assert insist(server, "A") == "A0001"
    with inspected(database) as store, weakened(database.server, setting, value):
        store.begin()
        assert store.attempt("rows_find", prefixes=["B"]).outcome == "refused"
        store.rollback()
        for each in (server, serve(database)):
            reply = each.call("next", prefix="A")
            assert reply.error == "unavailable"
            assert setting in reply.msg and "weak_durability: allow" in reply.msg
        done = cli("export", "-c", server.config_path)
        assert done.returncode == 0 and '"A"' in done.stdout
        assert insist(serve(database.backend(weak_durability="allow")), "A") == "A0002"
    assert insist(server, "A") == "A0003"


def test_a_crash_without_synchronous_commit_loses_no_draw(own_pgsql, serve):
    database = own_pgsql.database()
    with weakened(own_pgsql, "synchronous_commit", "off"):
        server = serve(database, witness="off")
        assert [insist(server, "A") for _ in range(3)] == ["A0001", "A0002", "A0003"]
        own_pgsql.crash()
        own_pgsql.start()
        assert insist(server, "A") == "A0004"


def test_weak_durability_takes_two_words(tmp_path):
    backend = {"name": "main", "driver": "mysql", "database": "any", "weak_durability": "yes"}
    done = cli("check", "-c", write_config(tmp_path / "seq.yaml", {"backends": [backend]}))
    assert done.returncode == 2 and "refuse or allow" in done.stderr
