"""A database's fingerprint tells it from a copy, and outlasts what makes no copy."""

import shutil

import pytest
from harness import Database, Postgres, Sqlite
from harness.templates import from_template
from slots import inspected, meta

pytestmark = pytest.mark.disk


def fingerprint(database):
    with inspected(database) as store:
        return store.traits.fingerprint


def dump(database):
    server = database.server
    path = server.folder / "dump.sql"
    server.run(server.program("pg_dump"), "-h", server.socket, "-p", server.port, "-U", "postgres",
               "--clean", "--if-exists", "-f", path, database.name)
    return path


def restore(database, path):
    server = database.server
    server.run(server.program("psql"), "-h", server.socket, "-p", server.port, "-U", "postgres",
               "-v", "ON_ERROR_STOP=1", "-f", server.adopt(path), database.name)


def test_a_file_keeps_it_until_it_is_made_anew(tmp_path):
    (tmp_path / "first").mkdir()
    database = Sqlite(tmp_path / "first/seq.db")
    original = fingerprint(database)
    database.sql("VACUUM")
    (tmp_path / "first").rename(tmp_path / "second")
    database = Sqlite(tmp_path / "second/seq.db")
    assert original and fingerprint(database) == original

    shutil.copy2(database.path, tmp_path / "backup")
    database.path.unlink()
    shutil.copy2(tmp_path / "backup", database.path)
    assert fingerprint(database) != original


def test_postgresql_keeps_it_through_maintenance_a_crash_and_a_failover():
    with from_template(Postgres) as primary:
        database = primary.database()
        original = fingerprint(database)
        database.sql("VACUUM FULL")
        primary.crash()
        primary.start()
        assert original and fingerprint(database) == original
        with Postgres(standby_of=primary) as standby:
            standby.sql("SELECT pg_promote()")
            assert fingerprint(Database(standby, database.name)) == original


def test_dumps_restored_into_fresh_clusters_differ_though_their_oids_do_not(new_database):
    source = new_database("pgsql")
    seen, oids = {fingerprint(source)}, set()
    for _ in range(2):
        with Postgres() as fresh:
            database = fresh.database()
            restore(database, dump(source))
            oids |= set(database.sql("SELECT 'mdm_sequence'::regclass::oid"))
            seen.add(fingerprint(database))
    assert (len(oids), len(seen)) == (1, 3)


def test_a_restore_under_an_open_store_ends_its_next_write(new_database, tmp_path):
    database = new_database("pgsql")
    with inspected(database) as store:
        with store.writing():
            store.rows_find(prefixes=["A"], metas=[meta("database", "state")])
        restore(database, shutil.copy(dump(database), tmp_path / "backup.sql"))
        store.begin()
        reply = store.attempt("rows_find", prefixes=["A"], metas=[meta("database", "state")])
        assert reply.outcome == "lost" and "replaced" in reply.error
        assert fingerprint(database) != store.traits.fingerprint


def test_an_account_that_may_not_identify_the_cluster_still_has_one(new_database):
    database = new_database("pgsql")
    database.sql("REVOKE EXECUTE ON FUNCTION pg_control_system() FROM PUBLIC")
    with inspected(database) as store, store.writing():
        store.rows_insert(prefixes=["A"])
    assert store.traits.fingerprint


def test_mysql_has_none(new_database):
    assert fingerprint(new_database("mysql")) is None
