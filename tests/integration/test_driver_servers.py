"""Settings of PostgreSQL and MySQL that lead to other tables, or to errors that need explaining."""

import contextlib
import os
import re
import subprocess
from pathlib import Path

import pytest
from harness import Database, cli, wait_until, write_config
from harness.database import USER
from slots import Store, account, inspected, load_release, meta, update

WHERE = "SELECT DISTINCT schemaname FROM pg_tables WHERE tablename ~ '^(mdm|micro)_' ORDER BY 1"


@pytest.fixture
def pgsql(new_database):
    return new_database("pgsql")


@pytest.fixture
def mysql(new_database):
    return new_database("mysql")


def test_a_missing_grant_makes_no_second_set_of_tables(pgsql, serve):
    assert serve(pgsql).ask("NEXT INV") == "OK INV0001"
    other = account(pgsql)
    pgsql.sql(f"CREATE SCHEMA AUTHORIZATION {other['user']}")
    pgsql.sql(f"REVOKE SELECT ON micro_seq_schema FROM {other['user']}")
    reply = serve(pgsql.backend(**other)).call("next", prefix="INV")
    assert reply.error == "unavailable" and "denied for table micro_seq_schema" in reply.msg
    assert pgsql.sql(WHERE) == [("public",)]


def test_another_account_is_told_which_schema_has_the_tables(pgsql, serve):
    pgsql.sql(f"CREATE SCHEMA AUTHORIZATION {USER}")
    assert serve(pgsql).ask("NEXT INV") == "OK INV0001"
    other = account(pgsql)
    pgsql.sql(f"CREATE SCHEMA AUTHORIZATION {other['user']}")
    reply = serve(pgsql.backend(**other)).call("next", prefix="INV")
    assert reply.error == "unavailable" and f"in schema {USER}," in reply.msg
    reply = serve(pgsql.backend(**other, schema=USER)).call("next", prefix="INV")
    assert reply.error == "unavailable" and "USAGE" in reply.msg
    assert pgsql.sql(WHERE) == [(USER,)]

    pgsql.sql(f"GRANT {USER} TO {other['user']}")
    assert serve(pgsql.backend(**other, schema=USER)).ask("NEXT INV") == "OK INV0002"


def test_a_migration_puts_its_table_beside_the_others(pgsql):
    load_release(pgsql, "1.0.0")
    pgsql.sql(f"CREATE SCHEMA AUTHORIZATION {USER}")
    with Store(pgsql) as store:
        assert store.inspect().schema == 3
    assert pgsql.sql(WHERE) == [("public",)]


def test_schemas_that_are_named_are_databases_of_their_own(pgsql, serve):
    odd = 'Odd "one", it\'s?'
    for quoted in ('"Odd ""one"", it\'s?"', "second"):
        pgsql.sql(f"CREATE SCHEMA {quoted} AUTHORIZATION {USER}")
    for schema in (odd, "second"):
        assert serve(pgsql.backend(schema=schema)).ask("NEXT INV") == "OK INV0001"
    assert pgsql.sql(WHERE) == [(odd,), ("second",)]
    with Store(pgsql, schema="second") as store:
        assert store.connected.address.endswith(f"/{pgsql.name}/second")


def test_a_schema_name_must_fit(tmp_path):
    backend = {"name": "main", "driver": "pgsql", "database": "any", "schema": "x" * 64}
    done = cli("check", "-c", write_config(tmp_path / "seq.yaml", {"backends": [backend]}))
    assert done.returncode == 2 and "1 to 63 bytes" in done.stderr


def test_an_account_without_rights_on_the_metas_is_told_so(pgsql):
    with inspected(pgsql):
        other = account(pgsql)
    pgsql.sql(f"REVOKE ALL ON micro_seq_meta FROM {other['user']}")
    with Store(pgsql, **other) as store:
        reply = store.attempt("inspect")
    assert reply.outcome == "failed" and "micro_seq_meta" in reply.error


@pytest.fixture(params=["LATIN1", "SQL_ASCII"])
def encoded(request, pgsql_server):
    database = Database(pgsql_server, request.param.lower())
    pgsql_server.sql(f"CREATE DATABASE {database.name} OWNER {USER} ENCODING '{request.param}'"
                     " LOCALE 'C' TEMPLATE template0")
    yield database
    database.drop()


def test_another_encoding_works_for_what_it_can_hold_and_is_named(encoded, serve):
    server = serve(encoded, rules=[{"match": "*", "ledger": True}])
    assert server.call("next", prefix="Ré", key="clé").data == "Ré0001"
    assert server.call("page", prefix="é").data["total"] == 1
    server.wait_log(f"warn .*encoding is {encoded.name.upper()}")
    reply = server.call("create", prefix="B", seqName="订" * 100)
    assert reply.error == "internal" and f"encoding is {encoded.name.upper()}" in reply.msg
    assert server.call("next", prefix="Ré").data == "Ré0002"


