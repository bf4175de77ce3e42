"""A server of release 1.0 shares a database with this one, until that would be unsafe."""

import pytest

from backups import back_up, command
from harness import in_parallel
from harness.release_1_0 import release_1_0

CONFIG = {"rules": [{"match": "L", "ledger": True}, {"match": "LOG", "cache": 7}],
          "series": [{"name": "r", "pattern": "R{yyyy}{MM}-{n:4}", "restart": "yearly"}]}

HARMLESS = ("NEXT L size=3 key=k", "VOID L L0002", "ADVANCE L 10", "NEXT LOG", "CREATE A",
            "NEXT series=r date=2026-01-01 key=k", "UPDATE id=1 codeLength=4 remark=note",
            "DELETE id=2 force=true", "AUDIT L", "LEDGER L open=true", "LIST tenant=t",
            "DEFINE plain pattern=P{yy}-{n:2} start=5", "NEXT series=plain", "UNDEFINE plain",
            "DEFINE trial pattern={n:2}{check:luhn} dryRun=true")

MISHANDLED = {
    "tenant": "NEXT A tenant=t",
    "check digit": "NEXT series=check",
    "week": "NEXT series=week",
    "quarter": "NEXT series=quarter",
    "limit": "LIMIT L max=100",
    "confirm": "CONFIRM L L0001",
    "range void": "VOID L L0001 lastCode=L0003",
    "rewind": "REWIND L 5 reason=typo",
}
NEW_FIELDS = [{"name": "check", "pattern": "C{n:2}{check:luhn}"},
              {"name": "week", "pattern": "W{yy}{ww}-{n:2}", "restart": "yearly"},
              {"name": "quarter", "pattern": "Q{yy}{Q}-{n:2}", "restart": "yearly"}]


def oldest_reader(database):
    return database.sql("SELECT oldest_reader FROM micro_seq_schema")[0][0]


@pytest.fixture
def serve_old(serve):
    return lambda backend: serve(backend, **CONFIG, program=release_1_0().program)


@pytest.mark.parametrize("first", ["1.0", "this release"])
def test_both_draw_side_by_side(serve, serve_old, database, first):
    backend = database.backend(timeout="60s")
    starts = [lambda: serve_old(backend), lambda: serve(backend, **CONFIG)]
    servers = []
    for start in starts if first == "1.0" else reversed(starts):
        servers.append(start())
        assert servers[-1].ask("NEXT L key=shared") == "OK L0001"
        assert servers[-1].ask("NEXT series=r date=2026-01-01 key=shared") == "OK R202601-0001"

    def draw(index):
        with servers[index % 2].line() as client:
            return [client.ok(f"NEXT {words}")[0] for number in range(15) for words in (
                "A", "LOG", f"L key={index}-{number}", "series=r date=2026-01-01")]

    codes = [code for drawn in in_parallel(4, draw) for code in drawn]
    assert len(set(codes)) == len(codes) == 240
    assert [database.counter(prefix) for prefix in ("A", "L", "R2026{MM}-{n}")] == [60, 61, 61]
    for server in servers:
        assert server.call("ledger/page", prefix="L").data["total"] == 61
        assert server.call("ledger/page", prefix="L", key="0-7").data["total"] == 1
    for server in servers:
        assert server.ask("VOID L L0001").startswith("OK ")

    new = servers[first == "1.0"]
    audit = new.call("ledger/audit", prefix="L").data
    assert [audit[name] for name in ("open", "voided", "complete", "intact")] == [60, 1, True, True]
    assert new.call("ledger/page", prefix="L", open="true").data["total"] == 60
    assert "went back" not in servers[0].log + servers[1].log
    assert oldest_reader(database) == 1


def test_a_row_that_1_0_makes_meanwhile_is_guarded_after_the_upgrade(serve, serve_old, sqlite):
    new = serve(sqlite, **CONFIG)
    assert new.ask("NEXT A") == "OK A0001"
    with serve_old(sqlite) as old:
        assert old.ask("NEXT series=r date=2026-01-01") == "OK R202601-0001"
    new.restart()
    assert new.ask("NEXT R202601-").startswith("ERR overlap ")


def restore_a_backup_from_before_the_upgrade(serve, serve_old, database):
    with serve_old(database) as old:
        assert old.ask("NEXT INV") == "OK INV0001"
        restore = back_up(database, old)
        assert old.ask("NEXT INV") == "OK INV0002"
    new = serve(database, **CONFIG)
    assert new.ask("NEXT Z") == "OK Z0001"
    new.stop()
    restore()
    return new


def test_recover_demands_a_margin_for_a_backup_from_before_the_upgrade(serve, serve_old, database):
    new = restore_a_backup_from_before_the_upgrade(serve, serve_old, database)
    for _ in range(2):
        assert "before any witness" in command(new, "recover", status=1)
    command(new, "recover", "--margin", 10)
    new.start()
    assert [new.ask("NEXT INV"), new.ask("NEXT Z")] == ["OK INV0012", "OK Z0012"]


def test_a_server_warns_of_a_backup_from_before_the_upgrade(serve, serve_old, sqlite):
    new = restore_a_backup_from_before_the_upgrade(serve, serve_old, sqlite)
    new.start()
    assert new.ask("NEXT Z") == "OK Z0002"
    assert "before any witness" in new.log


def start_with_harmless_use(serve, database):
    server = serve(database, rules=CONFIG["rules"], series=CONFIG["series"] + NEW_FIELDS)
    with server.line() as client:
        for harmless in HARMLESS:
            client.ok(harmless)
    assert oldest_reader(database) == 1
    return server


def check_1_0_is_kept_out(old, database):
    assert oldest_reader(database) == 2
    reply = old.call("next", prefix="OLD")
    assert reply.error == "unavailable" and "upgrade" in reply.msg.lower()
    assert database.counter("OLD") == 1


def test_1_0_is_let_in_until_a_tenant_draws(serve, serve_old, database):
    server = start_with_harmless_use(serve, database)
    old = serve_old(database)
    assert old.ask("NEXT OLD") == "OK OLD0001"
    assert server.ask("NEXT A tenant=t") == "OK A0001"
    old.restart()
    check_1_0_is_kept_out(old, database)


@pytest.mark.parametrize("case", MISHANDLED)
def test_the_first_use_of_what_1_0_would_mishandle_keeps_it_out(serve, serve_old, sqlite, case):
    server = start_with_harmless_use(serve, sqlite)
    assert server.ask("NEXT OLD") == "OK OLD0001"
    assert server.ask(MISHANDLED[case]).startswith("OK")
    check_1_0_is_kept_out(serve_old(sqlite), sqlite)
