"""All that releases 1.0 and 1.1 stored is carried over. install/write_history.py made the data."""

import contextlib
import json
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest
from install.write_fixtures import load_dump
from install.write_history import AUDITED, CONFIG, DAY, HISTORY, RECEIPT, keyed

from faults import LONG, Transfer, backend_state, in_time, insist, networked
from harness import cli
from harness.callers import caller, refused
from harness.process import PATIENCE
from slots import account

MONTHLY = {"name": "monthly", "pattern": "RE{yy}{MM}-{n:3}"}
SETTINGS = {**CONFIG, "series": [*CONFIG["series"], MONTHLY]}
ROWS = "SELECT * FROM mdm_sequence ORDER BY id"
HASHES = "SELECT id, hash FROM micro_seq_ledger WHERE hash IS NOT NULL"
WAITS = r"migration to schema 3 waits for .*micro_seq_"

each_release = pytest.mark.parametrize("release", ["1.0.0", "1.1.0"])


def load(database, release, suffix=""):
    load_dump(database, HISTORY / release / f"{database.driver}{suffix}.sql")


def old_witness(database, folder):
    """Writes 1.1's file as it would be had the database always been at this address."""
    host = database.server
    place = f"127.0.0.1:{host.port}/{database.name}" if host else database.path
    text = (HISTORY / "1.1.0" / f"{database.driver}.witness").read_text("utf-8")
    path = folder / "shop.witness"
    path.write_text(re.sub(r'("address":"\w+:)[^"]*', rf"\g<1>{place}", text), "utf-8")
    return path


def check_rows(server):
    """The overlap guard knows rows that were made before it knew their patterns."""
    call = caller(server)
    with refused("overlap", "RE27{MM}-{n}"):
        call("next", series="monthly", date=DAY)
    call("advance", series="till", date=DAY, vars={"till": "1"}, sequence=1000)
    with refused("overlap", "RCPT-11001/27"):
        call("next", series="till", date=DAY, vars={"till": "1"})
    with refused("overlap", "Cafe\u0301"):
        call("next", prefix="Caf\u00e9")
    assert call("next", series="till", date=DAY, vars={"till": "11"}) == "RCPT-11002/27"


def check_keys(server):
    call = caller(server)
    assert call("next", series="invoice", key="order-17") == "DOC-001"
    assert call("next", series="credit", key="order-17") == "DOC-002"

    # Release 1.0 stored these headers with their quotes.
    assert keyed(server, '"k1"', prefix="Q") == "Q0001"
    assert keyed(server, r'"a\"b"', prefix="Q") == "Q0002"
    assert keyed(server, '"k1"', series="yearly", date=DAY) == "RE2703-002"
    assert keyed(server, '"k1"', prefix="LQ") == "LQ0001"
    assert [call("next", prefix="Q", key=key) for key in ('"k1"', '"both"', "both")] == [
        "Q0001", "Q0003", "Q0004"]
    assert call("next", prefix="Q", key="k1") == "Q0001"
    assert call("next", prefix="Q") == "Q0005"


def check_ledger(server, release):
    """Release 1.0 voided one number of the draw 1 to 3, and the whole draw 4."""
    open_counts = {"1.0.0": {1: 2}, "1.1.0": {1: 1, 11: 2, 13: 1}}[release]
    draws = server.call("ledger/page", prefix="L", open="true").data["records"]
    assert {draw["first"]: draw["open"] for draw in draws} == open_counts
    assert server.call("next", prefix="L", key="withdrawn").error == "withdrawn"
    assert server.call("ledger/confirm", prefix="L", code="L0002").error == "withdrawn"
    assert server.call("ledger/confirm", prefix="L", key="withdrawn").error == "withdrawn"

    server.call("ledger/confirm", prefix="L", code="L0003").data
    audit = server.call("ledger/audit", prefix="L").data
    assert [audit[name] for name in ("open", "voided", "skipped", "complete", "intact")] == [
        sum(open_counts.values()) - 1, 2, 6, True, True]


def check_what_1_1_added(server, written_on):
    heads = json.loads((HISTORY / "1.1.0" / f"{written_on}-heads.json").read_text())
    assert server.call("generate", **RECEIPT, size=2, key="receipt-1").data == ["001/27", "002/27"]
    assert server.call("generate", **RECEIPT, size=2).data == ["004/27", "005/27"]
    assert server.call("next", **RECEIPT).error == "exhausted"
    assert server.call("tenant/page").data["records"] == [{"name": "acme"}]
    assert server.call("info", prefix="Q").data["max"] == 100
    assert server.call("ledger/confirm", prefix="L", code="L0001", ref="other").error == "duplicate"
    check_former_width(server)
    for name, row in AUDITED.items():
        assert server.call("ledger/audit", **row, head=heads[name]).data["intact"] is True
        assert server.call("ledger/audit", **row, head="0" * 64).data["intact"] is False


def check_former_width(server):
    server.call("create", prefix="W", sequence=10_000).data
    assert server.call("next", prefix="W").error == "overlap"
    assert server.call("next", prefix="W1").data == "W1000003"