@pytest.mark.parametrize("host", [{"host": "localhost"}, {}], ids=["localhost", "no host"])
def test_a_port_is_reached_on_localhost_and_the_socket_without_one(mysql, serve, tmp_path, host):
    backend = {name: value for name, value in mysql.backend().items() if name != "host"} | host
    server = serve(backend, env={"MYSQL_UNIX_PORT": str(tmp_path / "another-server")})
    assert server.ask("NEXT A") == "OK A0001"
    del backend["port"]
    assert serve(backend, env={"MYSQL_UNIX_PORT": mysql.server.socket}).ask("NEXT A") == "OK A0002"


@pytest.mark.parametrize("code", [1874, 1881, 3989])
def test_the_errors_of_a_read_only_database_are_refusals(mysql, code):
    """A trigger raises them, since MariaDB has no read-only schemas."""
    with inspected(mysql) as store:
        mysql.sql("CREATE TRIGGER refuse BEFORE INSERT ON mdm_sequence FOR EACH ROW"
                  f" SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = {code}")
        store.begin()
        assert store.attempt("rows_insert", prefixes=["A"]).outcome == "refused"


def test_a_read_only_schema_is_a_refusal(mysql):
    if mysql.server.is_mariadb or mysql.sql("SELECT @@version")[0][0].startswith("5."):
        pytest.skip("only MySQL 8 and later have read-only schemas")
    with inspected(mysql) as store:
        mysql.sql(f"ALTER SCHEMA {mysql.name} READ ONLY = 1")
        store.begin()
        reply = store.attempt("rows_insert", prefixes=["A"])
        store.rollback()
        mysql.sql(f"ALTER SCHEMA {mysql.name} READ ONLY = 0")
    assert reply.outcome == "refused" and "read only" in reply.error


@contextlib.contextmanager
def statement_limit(mysql):
    """Cuts off the service account's SELECTs after a tenth of a second."""
    name, value = (("max_statement_time", 0.1) if mysql.server.is_mariadb
                   else ("max_execution_time", 100))
    mysql.sql(f"SET GLOBAL {name} = {value}")
    try:
        yield
    finally:
        mysql.sql(f"SET GLOBAL {name} = 0")


def test_a_statement_that_the_server_cuts_off_counts_as_locked(mysql):
    with inspected(mysql) as store, store.writing():
        store.metas_put(metas=[meta("k", "n", "v")])
    with contextlib.closing(mysql.connect()) as other, statement_limit(mysql), \
            Store(mysql) as store:
        store.inspect()
        other.begin()
        other.cursor().execute("UPDATE micro_seq_meta SET revision = 2")
        store.begin()
        reply = store.attempt("rows_find", prefixes=["A"], metas=[meta("k", "n")])
        assert reply.outcome == "locked" and "time exceeded" in reply.error


@pytest.mark.parametrize("has_state", [False, True])
def test_mysql_writers_queue_at_one_lock_before_they_take_any_other(mysql, has_state):
    state = [meta("database", "state")]
    with inspected(mysql) as first, inspected(mysql) as second, \
            inspected(mysql, timeout_ms=400) as impatient:
        with first.writing():
            first.rows_insert(prefixes=list("ABCDEFG"))
            first.metas_put(metas=[meta("database", "state", "old")] * has_state)
        first.begin()
        first.rows_find(prefixes=["A"], metas=state)
        impatient.begin()
        assert impatient.attempt("rows_find", metas=state).outcome == "locked"
        impatient.rollback()

        second.begin()
        second.send("rows_find", id=5, prefixes=["E"], metas=state)
        wait_until(lambda: mysql.sql("SELECT 1 FROM information_schema.processlist"
                                     " WHERE info LIKE 'SELECT CASE%'"), "the second writer")
        assert first.rows_update(rows=[update(5, 9)]).written == 1
        first.metas_put(metas=[meta("database", "state", "new", int(has_state))])
        first.commit()
        found = second.reply()
        assert (found.rows[0]["sequence"], found.metas[0][2]) == (9, "new"), found


def test_tls_ca_with_oracles_client_library_names_the_cause(mysql, serve, authority, tmp_path):
    """A stand-in that, like that library, has MySQL's functions and none of MariaDB's own."""
    (driver,) = Path("/usr/lib").glob("*/dbd/libdbdmysql.so")
    table = subprocess.check_output(["nm", "--dynamic", "--undefined-only", driver], text=True)
    symbols = re.findall(r"U (mysql_\w+)@(\S+)", table)
    (tmp_path / "client.c").write_text("".join(f"void {name}(void) {{}}\n" for name, _ in symbols))
    (tmp_path / "versions").write_text(symbols[0][1] + " { global: *; };")
    subprocess.run([os.environ.get("CC", "cc"), "-shared", "-fPIC", "client.c", "-o",
                    "libmariadb.so.3", "-Wl,--version-script=versions"], cwd=tmp_path, check=True)
    server = serve(mysql.backend(tls_ca=authority.certificate),
                   env={"LD_LIBRARY_PATH": str(tmp_path)})
    reply = server.call("next", prefix="A")
    assert reply.error == "unavailable" and "MariaDB Connector/C" in reply.msg
