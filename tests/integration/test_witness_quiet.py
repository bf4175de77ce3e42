"""False alarms: what is no restore must stop nothing, and skip no number."""

import subprocess
from pathlib import Path

import pytest

from backups import command, witness_of
from faults import LONG, Traffic, assert_unbroken, codes, insist, together
from harness import binary, cli, write_config

MAINTENANCE = {
    "sqlite": ["VACUUM", "REINDEX", "ANALYZE", "PRAGMA wal_checkpoint(TRUNCATE)"],
    "pgsql": ["VACUUM FULL", "REINDEX TABLE mdm_sequence", "REINDEX TABLE micro_seq_meta",
              "CLUSTER mdm_sequence USING mdm_sequence_pkey", "ANALYZE"],
    "mysql": ["OPTIMIZE TABLE mdm_sequence, micro_seq_meta", "ALTER TABLE micro_seq_meta FORCE"],
}


def leave_a_silent_witness(serve, database):
    """Any hold would now stay, since this server never answers."""
    with serve(database) as server:
        server.line().ok("NEXT OTHER")


def test_maintenance(serve, database):
    leave_a_silent_witness(serve, database)
    server = serve(database)
    assert server.ask("NEXT SO") == "OK SO0001"
    server.stop()
    for statement in MAINTENANCE[database.driver]:
        database.sql(statement)
    server.start()
    assert server.ask("NEXT SO") == "OK SO0002"
    assert "went back" not in server.log


def test_crashes_of_servers_on_one_witness(serve, sqlite, tmp_path):
    leave_a_silent_witness(serve, sqlite)
    steady, victim = (serve(sqlite, witness=tmp_path / "marks") for _ in range(2))
    drawn = []
    with Traffic(2, lambda _: insist(steady, "SO")) as traffic:
        for crash in range(8):
            keys = [f"{crash}-{number}" for number in range(40)]
            with victim.line() as client:
                client.send("".join(f"NEXT SO key={key}\n" for key in keys))
                for _ in range(crash):
                    client.reply()
                victim.kill()
            victim.start()
            drawn += [insist(victim, "SO", key) for key in keys]
    assert_unbroken(drawn + traffic.results, "SO", sqlite)
    assert "went back" not in steady.log + victim.log_path.read_text()


@pytest.mark.parametrize("database", ["pgsql"], indirect=True)
def test_a_crash_of_the_database(serve, database):
    leave_a_silent_witness(serve, database)
    server = serve(database)
    with Traffic(4, lambda _: insist(server, "SO")) as traffic:
        traffic.flow()
        database.server.crash()
        database.server.start()
        traffic.flow()
    assert_unbroken(traffic.results, "SO", database)
    assert "went back" not in server.log


def test_commands_beside_a_server_with_two_backends(serve, sqlite, new_database):
    """Each backend opens the witness. Neither may drop the locks that keep its log in place."""
    server = serve(sqlite, new_database("pgsql").backend("far"),
                   rules=[{"match": "F*", "backend": "far"}])
    for number in (1, 3):
        assert together(server, "NEXT A", "NEXT F") == [f"OK A{number:04}", f"OK F{number:04}"]
        for prefix in "AF":
            assert command(server, "next", prefix) == f"{prefix}{number + 1:04}\n"
        assert Path(f"{witness_of(server)}-wal").exists()


def test_a_renamed_folder(tmp_path):
    folder = tmp_path / "old"
    folder.mkdir()
    write_config(folder / "c.yaml", {"backends": [{"name": "main", "driver": "sqlite",
                                                   "path": "seq.db"}]})
    for number, name in enumerate(["new", "newer", "old", "last"], 1):
        done = cli("next", "SO", "-c", folder / "c.yaml")
        assert done.stdout == f"SO{number:04}\n" and "went back" not in done.stderr, done.stderr
        folder = folder.rename(tmp_path / name)


def test_one_database_under_two_addresses(serve, new_database):
    database = new_database("pgsql")
    server = serve(database)
    for number, host in enumerate(["localhost", "127.0.0.1", "localhost"], 1):
        assert server.ask("NEXT SO") == f"OK SO{number:04}"
        assert "went back" not in server.log
        server.restart({"backends": [database.backend(host=host)]})


@pytest.mark.parametrize("database", ["sqlite", "pgsql"], indirect=True)
def test_many_commands_at_once_on_the_very_first_start(database, tmp_path):
    count = 100 if database.driver == "sqlite" else 20  # PostgreSQL limits its connections
    path = write_config(tmp_path / "c.yaml", {"backends": [database.backend(timeout=LONG)]})
    commands = [subprocess.Popen([binary(), "next", "SO", "-c", path], stdout=subprocess.PIPE,
                                 stderr=subprocess.PIPE, text=True) for _ in range(count)]
    printed, logs = zip(*(each.communicate() for each in commands))
    assert sorted("".join(printed).split()) == codes("SO", 1, count), set(logs)
    assert "went back" not in "".join(logs)
