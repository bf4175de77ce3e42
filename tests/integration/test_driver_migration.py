"""Schema 1 becomes schema 2: by a program or by the printed script, once, and from any state."""

import contextlib
import re
import subprocess

import pytest
from harness import cli, in_parallel, wait_until
from slots import Store, account, insert_as_1_0, inspected, load_release_1_0, meta, run_as_owner

VERSION = "SELECT version, oldest_reader FROM micro_seq_schema"
LAYOUT = {
    "sqlite": "SELECT m.name, c.name FROM sqlite_master m LEFT JOIN pragma_table_info(m.name) c",
    "pgsql": "SELECT relname, attname FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid"
             " WHERE relnamespace = 'public'::regnamespace",
    "mysql": "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema ="
             " DATABASE() UNION SELECT index_name, column_name FROM information_schema.statistics"
             " WHERE table_schema = DATABASE()",
}
servers_only = pytest.mark.parametrize("database", ["pgsql", "mysql"], indirect=True)


@pytest.fixture
def old(database):
    """Schema 1, with a row `V` whose draws have 1, 0, 2, 100, 0 and 1 numbers left open."""
    load_release_1_0(database)
    draws = [(1, 1), (2, 2), (3, 6), (21, 120), (121, 122), (123, 123)]
    insert_as_1_0(database, *(("draw", "V", *ends) for ends in draws), ("jump", "V", 7, 20),
                  *(("void", "V", number, number) for number in (2, 3, 6, 8, 121, 122)),
                  ("void", "W", 1, 1), ("void", "W", 50, 50))
    return database


def script(database):
    return cli("schema", database.driver).stdout


def layout(database):
    return set(database.sql(LAYOUT[database.driver]))


def assert_migrated(database):
    assert database.sql(VERSION) == [(2, 1)]
    with inspected(database, may_create=False, may_migrate=False) as store:
        draws = store.ledger_list(prefix="V", kind="draw", ascending=True, limit=9).entries
        assert [item["open"] for item in draws] == [1, 0, 2, 100, 0, 1]
        assert store.ledger_list(prefix="V", open=True, limit=1, count=True).total == 4
        assert store.ledger_ends(prefixes=["V"]).ends == [[123, ""]]


def test_programs_migrate_together(old):
    with contextlib.ExitStack() as stack:
        stores = [stack.enter_context(Store(old)) for _ in range(4)]
        for traits in in_parallel(4, lambda number: stores[number].inspect()):
            assert (traits.schema, traits.created, traits.outdated) == (2, False, None)
    assert_migrated(old)


def test_only_one_of_several_programs_creates_the_tables(database):
    with contextlib.ExitStack() as stack:
        stores = [stack.enter_context(Store(database)) for _ in range(4)]
        assert sum(in_parallel(4, lambda number: stores[number].inspect().created)) == 1
        assert not any(store.inspect().created for store in stores)


def test_the_script_and_a_program_make_the_same_tables(old, new_database):
    created, scripted = new_database(old.driver), new_database(old.driver)
    with inspected(created):
        pass
    for database in (scripted, old, created):
        for _ in range(2):
            database.script(script(database))
            assert layout(database) == layout(created)
    assert_migrated(old)


def test_the_script_keeps_what_schema_2_holds(old):
    with inspected(old) as store:
        with store.writing():
            store.metas_put(metas=[meta("series", "a", "kept")])
            store.require_reader(schema=2)
        old.sql("UPDATE micro_seq_ledger SET hash = 'h', open_count = 7 WHERE prefix = 'V'")
        before = store.ledger_list(limit=99).entries
        old.script(script(old))
        assert store.ledger_list(limit=99).entries == before
        assert store.metas_list(kind="series", limit=9).metas == [["series", "a", "kept", 1]]
    assert old.sql(VERSION) == [(2, 2)]


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_the_script_runs_in_the_sqlite_shell(old):
    for _ in range(2):
        subprocess.run(["sqlite3", "-bail", old.path], input=script(old), text=True, check=True)
    assert_migrated(old)


