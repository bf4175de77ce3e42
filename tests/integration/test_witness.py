"""The witness's file: where it is, and that no number leaves while it cannot be kept."""

import contextlib
import fcntl
import os
import pwd
import resource
import sqlite3

import pytest

from backups import assert_refused, back_up, command, is_ready, resumed, witness_of
from faults import LONG, SHORT, backend_state, in_time, insist, outcome, together
from harness import binary, build_dir, cli, wait_until, write_config
from scraping import Metrics

pytestmark = pytest.mark.disk

WITHOUT_ROOTS_RIGHTS = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


def assert_stopped(server, file):
    for request in ("NEXT SO", "ADVANCE SO 9000", "CREATE NEW"):
        assert_refused(server.ask(request), "unavailable", file)
    wait_until(lambda: not is_ready(server), "/readyz to notice")
    assert Metrics(server).values("witness_up") == [0]


def assert_resumes_and_survives_a_restore(server, restore, number):
    assert resumed(server, "SO") == f"SO{number:04}"
    assert is_ready(server) and Metrics(server).values("witness_up") == [1]
    server.kill()
    restore()
    command(server, "recover")
    assert command(server, "next", "SO") == f"SO{number + 1:04}\n"


@pytest.mark.parametrize("name, setting, expected", [
    ("shop.yaml", {}, "shop.witness"), ("a.b.yml", {}, "a.b.witness"),
    ("plain", {}, "plain.witness"), ("shop.yaml", {"witness": "marks"}, "marks"),
    ("shop.yaml", {"witness": "off"}, None)])
def test_where_the_file_is(sqlite, tmp_path, name, setting, expected):
    folder = tmp_path / "conf.d"
    folder.mkdir()
    path = write_config(folder / name, {"backends": [sqlite.backend()], **setting})
    assert cli("next", "A", "-c", path, cwd=tmp_path).stdout == "A0001\n"
    assert {each.name.split("-")[0] for each in folder.iterdir()} == {name, expected} - {None}


@pytest.mark.parametrize("mode", [0o555, None], ids=["read-only", "missing"])
def test_a_folder_that_cannot_be_written_stops_the_backend(serve, sqlite, tmp_path, mode):
    file = tmp_path / "state" / "marks"
    if mode:
        file.parent.mkdir(mode)
    server = serve(sqlite, witness=file, wrapper=WITHOUT_ROOTS_RIGHTS)
    assert_stopped(server, file)
    program, *words = *WITHOUT_ROOTS_RIGHTS, binary(), "check", "-c", server.config_path
    done = cli(*words, program=program)
    assert done.returncode == 2 and f"cannot write the witness {file}" in done.stderr

    file.parent.mkdir(exist_ok=True)
    file.parent.chmod(0o755)
    assert resumed(server, "SO") == "SO0001"
    assert cli(*words, program=program).returncode == 0


@pytest.mark.parametrize("damage", [lambda data: bytes(100) + data[100:], lambda data: data[:5000],
                                    lambda _: b"Not a witness.\nKeep this.\n"],
                         ids=["its header", "cut short", "another file"])
def test_a_damaged_file_stops_the_backend_until_it_is_moved_away(serve, sqlite, tmp_path, damage):
    server = serve(sqlite)
    server.line().ok("NEXT SO size=100")
    server.stop()
    file = witness_of(server)
    damaged = damage(file.read_bytes())
    file.write_bytes(damaged)
    server.start()
    assert_stopped(server, file)
    assert "move it away" in server.ask("NEXT SO")
    assert str(file) in command(server, "recover", status=1)
    assert file.read_bytes() == damaged

    file.rename(tmp_path / "damaged")
    assert resumed(server, "SO") == "SO0101"


