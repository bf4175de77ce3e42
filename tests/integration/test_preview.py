"""Preview names the likely next code and leaves the database as it was."""

import contextlib

import pytest

from harness.callers import ALL_FRONTENDS, PLUGINS, caller, refused


def contents(database):
    return [database.sql(f"SELECT * FROM {table}")
            for table in ("mdm_sequence", "micro_seq_key", "micro_seq_ledger")]


@pytest.mark.parametrize("plugin", PLUGINS)
def test_preview_foretells_the_draw_and_writes_nothing(serve, database, plugin):
    call = caller(serve(database, frontends=ALL_FRONTENDS, rules=[{"match": "*", "ledger": True}],
                        series=[{"name": "s", "pattern": "{n:2}/{yy}"}]), plugin)
    call("create", prefix="订单", codeLength=2, sequence=99)
    for target, codes in [({"prefix": " NEW "}, ["NEW0001", "NEW0002"]),
                          ({"prefix": "订单"}, ["订单100", "订单101"]),
                          ({"series": "s", "date": "2026-01-01"}, ["01/26", "02/26"])]:
        for code in codes:
            before = contents(database)
            assert [call("preview", **target), call("preview", **target)] == [code, code]
            assert contents(database) == before
            assert call("next", **target) == code


def test_preview_is_refused_where_the_draw_would_be(serve, sqlite):
    call = caller(serve(sqlite, rules=[{"match": "F", "overflow": "refuse"},
                                       {"match": "LISTED*", "auto_create": False}]))
    call("advance", prefix="F", sequence=9999)
    call("next", prefix="WEB1")
    call("create", prefix="WEB", sequence=10000)
    for prefix, error in [("F", "exhausted"), ("LISTED", "not_found"), ("WEB", "overlap"),
                          (" ", "invalid")]:
        for operation in ("preview", "next"):
            with refused(error):
                call(operation, prefix=prefix)


def test_preview_sees_another_servers_draws(serve, database):
    one, two = serve(database), serve(database)
    assert one.ask("NEXT A") == "OK A0001"
    assert two.ask("NEXT A size=2") == "OK A0002 A0003"
    assert one.ask("PEEK A") == "OK A0004"


def test_a_pipelined_preview_sees_the_draws_before_it_and_takes_none(serve, sqlite):
    line = serve(sqlite).line()
    line.send("PEEK A\nNEXT A\n" * 50)
    assert [line.reply() for _ in range(100)] == [f"OK A{n // 2 + 1:04}" for n in range(100)]


def test_preview_needs_no_write_lock(serve, sqlite):
    server = serve(sqlite)
    assert server.ask("NEXT A") == "OK A0001"
    with contextlib.closing(sqlite.connect()) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert server.ask("PEEK A") == "OK A0002"


@pytest.mark.parametrize("role", ["read", "generate", "admin"])
def test_every_role_may_preview_within_its_match(serve, sqlite, role):
    secret = "secret-of-the-form"
    call = caller(serve(sqlite, tokens=[{"name": "form", "secret": secret, "role": role,
                                         "match": "A*"}]), token=secret)
    assert call("preview", prefix="A") == "A0001"
    with refused("forbidden"):
        call("preview", prefix="B")
