"""What happens to a SQLite database when its files are moved, removed or replaced while in use."""

import contextlib
import fcntl
import os
import shutil
import sqlite3
import time
from pathlib import Path

import pytest
from harness import Sqlite
from slots import Store, inspected, meta

pytestmark = pytest.mark.disk

ROWS = 500


def beside(database, suffix):
    return Path(f"{database.path}{suffix}")


def add(store, *prefixes):
    with store.writing():
        store.rows_insert(prefixes=prefixes)


def assert_whole(database, rows):
    with inspected(database, may_create=False) as store:
        assert store.rows_list(limit=1, count=True).total == rows
    assert database.sql("PRAGMA integrity_check") == [("ok",)]


def assert_lost(store, slot="begin"):
    reply = store.attempt(slot, prefixes=["P1"])
    assert reply.outcome == "lost" and "removed or replaced" in reply.error, reply


@pytest.fixture
def store(sqlite):
    """A store whose commits are all still in the log."""
    with inspected(sqlite) as store:
        for start in range(0, ROWS, 50):
            add(store, *(f"P{number}" for number in range(start, start + 50)))
        yield store


@pytest.mark.parametrize("slot", ["begin", "rows_find"])
def test_a_file_that_is_moved_away_takes_its_commits_along(store, sqlite, tmp_path, slot):
    sqlite.path.rename(tmp_path / "away")
    assert_lost(store, slot)
    store.close()
    with Store(sqlite, may_create=False) as again:
        assert again.connected.outcome == "missing"
    assert not sqlite.path.exists()
    assert_whole(Sqlite(shutil.copy(tmp_path / "away", tmp_path / "archive.db")), ROWS)
    (tmp_path / "away").rename(sqlite.path)
    assert_whole(sqlite, ROWS)


def test_a_file_that_comes_back_from_another_disk_finds_its_log(store, sqlite, tmp_path):
    shutil.copy2(sqlite.path, tmp_path / "away")
    sqlite.path.unlink()
    assert_lost(store)
    store.close()
    sqlite.path.touch()
    with Store(sqlite, may_create=False) as again:
        assert again.connected.outcome == "missing"
    sqlite.path.unlink()
    shutil.copy2(tmp_path / "away", sqlite.path)
    assert_whole(sqlite, ROWS)


@pytest.mark.parametrize("suffixes", [["-wal"], ["-shm"], ["-wal", "-shm"],
                                      ["-wal", "-shm", "-lock"]], ids="".join)
def test_the_commits_of_a_removed_log_are_saved(store, sqlite, suffixes):
    with inspected(sqlite) as idle:
        for suffix in suffixes:
            beside(sqlite, suffix).unlink()
        assert_lost(store, "rows_find")
        store.kill()
        with inspected(sqlite, may_create=False) as again:
            add(again, "NEW")
            assert_lost(idle)
            idle.close()
            add(again, "NEWER")
    assert_whole(sqlite, ROWS + 2)


def test_nobody_starts_a_new_log_before_the_removed_one_is_saved(store, sqlite):
    with inspected(sqlite, timeout_ms=200) as other:
        store.begin(snapshot=True)
        store.rows_find(prefixes=["P1"])
        beside(sqlite, "-wal").unlink()
        assert other.attempt("begin").outcome == "locked", "the snapshot still needs the log"
        with Store(sqlite) as newcomer:
            reply = newcomer.attempt("inspect")
            assert reply.outcome == "locked" and "-wal" in reply.error
        store.rollback()
        assert_lost(other)
        assert_whole(sqlite, ROWS)


@pytest.mark.parametrize("old_store", ["notices", "is idle", "is killed"])
def test_a_copy_that_is_renamed_over_the_file_stays_whole(store, sqlite, tmp_path, old_store):
    sqlite.sql("VACUUM INTO %s", [str(tmp_path / "copy")])
    (tmp_path / "copy").rename(sqlite.path)
    if old_store == "notices":
        assert_lost(store)
        store.close()
    elif old_store == "is killed":
        store.kill()
    with Store(sqlite, may_create=False) as again:
        assert "-wal.stale" in again.inspect().warning
        add(again, "NEW")
        store.close()
        add(again, "NEWER")
    assert_whole(sqlite, ROWS + 2)
    assert beside(sqlite, "-wal.stale").stat().st_size > 0


def test_a_folder_that_is_copied_after_a_crash_keeps_its_log(store, sqlite, tmp_path_factory):
    store.kill()
    folder = tmp_path_factory.mktemp("copy")
    for path in sqlite.path.parent.iterdir():
        shutil.copy(path, folder)
    assert_whole(Sqlite(folder / sqlite.path.name), ROWS)
    assert_whole(sqlite, ROWS)


def is_locked(database):
    with open(beside(database, "-lock")) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


