"""A SQLite file that is opened with `defers_flush`, as a witness's is."""

import contextlib
import fcntl
import os
from pathlib import Path

import pytest
from harness import Sqlite, build_dir
from slots import Store, inspected, meta

pytestmark = pytest.mark.disk

PREFIX = "\x1f" + "订" * 36 + "\x1f" + "x" * 102
WITHOUT_ROOTS_RIGHTS = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


class Disk:
    """Counts the flushes of a store that runs under `wrapper`, and can make them fail."""

    def __init__(self, folder):
        self.count, self.failure = folder / "flushes", folder / "failure"
        self.wrapper = ["env", f"LD_PRELOAD={build_dir()}/tests/driver/driver-flushes.so",
                        f"ASAN_OPTIONS={os.getenv('ASAN_OPTIONS', '')}:verify_asan_link_order=0",
                        f"FLUSH_COUNT={self.count}", f"FLUSH_FAILURE={self.failure}"]

    @property
    def flushes(self):
        return self.count.stat().st_size


@pytest.fixture
def disk(tmp_path):
    return Disk(tmp_path)


def witness(database, **options):
    return inspected(database, defers_flush=True, **options)


def put(store, name, value=""):
    with store.writing():
        store.metas_put(metas=[meta("k", name, value)])


def names(store):
    return [found[1] for found in store.metas_list(kind="k", limit=99).metas]


@pytest.mark.parametrize("defers", [True, False])
def test_commits_are_flushed_only_when_asked_and_survive_the_process(sqlite, disk, defers):
    with inspected(sqlite, defers_flush=defers, wrapper=disk.wrapper) as store:
        before = disk.flushes
        put(store, "a")
        with store.writing():
            store.rows_insert(prefixes=[PREFIX])
        assert disk.flushes == before + (0 if defers else 2)
        store.flush()
        assert disk.flushes == before + (1 if defers else 3)
        put(store, "b")
        store.kill()
    with witness(sqlite) as store:
        assert names(store) == ["a", "b"]
        assert [row["prefix"] for row in store.rows_find(prefixes=[PREFIX]).rows] == [PREFIX]


def assert_flush_fails(store, database):
    reply = store.attempt("flush")
    assert reply.outcome == "refused" and f"{database.path}-wal: Input/output" in reply.error


def log_size(database):
    return Path(f"{database.path}-wal").stat().st_size


@pytest.mark.parametrize("met_by", ["flush", "checkpoint"])
def test_a_failed_flush_is_reported_until_the_log_has_been_written_anew(sqlite, disk, met_by):
    with witness(sqlite, wrapper=disk.wrapper) as store, \
            contextlib.closing(sqlite.connect()) as reader:
        disk.failure.touch()
        put(store, "a", "x" * (9_000_000 if met_by == "checkpoint" else 1))
        if met_by == "flush":
            for _ in range(2):
                assert_flush_fails(store, sqlite)
        disk.failure.unlink()

        reader.execute("BEGIN")
        reader.execute("SELECT name FROM micro_seq_meta").fetchall()
        assert_flush_fails(store, sqlite)  # the reader keeps the doubtful log in use
        reader.execute("ROLLBACK")
        store.flush()
        assert log_size(sqlite) == 0 and names(store) == ["a"]


def test_a_new_store_does_not_trust_the_log_that_it_finds(sqlite, disk):
    with witness(sqlite, wrapper=disk.wrapper) as store:
        put(store, "a")
        disk.failure.touch()
        assert_flush_fails(store, sqlite)
    assert log_size(sqlite) > 0
    disk.failure.unlink()
    with witness(sqlite, wrapper=disk.wrapper) as store:
        store.flush()
        assert log_size(sqlite) == 0 and names(store) == ["a"]


def test_the_log_stays_small(sqlite):
    with witness(sqlite) as store:
        put(store, "large", "x" * 16_000_000)
        for number in range(120):
            put(store, str(number), "x" * 90_000)
        assert log_size(sqlite) < 8_600_000


@pytest.mark.parametrize("held", ["lock file", "database"])
def test_a_held_lock_is_given_up_on(sqlite, held):
    with witness(sqlite, timeout_ms=200) as store, open(f"{sqlite.path}-lock") as lock, \
            contextlib.closing(sqlite.connect()) as other:
        if held == "database":
            other.execute("BEGIN EXCLUSIVE")
        else:
            fcntl.flock(lock, fcntl.LOCK_EX)
        assert store.attempt("begin").outcome == "locked"
        store.flush()


def failure_of(database, **options):
    with Store(database, defers_flush=True, **options) as store:
        reply = store.attempt("inspect") if store.connected.outcome == "done" else store.connected
    assert reply.outcome != "done" and str(database.path) in reply.error, reply
    return reply.error


@pytest.mark.parametrize("damage, said", [(lambda data: b"x" * 20 + data[20:], "not a database"),
                                          (lambda data: data[:3000], "malformed")],
                         ids=["header", "cut short"])
def test_a_damaged_file_is_named_and_left_as_it_is(sqlite, damage, said):
    with witness(sqlite) as store:
        put(store, "a")
    damaged = damage(sqlite.path.read_bytes())
    sqlite.path.write_bytes(damaged)
    assert said in failure_of(sqlite)
    assert sqlite.path.read_bytes() == damaged


@pytest.mark.parametrize("case, said", [("file", "is read-only"), ("folder", "Permission denied"),
                                        ("empty folder", "Permission denied")])
def test_what_is_read_only_is_named(tmp_path, case, said):
    database = Sqlite(tmp_path / "seq.witness")
    if case != "empty folder":
        with witness(database) as store:
            put(store, "a")
    (database.path if case == "file" else tmp_path).chmod(0o500)
    try:
        assert said in failure_of(database, wrapper=WITHOUT_ROOTS_RIGHTS)
    finally:
        tmp_path.chmod(0o700)


@pytest.mark.parametrize("old_store", ["notices", "is idle", "is killed"])
@pytest.mark.parametrize("gone", ["deleted", "deleted with its lock", "moved"])
def test_a_file_that_is_gone_is_made_afresh_beside_what_it_left(sqlite, tmp_path, gone, old_store):
    with witness(sqlite) as old:
        put(old, "old")
        if gone == "moved":
            sqlite.path.rename(tmp_path / "away")
        else:
            sqlite.path.unlink()
        if gone == "deleted with its lock":
            Path(f"{sqlite.path}-lock").unlink()
        if old_store == "notices":
            assert old.attempt("flush").outcome == "lost"
            old.close()
        elif old_store == "is killed":
            old.kill()

        with witness(sqlite) as new:
            assert new.traits.created and new.traits.fingerprint != old.traits.fingerprint
            put(new, "new")
            if old_store == "is idle":
                assert old.attempt("begin").outcome == "lost"
                old.close()
            put(new, "newer")
            new.kill()
    with witness(sqlite) as store:
        assert names(store) == ["new", "newer"]
    assert sqlite.sql("PRAGMA integrity_check") == [("ok",)]
