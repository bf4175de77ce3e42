"""A database that is missing, and `micro-seq init`, which creates one only for a first start."""

from backups import assert_refused, back_up, command, is_ready, is_wiped, wipe
from faults import SHORT, insist
from harness import wait_until


def test_a_missing_database_is_not_made_again(serve, database):
    server = serve(database.backend(timeout=SHORT))
    assert insist(server, "ORD") == "ORD0001"
    restore = back_up(database, server)
    assert insist(server, "ORD") == "ORD0002"
    wipe(database)
    assert_refused(server.ask("NEXT ORD"), "unavailable")
    wait_until(lambda: not is_ready(server), "/readyz to notice")

    server.restart()
    what = database.path if database.driver == "sqlite" else "tables"
    assert_refused(server.ask("NEXT ORD"), "unavailable", what, "put it back", "recover --forget")
    server.wait_log("error .*recover --forget")
    assert "the witness has seen" in command(server, "init", status=1)
    assert is_wiped(database)

    restore()
    assert insist(server, "ORD") == "ORD0003"
    assert is_ready(server)


def test_an_empty_volume_is_filled_with_a_warning(serve, sqlite):
    server = serve(sqlite)
    assert server.ask("NEXT ORD") == "OK ORD0001"
    warning, = [line for line in server.log.splitlines() if " warn " in line]
    assert "created" in warning
    server.restart()
    assert server.ask("NEXT ORD") == "OK ORD0002"
    assert " warn " not in server.log


def test_under_create_false_only_init_fills_an_empty_volume(serve, database):
    server = serve(database.backend(create=False, timeout=SHORT))
    line = server.ask("NEXT ORD")
    assert_refused(line, "unavailable", "mount or restore", "micro-seq init")
    assert line.index("mount") < line.index("init")
    assert not is_ready(server)
    command(server, "next", "ORD", status=1)
    assert is_wiped(database)

    assert "created" in command(server, "init")
    assert insist(server, "ORD") == "ORD0001"
    assert "already" in command(server, "init")
    assert insist(server, "ORD") == "ORD0002"


def test_a_volume_that_comes_back_needs_no_command(serve, tmp_path):
    volume = tmp_path / "volume"
    volume.mkdir()
    server = serve({"name": "main", "driver": "sqlite", "path": volume / "seq.db", "create": False},
                   witness=volume / "seq.witness")
    command(server, "init")
    assert insist(server, "ORD") == "ORD0001"
    server.stop()
    away = volume.rename(tmp_path / "away")
    volume.mkdir()
    server.start()
    assert_refused(server.ask("NEXT ORD"), "unavailable", "mount or restore")
    assert list(volume.iterdir()) == []
    away.rename(volume)
    assert insist(server, "ORD") == "ORD0002"