@pytest.mark.parametrize("end", ["commit", "rollback"])
def test_a_write_transaction_holds_the_lock_file(store, sqlite, end):
    """So no commit is made while another connection checkpoints, which SQLite can lose."""
    for _ in range(2):
        store.begin()
        assert is_locked(sqlite)
        with inspected(sqlite) as reader:
            assert reader.rows_list(limit=1, count=True).total == ROWS
            reader.kill()
        getattr(store, end)()
        assert not is_locked(sqlite)
        beside(sqlite, "-lock").unlink()
        with store.writing():
            pass


def test_nothing_writes_or_checkpoints_while_another_has_the_lock(sqlite):
    with inspected(sqlite, timeout_ms=200) as store, open(beside(sqlite, "-lock")) as lock:
        add(store, "A")
        before = sqlite.path.read_bytes()
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert store.attempt("begin").outcome == "locked"
        assert store.attempt("rows_insert", prefixes=["B"]).outcome == "locked"
        assert len(store.rows_find(prefixes=["A", "B"]).rows) == 1
        store.close()
        assert sqlite.path.read_bytes() == before
    assert_whole(sqlite, 1)


def test_a_writer_that_is_kept_waiting_gives_the_lock_back(sqlite):
    with inspected(sqlite, timeout_ms=200) as store:
        other = sqlite3.connect(sqlite.path, isolation_level=None)
        other.execute("BEGIN IMMEDIATE")
        assert store.attempt("begin").outcome == "locked"
        assert not is_locked(sqlite)
        other.close()


def test_the_lock_file_lies_beside_the_real_file_with_its_mode_and_goes_with_the_log(sqlite):
    sqlite.sql("CREATE TABLE unrelated (id)")
    sqlite.path.chmod(0o660)
    link = Sqlite(sqlite.path.with_name("link.db"))
    link.path.symlink_to(sqlite.path)
    with inspected(link):
        assert beside(sqlite, "-lock").stat().st_mode & 0o777 == 0o660
    assert sorted(os.listdir(sqlite.path.parent)) == ["link.db", sqlite.path.name]


@pytest.mark.parametrize("through_link", [False, True])
def test_new_files_are_closed_to_other_users(sqlite, through_link):
    link = Sqlite(sqlite.path.with_name("link.db"))
    link.path.symlink_to(sqlite.path)
    before = os.umask(0)
    try:
        with inspected(link if through_link else sqlite):
            assert [beside(sqlite, suffix).stat().st_mode & 0o777
                    for suffix in ("", "-wal", "-shm", "-lock")] == [0o640] * 4
    finally:
        os.umask(before)


def test_a_log_that_grew_under_a_reader_shrinks_again(store, sqlite):
    store.begin(snapshot=True)
    store.rows_find(prefixes=["P1"])
    with inspected(sqlite) as writer:
        for version in range(10):
            with writer.writing():
                writer.metas_put(metas=[meta("k", "n", str(version) * 10_000_000, version)])
        assert beside(sqlite, "-wal").stat().st_size > 100_000_000
        store.rollback()
        for prefix in "AB":
            add(writer, prefix)
        assert beside(sqlite, "-wal").stat().st_size < 85_000_000


@pytest.mark.parametrize("defers_flush", [False, True])
@pytest.mark.parametrize("size", [10, 200_000, 9_000_000], ids=["page", "pages", "spilled"])
def test_a_commit_is_whole_in_the_log_when_it_returns(sqlite, size, defers_flush):
    """The largest overflows SQLite's cache, so that its commit rewrites frames."""
    with inspected(sqlite, defers_flush=defers_flush) as store:
        with store.writing():
            store.metas_put(metas=[meta("k", name, "x" * size) for name in "ab"])
            store.metas_put(metas=[meta("k", "a", "y" * size, 1)])
        store.kill()
    beside(sqlite, "-shm").unlink()
    assert sqlite.sql("SELECT SUBSTR(value, -1), LENGTH(value) FROM micro_seq_meta ORDER BY name") \
        == [("y", size), ("x", size)]
    assert_whole(sqlite, 0)


def test_a_store_that_goes_by_its_folder_notices_every_change(tmp_path):
    """It does so once a flush has found the folder unchanged for a second."""
    changes = {"moved": lambda path: path.rename(path.with_name("away")),
               "no log": lambda path: Path(f"{path}-wal").unlink(),
               "no index": lambda path: Path(f"{path}-shm").unlink(),
               "folder": lambda path: path.parent.rename(tmp_path / "elsewhere"),
               "no lock": lambda path: Path(f"{path}-lock").unlink()}
    with contextlib.ExitStack() as stack:
        stores = {}
        for name in changes:
            (tmp_path / name).mkdir()
            stores[name] = stack.enter_context(
                inspected(Sqlite(tmp_path / name / "w"), defers_flush=True))
        time.sleep(1.2)
        for name, store in stores.items():
            store.flush()
            add(store, "A")
            changes[name](tmp_path / name / "w")
            if name == "no lock":
                add(store, "B")
                assert (tmp_path / name / "w-lock").exists()
            else:
                assert store.attempt("begin").outcome in ("lost", "refused"), name