@pytest.mark.parametrize("share", [0.45, 0.6, 0.75, 0.9])
def test_a_program_finishes_what_was_left_half_done(old, share):
    steps = re.split(r"(?<=;\n)\n", script(old))
    run_as_owner(old, "".join(steps[:int(share * len(steps))]))
    with Store(old) as store:
        assert store.inspect().schema == 2
    assert_migrated(old)


@servers_only
def test_a_migration_outwaits_locks_and_outlives_a_killed_one(old):
    waiting = {"pgsql": "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
                        " AND now() - query_start > '1.5 s'",
               "mysql": "SELECT 1 FROM information_schema.processlist"
                        " WHERE info LIKE 'ALTER%' AND time >= 2"}[old.driver]
    if old.driver == "pgsql":
        old.sql(f"ALTER DATABASE {old.name} SET statement_timeout = '1s'")
        old.sql(f"ALTER DATABASE {old.name} SET lock_timeout = '1s'")
    with contextlib.closing(old.connect()) as reader, Store(old, timeout_ms=500) as first, \
            Store(old, timeout_ms=500) as second:
        reader.cursor().execute("BEGIN")
        reader.cursor().execute("SELECT * FROM micro_seq_ledger")
        first.send("inspect")
        wait_until(lambda: old.sql(waiting), "the migration to wait past the usual limits")
        second.send("inspect")
        first.kill()
        reader.cursor().execute("COMMIT")
        assert second.reply().schema == 2
    assert_migrated(old)


@servers_only
def test_an_account_that_may_not_migrate_stays_on_schema_1(old):
    with Store(old, **account(old)) as store:
        traits = store.inspect()
        assert traits.schema == 1 and "denied" in traits.outdated
        with store.writing():
            store.rows_insert(prefixes=["NEW"])
        old.script(script(old))
        traits = store.inspect()
        assert (traits.schema, traits.outdated) == (2, None)
        with store.writing():
            store.metas_put(metas=[meta("series", "a", "b")])


def test_a_store_without_the_right_only_looks(old):
    before = layout(old)
    with Store(old, may_migrate=False) as store:
        assert store.inspect().schema == 1
    assert layout(old) == before


def test_a_repeated_inspection_only_looks(database):
    with inspected(database) as store:
        database.sql("UPDATE micro_seq_schema SET version = 1")
        assert store.inspect().schema == 1
        database.sql("DROP TABLE mdm_sequence")
        assert store.attempt("inspect").outcome == "missing"


def test_a_restored_dump_of_schema_1_keeps_no_later_records(old):
    with inspected(old) as store, store.writing():
        store.metas_put(metas=[meta("witness", "a", "7")])
    for table in ("mdm_sequence", "micro_seq_key", "micro_seq_ledger", "micro_seq_schema",
                  "micro_seq_lock"):
        old.sql(f"DROP TABLE IF EXISTS {table}")
    load_release_1_0(old)
    with inspected(old) as store:
        assert store.metas_list(kind="witness", limit=9).metas == []


def test_the_oldest_reader_rises_with_its_transaction(database):
    with inspected(database) as store:
        store.begin()
        store.require_reader(schema=2)
        store.rollback()
        assert database.sql(VERSION) == [(2, 1)]
        for schema in (2, 1):
            with store.writing():
                store.require_reader(schema=schema)
            assert database.sql(VERSION) == [(2, 2)]


def test_missing_tables_are_named_and_not_created(database):
    database.sql("CREATE TABLE unrelated (id INTEGER)")
    before = layout(database)
    with Store(database, may_create=False) as store:
        reply = store.attempt("inspect")
    assert reply.outcome == "missing" and database.name in reply.error
    assert layout(database) == before


def test_a_missing_database_is_named_and_not_created(database, tmp_path):
    database.drop()
    with Store(database, may_create=False) as store:
        assert store.connected.outcome == "missing" and database.name in store.connected.error
    assert not list(tmp_path.iterdir())


def test_the_address_leaves_the_account_out(database):
    expected = str(database.path) if database.driver == "sqlite" \
        else f"127.0.0.1:{database.server.port}/{database.name}"
    with Store(database) as store:
        assert store.connected.address == expected