def test_a_file_that_is_deleted_under_the_server_is_made_again(serve, sqlite):
    server = serve(sqlite)
    server.line().ok("NEXT SO size=100")
    for file in server.folder.glob("*.witness*"):
        file.unlink()
    assert insist(server, "OTHER") == "OTHER0001"
    server.kill()
    sqlite.sql("UPDATE mdm_sequence SET sequence = 7 WHERE prefix = 'SO'")
    server.start()
    assert_refused(server.ask("NEXT SO"), "would_repeat", "recover --margin")  # for the old file
    assert sqlite.counter("SO") == 100


def test_a_full_disk_lets_no_number_leave(serve, new_database):
    """The database is PostgreSQL, so the limit on the size of files strikes only the witness."""
    database = new_database("pgsql")
    server = serve(database, wrapper=["env", "--ignore-signal=XFSZ"])
    server.line().ok("NEXT SO size=100")
    restore = back_up(database, server)
    _, most = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (4096, most))
    assert_stopped(server, witness_of(server))
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (most, most))
    assert_resumes_and_survives_a_restore(server, restore, 101)


def test_a_mark_is_flushed_unasked_and_a_failed_flush_stops_the_backend(serve, new_database,
                                                                        tmp_path):
    database, flushes, failure = new_database("pgsql"), tmp_path / "flushes", tmp_path / "failure"
    server = serve(database, env={
        "LD_PRELOAD": f"{build_dir()}/tests/driver/driver-flushes.so",
        "ASAN_OPTIONS": f"{os.getenv('ASAN_OPTIONS', '')}:verify_asan_link_order=0",
        "FLUSH_COUNT": str(flushes), "FLUSH_FAILURE": str(failure)})
    restore = back_up(database, server)
    server.line().ok("NEXT SO")
    failure.touch()
    before = flushes.stat().st_size
    spent = 1 if outcome(server.ask("NEXT SO key=k")) == "unavailable" else 2
    wait_until(lambda: flushes.stat().st_size > before, "a flush")
    wait_until(lambda: not is_ready(server), "/readyz to notice")
    assert_stopped(server, witness_of(server))
    failure.unlink()
    assert_resumes_and_survives_a_restore(server, restore, spent + 1)


@contextlib.contextmanager
def lock_file_held(file):
    with open(f"{file}-lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextlib.contextmanager
def transaction_held(file):
    with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


@pytest.mark.parametrize("held", [lock_file_held, transaction_held])
def test_a_lock_is_answered_by_the_timeout_of_each_backend(serve, sqlite, new_database, held):
    server = serve(sqlite.backend(timeout=SHORT),
                   new_database("sqlite").backend("patient", timeout=LONG),
                   rules=[{"match": "P*", "backend": "patient"}])
    assert [insist(server, "SO"), insist(server, "P")] == ["SO0001", "P0001"]
    restore = back_up(sqlite, server)
    with server.line() as patient:
        with held(witness_of(server)):
            patient.send("NEXT P\n")
            with in_time():
                assert_refused(server.ask("NEXT SO"), "unavailable", witness_of(server))
            wait_until(lambda: not backend_state(server)["up"], "the backend to be down")
            assert sqlite.counter("SO") == 1
        assert patient.reply() == "OK P0002"
    assert_resumes_and_survives_a_restore(server, restore, 2)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_a_command_that_root_runs_leaves_the_file_to_its_folders_owner(sqlite, tmp_path):
    owner, file = pwd.getpwnam("nobody").pw_uid, tmp_path / "state" / "marks"
    file.parent.mkdir()
    os.chown(file.parent, owner, -1)
    path = write_config(tmp_path / "c.yaml", {"backends": [sqlite.backend()], "witness": file})
    assert cli("next", "A", "-c", path).stdout == "A0001\n"
    assert {each.stat().st_uid for each in file.parent.iterdir()} == {owner}


def test_the_file_does_not_grow_with_the_draws(serve, sqlite):
    server, sizes = serve(sqlite), []
    for rounds in (2, 30):
        for _ in range(rounds):
            together(server, *(f"NEXT {'订' * 55}{number}-" for number in range(100)))
        server.stop()
        sizes.append(witness_of(server).stat().st_size)
        server.start()
    assert sizes[1] < 2 * sizes[0]
