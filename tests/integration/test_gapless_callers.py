"""Gapless draws from SeqApi and the shell, through PgBouncer, and beside the Java module."""

import contextlib
from pathlib import Path

import pytest

from faults import LONG, networked
from harness import cli, write_config
from harness.compiler import link_seqapi
from test_original_table import TABLE, original_draw
from test_pgbouncer import Pooler
from tickets import (RULES, connect_fixture, draw, ready, start_fixture,  # noqa: F401
                     stored_tickets, wait_states)


@networked
def test_seqapi_and_the_shell_settle_each_others_draws(start, database, connect, tmp_path):
    server, application = start(), connect(database)
    server.stop()
    program = link_seqapi(Path(__file__).with_name("gapless_user.c"), tmp_path / "user")

    def library():
        return cli(server.config_path, "S", application.ticket(), program=program).stdout

    def shell():
        return cli("next", "S", f"ticket={application.ticket()}", "-c", server.config_path).stdout

    for number, (first, second) in enumerate([(library, shell), (shell, library)], 1):
        assert first() == f"S{number:04}\n"
        application.rollback()
        assert second() == f"S{number:04}\n"
        application.commit()
    server.start()
    wait_states(server, "S", confirmed=2)


@networked
@pytest.mark.parametrize("level", ["READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"])
def test_any_isolation_level(start, database, connect, level):
    server, applications = start(), [connect(database) for _ in range(2)]
    for number, application in enumerate(applications, 1):
        application.sql(f"SET TRANSACTION ISOLATION LEVEL {level}")
        assert draw(server, application, "P") == f"P{number:04}"
    applications[0].rollback()
    assert draw(server, applications[1], "P") == "P0001"
    applications[1].commit()
    wait_states(server, "P", confirmed=2)


def test_an_application_behind_pgbouncer(serve, new_database, connect):
    database = new_database("pgsql")
    server = ready(serve(database, rules=RULES))
    with contextlib.closing(Pooler(database, 1)) as pooler:
        # They take turns on one session, which does not make their transactions one.
        undone, kept = connect(database, pooler.port), connect(database, pooler.port)
        assert draw(server, undone, "S") == "S0001"
        undone.rollback()
        assert [draw(server, kept, "S") for _ in range(2)] == ["S0001", "S0002"]
        kept.commit()
        wait_states(server, "S", confirmed=2)


def test_beside_the_java_module_on_its_own_table(serve, new_database, connect):
    database = new_database("mysql")
    database.sql(TABLE.format(deleted="varchar(24)"))
    assert original_draw(database, "S") == "S0001"
    server = ready(serve(database.backend(timeout=LONG), rules=RULES))
    application = connect(database)
    assert draw(server, application, "S") == "S0002"
    assert original_draw(database, "S") == "S0003"
    application.rollback()
    assert [draw(server, application, "S") for _ in range(2)] == ["S0002", "S0004"]
    application.commit()
    assert original_draw(database, "S") == "S0005"
    wait_states(server, "S", confirmed=2, skipped=2, unaccounted=1)
    assert stored_tickets(database) == 0


def test_sqlite_cannot_be_gapless(sqlite, tmp_path):
    config = write_config(tmp_path / "c.yaml", {"backends": [sqlite.backend()], "rules": RULES})
    done = cli("check", "-c", config)
    assert done.returncode != 0 and "gapless" in done.stderr and "PostgreSQL" in done.stderr
