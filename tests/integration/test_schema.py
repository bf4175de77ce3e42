"""The tables, their version, and accounts that may not create them."""

import sqlite3

import psycopg2
import pymysql
import pytest

from harness import DRIVERS, cli, in_parallel, wait_until
from slots import account

COLUMNS = {"id", "seq_name", "prefix", "sequence", "code_length", "sort", "version", "remark",
           "create_time", "update_time", "create_by", "update_by", "deleted"}
TABLES = {
    "sqlite": "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'",
    "pgsql": "SELECT tablename FROM pg_tables WHERE schemaname = 'public'",
    "mysql": "SHOW TABLES",
}
SERVERS = ["pgsql", "mysql"]


def tables(database):
    return {name for (name,) in database.sql(TABLES[database.driver])}


def ddl(driver):
    done = cli("schema", driver)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_tables(server, database):
    assert server.ask("NEXT A") == "OK A0001"
    assert {name for name in tables(database) if not name.startswith("micro_seq_")} \
        == {"mdm_sequence"}
    assert len(database.sql(f"SELECT {', '.join(COLUMNS)} FROM mdm_sequence")) == 1
    with pytest.raises((sqlite3.IntegrityError, psycopg2.IntegrityError, pymysql.IntegrityError)):
        database.sql("INSERT INTO mdm_sequence (prefix) VALUES ('A')")

    database.sql(f"UPDATE mdm_sequence SET id = {2**40}, version = {2**41}")
    assert server.ask("NEXT A") == "OK A0002"
    assert server.call("info", id=2**40).data["version"] == 2**41 + 1


def test_only_the_oldest_reader_refuses_a_program(server, database):
    assert server.ask("NEXT A") == "OK A0001"
    assert database.sql("SELECT version, oldest_reader FROM micro_seq_schema") == [(3, 3)]

    database.sql("UPDATE micro_seq_schema SET version = 7")
    database.sql("ALTER TABLE mdm_sequence ADD COLUMN from_a_later_release INT")
    server.restart()
    assert server.ask("NEXT A") == "OK A0002"

    database.sql("UPDATE micro_seq_schema SET oldest_reader = 6")
    server.restart()
    reply = server.call("next", prefix="A")
    assert reply.error == "unavailable" and "upgrade" in reply.msg.lower()
    assert database.counter("A") == 2
    assert database.sql("SELECT version, oldest_reader FROM micro_seq_schema") == [(7, 6)]


def test_servers_may_race_to_create_the_tables(serve, database):
    servers = in_parallel(4, lambda _: serve(database))
    assert sorted(each.ask("NEXT A") for each in servers) == [f"OK A000{n}" for n in range(1, 5)]
    assert len(database.sql("SELECT version FROM micro_seq_schema")) == 1


@pytest.mark.parametrize("driver", DRIVERS)
def test_schema_prints_what_the_server_creates(serve, new_database, driver):
    by_hand, by_server = new_database(driver), new_database(driver)
    by_hand.script(ddl(driver))
    by_hand.script(ddl(driver))
    assert serve(by_server).ask("NEXT A") == "OK A0001"
    assert tables(by_hand) == tables(by_server)
    version = "SELECT version, oldest_reader FROM micro_seq_schema"
    assert by_hand.sql(version) == by_server.sql(version)


@pytest.mark.parametrize("driver", SERVERS)
def test_rights_on_rows_suffice_once_the_schema_is_applied(serve, new_database, driver):
    database = new_database(driver)
    database.script(ddl(driver))
    server = serve(database.backend(**account(database)), rules=[{"match": "L", "ledger": True}])
    client = server.line()
    assert client.ok("NEXT A key=k") == client.ok("NEXT A key=k") == ["A0001"]
    for command in ("NEXT L", "VOID L L0001 reason=test", "LEDGER L", "ADVANCE A 9", "LIST",
                    "UPDATE id=1 remark=x", "DELETE id=1 force=true"):
        client.ok(command)


@pytest.mark.parametrize("driver", SERVERS)
def test_an_account_that_cannot_create_tables_is_told_the_way_out(serve, new_database, driver):
    database = new_database(driver)
    reply = serve(database.backend(**account(database))).call("next", prefix="A")
    assert reply.error == "unavailable" and f"micro-seq schema {driver}" in reply.msg


@pytest.mark.parametrize("driver", SERVERS)
def test_passwords_and_unix_sockets(serve, new_database, tmp_path, driver):
    database = new_database(driver)
    database.script(ddl(driver))
    password = "a b'c\"d\\e;f=#g"
    backend = database.backend(**account(database, password), host=database.server.socket)
    assert serve({**backend, "password": "${PASS}"}, env={"PASS": password}).ask("NEXT A") \
        == "OK A0001"

    del backend["password"]
    secret = tmp_path / "password"
    secret.write_text("not-yet-the-right-one\n")
    server = serve({**backend, "password_file": secret})
    refusal = server.ask("NEXT A")
    assert refusal.startswith("ERR unavailable ")
    secret.write_text(password + "\r\n")
    assert wait_until(lambda: server.call("next", prefix="A").json.get("data")) == "A0002"
    assert not any(text in server.log + refusal for text in ("not-yet", password))
