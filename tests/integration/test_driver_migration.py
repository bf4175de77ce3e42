"""Schemas 1 and 2 become 3: by a program or by the printed script, once, and from any state."""

import contextlib
import re
import subprocess

import pytest
from harness import in_parallel, wait_until
from slots import (Store, account, entry, insert_as_1_0, inspected, load_release, meta,
                   run_as_owner, script)

VERSION = "SELECT version, oldest_reader FROM micro_seq_schema"
LAYOUT = {
    "sqlite": "SELECT m.name, c.name FROM sqlite_master m LEFT JOIN pragma_table_info(m.name) c",
    "pgsql": "SELECT relname, attname FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid"
             " WHERE relnamespace = 'public'::regnamespace AND NOT attisdropped",
    "mysql": "SELECT table_name, column_name FROM information_schema.columns WHERE table_schema ="
             " DATABASE() UNION SELECT index_name, column_name FROM information_schema.statistics"
             " WHERE table_schema = DATABASE()",
}
WAITING = {"pgsql": "SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'",
           "mysql": "SELECT 1 FROM information_schema.processlist WHERE state LIKE '%lock%'"}
SCHEMAS = {"1.0.0": 1, "1.1.0": 2}
servers_only = pytest.mark.parametrize("database", ["pgsql", "mysql"], indirect=True)


@pytest.fixture(params=SCHEMAS)
def release(request):
    return request.param


@pytest.fixture
def old(database, release):
    """The release's tables, with a row `V` whose entries have only the columns of release 1.0."""
    load_release(database, release)
    insert_as_1_0(database, ("draw", "V", 1, 1), ("draw", "V", 2, 6), ("jump", "V", 7, 20),
                  ("void", "V", 3, 3))
    database.before = contents(database)
    return database


def contents(database):
    """What no migration changes, and the metas."""
    tables = {name for name, _ in layout(database)}
    return [sorted(database.sql(query), key=str) if query.split()[-1] in tables else []
            for query in ("SELECT * FROM mdm_sequence",
                          "SELECT scope, idem_key, prefix, head, tail, first_number, amount, width,"
                          " made_by, expires FROM micro_seq_key",
                          "SELECT id, kind, prefix, last_code, idem_key FROM micro_seq_ledger",
                          "SELECT * FROM micro_seq_meta")]


def layout(database):
    return set(database.sql(LAYOUT[database.driver]))


def assert_migrated(database):
    assert database.sql(VERSION) == [(3, 3)]
    assert contents(database) == database.before
    with inspected(database, may_create=False, may_migrate=False) as store:
        draws = store.ledger_list(prefix="V", open=True, ascending=True, limit=9).entries
        assert [item["open"] for item in draws] == [1, 5]
        assert store.ledger_ends(prefixes=["V"]).ends == [[20, ""]]
        assert len(store.metas_list(kind="", later_kinds=True, limit=99).metas) \
            == len(database.before[-1])
        assert len(store.keys_list(limit=99).keys) == len(database.before[1]) > 0


def inspect_as_the_core_does(database):
    """Tries again, with a new store, for as long as a lock is in the way."""
    def attempt():
        with Store(database) as store:
            reply = store.attempt("inspect")
        return reply.outcome != "locked" and reply
    reply = wait_until(attempt, "the migration")
    assert (reply.outcome, reply.schema) == ("done", 3), reply
    return reply


def test_programs_migrate_together(old):
    assert not any(in_parallel(6, lambda _: inspect_as_the_core_does(old).created))
    assert_migrated(old)


def test_only_one_of_several_programs_creates_the_tables(database):
    assert sum(in_parallel(6, lambda _: inspect_as_the_core_does(database).created)) == 1


def test_the_script_and_a_program_make_the_same_tables(old, new_database):
    created, scripted = new_database(old.driver), new_database(old.driver)
    with inspected(created):
        pass
    for database in (scripted, old, created):
        for _ in range(2):
            database.script(script(database))
            assert layout(database) == layout(created)
    assert_migrated(old)


def test_the_script_keeps_what_schema_3_holds(database):
    with inspected(database) as store:
        with store.writing():
            store.metas_put(metas=[meta("series", "a", "kept")])
            store.ledger_append(entries=[entry("draw", 1, 9, hash="h", open=7)])
        before = store.ledger_list(limit=9).entries
        database.script(script(database))
        with store.writing():
            assert store.metas_list(kind="series", limit=9).metas == [["series", "a", "kept", 1]]
            assert store.ledger_list(limit=9).entries == before


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_the_script_runs_in_the_sqlite_shell(old):
    for _ in range(2):
        subprocess.run(["sqlite3", "-bail", old.path], input=script(old), text=True, check=True)
    assert_migrated(old)


