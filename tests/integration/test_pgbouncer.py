"""PgBouncer in transaction mode, where each transaction may get another session."""

import contextlib
import socket
import subprocess

import psycopg2
import pytest

from faults import LONG, Traffic, Transfer, assert_unbroken, insist, sequence
from harness import free_port, wait_until
from harness.database import PASSWORD, USER, run_sql
from harness.process import find_program
from slots import inspected


class Pooler:
    def __init__(self, database, sessions):
        self.database, self.port = database, free_port()
        folder = database.server.folder
        (folder / "users").write_text(f'"{USER}" "{PASSWORD}"\n')
        self.config = folder / "pgbouncer.ini"
        self.config.write_text(f"""
[databases]
* = host=127.0.0.1 port={database.server.port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {self.port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = {folder / "users"}
pool_mode = transaction
default_pool_size = {sessions}
server_round_robin = 1
""")
        for name in ("users", "pgbouncer.ini"):
            database.server.own(folder / name)
        self.start()

    def start(self):
        self.process = subprocess.Popen([find_program("pgbouncer"), "-q", self.config],
                                        **self.database.server.run_as)

        def listens():
            assert self.process.poll() is None, "pgbouncer exited"
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self.port)) == 0
        wait_until(listens, "pgbouncer to listen")

    def close(self):
        self.process.kill()
        self.process.wait()

    def backend(self, **options):
        return self.database.backend(port=self.port, timeout=LONG, **options)

    def sql(self, text):
        return run_sql(psycopg2.connect(host="127.0.0.1", port=self.port, user=USER,
                                        password=PASSWORD, dbname=self.database.name), text)


@pytest.fixture(params=[1, 3], ids="{}-sessions".format)
def pooler(request, new_database):
    with contextlib.closing(Pooler(new_database("pgsql"), request.param)) as pooler:
        yield pooler


def test_servers_share_the_pool_and_outlive_its_restart(pooler, serve):
    servers = [serve(pooler.backend(), rules=[{"match": "*", "ledger": True}]) for _ in range(2)]
    with Traffic(8, lambda number: insist(servers[number % 2], "A")) as traffic:
        traffic.flow(100)
        assert servers[0].call("page").data["total"] == 1
        pooler.close()
        pooler.start()
        traffic.flow(100)
    assert_unbroken(traffic.results, "A", pooler.database)
    assert servers[1].call("ledger/page", prefix="A").data["total"] == len(traffic.results)


def test_nothing_is_left_behind_in_a_shared_session(pooler, serve, tmp_path):
    server = serve(pooler.backend())
    transfer = Transfer(tmp_path, pooler.backend())
    transfer.load([sequence("A", 41)])
    assert server.ask("NEXT A") == "OK A0042"
    assert [record["sequence"] for record in transfer.records()] == [42]
    for _ in range(3):  # PgBouncer itself keeps track of the two that are left out
        assert pooler.sql("SELECT name FROM pg_settings WHERE source = 'session'"
                          " AND name NOT IN ('application_name', 'client_encoding')") == []
        assert pooler.sql("SELECT name FROM pg_prepared_statements") == []
    assert pooler.sql("SELECT objid FROM pg_locks WHERE locktype = 'advisory'") == []


def test_servers_with_different_schemas_share_the_pool(pooler, serve):
    names = ["first", "second"]
    for name in names:
        pooler.database.sql(f"CREATE SCHEMA {name} AUTHORIZATION {USER}")
    servers = [serve(pooler.backend(schema=name), rules=[{"match": "*", "ledger": True}])
               for name in names]
    for number in range(1, 4):
        for server in servers:
            assert server.ask("NEXT A") == f"OK A000{number}"
            assert server.call("ledger/page", prefix="A").data["total"] == number
    for name in names:
        assert pooler.database.sql(f"SELECT sequence FROM {name}.mdm_sequence") == [(3,)]
    for _ in range(3):
        assert pooler.sql("SHOW search_path") == [('"$user", public',)]


@pytest.mark.parametrize("pooler", [1], indirect=True)
@pytest.mark.parametrize("pooled", [True, False], ids=["pooled", "direct"])
@pytest.mark.parametrize("configured, used", [("off", "on"), ("remote_apply", "remote_apply")])
def test_commits_are_synchronous_and_never_less_than_configured(pooler, pooled, configured, used):
    database = pooler.database
    database.sql(f"ALTER DATABASE {database.name} SET synchronous_commit = {configured}")
    with inspected(database, **({"port": pooler.port} if pooled else {})) as store:
        database.sql("ALTER TABLE mdm_sequence ADD used TEXT"
                     " DEFAULT current_setting('synchronous_commit')")
        with store.writing():
            store.rows_insert(prefixes=["A"])
    assert database.sql("SELECT used FROM mdm_sequence") == [(used,)]
    assert pooler.sql("SHOW synchronous_commit") == [(configured,)]


def test_replaced_tables_are_noticed_behind_the_pool(pooler):
    with inspected(pooler.database, port=pooler.port) as store:
        with store.writing():
            store.rows_insert(prefixes=["A"])
        pooler.database.script("ALTER TABLE mdm_sequence RENAME TO former;"
                               "CREATE TABLE mdm_sequence (LIKE former INCLUDING ALL)")
        store.begin()
        assert store.attempt("rows_find", prefixes=["A"]).outcome == "lost"