def check_everything(server, release, written_on):
    check_rows(server)
    check_ledger(server, release)
    if release == "1.1.0":
        check_what_1_1_added(server, written_on)
    check_keys(server)


@each_release
def test_a_database_migrates(serve, database, tmp_path, release):
    load(database, release)
    rows, hashes = database.sql(ROWS), set()
    if release == "1.1.0":
        hashes = set(database.sql(HASHES))
        old_witness(database, tmp_path)

    server = serve(database, **SETTINGS, witness=tmp_path / "shop.witness")
    assert server.call("info", prefix="Q").data["sequence"] == 4
    assert database.sql(ROWS) == rows and hashes <= set(database.sql(HASHES))
    check_everything(server, release, database.driver)
    assert backend_state(server)["schemaVersion"] == 3
    assert database.sql("SELECT version, oldest_reader FROM micro_seq_schema") == [(3, 3)]
    assert "went back" not in server.log


@each_release
def test_an_export_imports(serve, database, tmp_path, release):
    settings = {**SETTINGS, "witness": tmp_path / "shop.witness"}
    transfer = Transfer(tmp_path, database.backend(), **settings)
    for _ in range(2):
        transfer.load((HISTORY / release / "export.jsonl").read_text("utf-8"))
    check_everything(serve(database, **settings), release, "sqlite")


@networked
@each_release
def test_an_account_that_may_not_migrate_waits_for_the_script(serve, database, release):
    load(database, release)
    server = serve(database.backend(**account(database)), **SETTINGS)
    for operation in ("next", "info"):
        reply = server.call(operation, prefix="Q")
        assert reply.error == "unavailable" and f"micro-seq schema {database.driver}" in reply.msg
    assert server.http().get("/readyz").status == 503

    database.script(cli("schema", database.driver).stdout)
    if database.driver == "pgsql":
        database.sql("GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO "
                     + server.config["backends"][0]["user"])
    assert insist(server, "NEW") == "NEW0001"
    check_everything(server, release, database.driver)


@contextlib.contextmanager
def long_reader(database):
    """Has the ledger open, as a backup does."""
    with contextlib.closing(database.connect()) as reader:
        cursor = reader.cursor()
        cursor.execute("BEGIN")
        cursor.execute("SELECT * FROM micro_seq_ledger")
        cursor.fetchall()
        yield


@networked
def test_a_migration_behind_a_long_reader_says_so_and_blocks_nobody(serve, database):
    load(database, "1.0.0")
    with ThreadPoolExecutor(1) as other, long_reader(database):
        server = serve(database.backend(timeout=LONG), **SETTINGS)
        server.wait_log(WAITS)
        for statement in ("SELECT count(*) FROM micro_seq_ledger",
                          "UPDATE mdm_sequence SET remark = 'seen'") * 2:
            with in_time():
                other.submit(database.sql, statement).result(PATIENCE)
        assert server.http().get("/healthz").status == 200
        assert server.http().get("/readyz").status == 503
    assert insist(server, "Q") == "Q0005"


@networked
def test_sigterm_ends_a_waiting_migration(serve, database):
    load(database, "1.0.0")
    with long_reader(database):
        server = serve(database.backend(timeout=LONG), **SETTINGS)
        server.wait_log(WAITS)
        with in_time():
            server.stop()
    server.start()
    check_everything(server, "1.0.0", database.driver)


def test_the_witness_is_converted_in_place_once(serve, sqlite, tmp_path):
    load(sqlite, "1.1.0")
    witness = old_witness(sqlite, tmp_path)
    text = witness.read_bytes()
    server = serve(sqlite, **SETTINGS, witness=witness)
    assert server.ask("NEXT L") == "OK L0014"
    server.restart()
    assert server.ask("NEXT L") == "OK L0015"
    server.stop()

    assert (tmp_path / "shop.witness.1.1").read_bytes() == text
    old_id = text.split()[3].decode()
    with contextlib.closing(sqlite3.connect(witness)) as converted:
        assert old_id in "".join(converted.iterdump())


@pytest.mark.parametrize("restored", ["before the upgrade", "after it"])
def test_a_restored_database_goes_on_above_the_old_marks(serve, database, tmp_path, restored):
    """The backup lists the witness by its id, so under a new id the hold would not end."""
    settings = {**SETTINGS, "witness": old_witness(database, tmp_path)}
    if restored == "after it":
        load(database, "1.1.0")
        with serve(database, **settings) as server:
            assert server.ask("NEXT NEW") == "OK NEW0001"
        database.drop()
        if database.server:
            database.server.create_database(database.name)
    load(database, "1.1.0", "-backup")

    server = serve(database, **settings)
    assert server.ask("NEXT L") == "OK L0014"
    assert server.call("next", **RECEIPT).data == "004/27"
    assert server.call("next", series="yearly", date=DAY).data == "RE2703-004"
    check_former_width(server)
    assert server.ask("NEXT NEW") == ("OK NEW0002" if restored == "after it" else "OK NEW0001")