def test_a_program_finishes_what_was_cut_off_after_any_step(database, release):
    steps = [step for step in re.split(r"(?<=;\n)\n", script(database))
             if not step.startswith(("BEGIN", "COMMIT"))]
    assert len(steps) > 10
    layouts = []
    for count in range(1, len(steps)):
        load_release(database, release)
        before = contents(database)
        run_as_owner(database, "".join(steps[:count]))
        inspect_as_the_core_does(database)
        assert contents(database)[:3] == before[:3]
        layouts.append(layout(database))
        assert layouts[-1] == layouts[0], steps[count - 1]
        database.sql("DROP TABLE micro_seq_meta")


@contextlib.contextmanager
def long_reader(database):
    """Has the tables open, as a backup does; SQLite's migration would only mind a writer."""
    with contextlib.closing(database.connect()) as reader:
        cursor = reader.cursor()
        cursor.execute("BEGIN IMMEDIATE" if database.driver == "sqlite" else "BEGIN")
        tables = {name for name, _ in layout(database)}
        for table in tables & {"micro_seq_ledger", "micro_seq_meta"}:
            cursor.execute(f"SELECT * FROM {table}")
            cursor.fetchall()
        yield


def test_a_migration_gives_way_to_a_long_transaction_and_says_so(old):
    if old.driver == "sqlite":
        old.sql("PRAGMA journal_mode = WAL")
    with long_reader(old), Store(old, timeout_ms=400) as store:
        reply = store.attempt("inspect")
        assert reply.outcome == "locked" and "migration to schema 3 waits for" in reply.error
        if old.driver != "sqlite":
            assert re.search("is using micro_seq_(ledger|meta)", reply.error)
            assert old.sql(WAITING[old.driver]) == []
    inspect_as_the_core_does(old)
    assert_migrated(old)


@servers_only
@pytest.mark.parametrize("end", ["interrupt", "kill"])
def test_a_waiting_migration_that_is_ended_leaves_nothing_queued(old, end):
    with long_reader(old), Store(old) as store:
        store.send("inspect")
        wait_until(lambda: old.sql(WAITING[old.driver]), "the migration to wait")
        getattr(store, end)()
        if end == "interrupt":
            assert store.reply().outcome == "lost"
        wait_until(lambda: not old.sql(WAITING[old.driver]), "the database to give up")
    inspect_as_the_core_does(old)
    assert_migrated(old)


def assert_told_the_way_out(store, database):
    before = layout(database)
    reply = store.attempt("inspect")
    assert reply.outcome == "refused" and f"`micro-seq schema {database.driver}`" in reply.error
    assert layout(database) == before


@servers_only
def test_an_account_that_may_not_migrate_is_refused_until_the_script_is_applied(old):
    limited = account(old)
    with Store(old, **limited) as store:
        assert_told_the_way_out(store, old)
    old.script(script(old))
    assert_migrated(old)
    with inspected(old, **limited) as store, store.writing():
        store.metas_put(metas=[meta("series", "a", "b")])


def test_a_store_that_may_not_migrate_is_refused(old, release):
    with Store(old, may_migrate=False) as store:
        assert_told_the_way_out(store, old)
    assert old.sql(VERSION)[0][0] == SCHEMAS[release]


def test_the_statement_that_starts_a_draw_of_release_1_1_fails(old):
    inspect_as_the_core_does(old)
    with pytest.raises(Exception, match="column"):
        old.sql("SELECT kind, name, value, version FROM micro_seq_meta")


@pytest.mark.parametrize("by", ["program", "script"])
def test_an_older_dump_over_schema_3_keeps_no_later_metas(old, release, by):
    with inspected(old) as store:
        with store.writing():
            store.metas_put(metas=[meta("witness", "a", "7")])
        load_release(old, release)
        if old.driver != "sqlite":  # whose restore is another file
            store.begin()
            reply = store.attempt("rows_find", prefixes=["A"], metas=[meta("database", "state")])
            assert reply.outcome in ("lost", "failed"), "a store that was open must not go on"
    if by == "script":
        old.script(script(old))
    with inspected(old) as store:
        assert store.metas_list(kind="witness", limit=9).metas == []
    assert old.sql(VERSION) == [(3, 3)] and contents(old)[-1] == old.before[-1]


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
