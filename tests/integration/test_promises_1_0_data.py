"""What release 1.0 stored or exported opens whole, whether or not its tables can be migrated."""

import re

import pytest
from install.write_fixtures import CONFIG, INVOICE, fill, load_fixture
from test_schema import account

from harness import DRIVERS, cli, write_config
from harness.release_1_0 import release_1_0

INVOICES = "INV-BER-2026{MM}-{n}"
NEED_SCHEMA_2 = ("NEXT A tenant=t", "DEFINE s pattern=S{n:2}", "LIMIT ORD max=100",
                 f"CONFIRM {INVOICES} INV-BER-202603-00001", f"AUDIT {INVOICES}")


def versions(database):
    return database.sql("SELECT version, oldest_reader FROM micro_seq_schema")[0]


def use_every_feature_of_1_0(server):
    """Goes on from what fill() leaves."""
    def call(operation, **params):
        return server.call(operation, **params).data

    assert call("page")["total"] == 4
    assert call("info", prefix="订单")["remark"] == "it's past 32 bits"
    assert call("next", prefix="订单") == "订单005000000001"
    assert call("generate", prefix="ORD", size=2, key="order-1") == ["ORD0001", "ORD0002"]
    assert call("preview", prefix="ORD") == call("next", prefix="ORD", key="new") == "ORD0003"
    assert call("next", series="daily", date="2026-04-01", key="day-1") == "D260331-001"
    assert call("next", **INVOICE) == "INV-BER-202603-00011"
    call("ledger/void", **INVOICE, code="INV-BER-202603-00011")
    assert [(entry["kind"], entry["first"], entry["last"])
            for entry in call("ledger/page", **INVOICE, after=0)["records"]] == [
        ("draw", 1, 2), ("void", 2, 2), ("jump", 3, 10), ("draw", 11, 11), ("void", 11, 11)]
    assert call("ledger/page", **INVOICE, key="invoice-1")["total"] == 1
    assert "paper forms" in server.call("ledger/export", **INVOICE).text

    web = call("create", prefix="WEB1", sequence=1)
    call("advance", prefix="WEB", sequence=10000)
    assert server.call("next", prefix="WEB").error == "overlap"
    assert call("update", id=web["id"], remark="note")["remark"] == "note"
    assert server.call("delete", id=web["id"]).error == "would_repeat"
    call("delete", id=web["id"], force=True)


def check_new_features_know_the_old_data(server):
    assert server.call("next", prefix="INV-BER-202607-", length=5).error == "overlap"
    (draw,) = server.call("ledger/page", **INVOICE, open="true").data["records"]
    assert (draw["key"], draw["open"]) == ("invoice-1", 1)
    server.call("ledger/confirm", **INVOICE, code="INV-BER-202603-00001").data
    audit = server.call("ledger/audit", **INVOICE).data
    assert [audit[name] for name in ("confirmed", "open", "voided", "skipped", "complete", "intact")
            ] == [1, 0, 2, 8, True, True]
    return audit


def test_a_dump_migrates(serve, database):
    load_fixture(database, "1.0.0")
    rows = database.sql("SELECT * FROM mdm_sequence ORDER BY id")
    server = serve(database, **CONFIG)
    assert server.call("info", prefix="ORD").data["sequence"] == 2
    assert server.call("backend/list").data[0]["schemaVersion"] == 2
    assert database.sql("SELECT * FROM mdm_sequence ORDER BY id") == rows

    use_every_feature_of_1_0(server)
    assert versions(database) == (2, 1)
    assert check_new_features_know_the_old_data(server)["unsealed"] == 3


# SQLite has no accounts, so there only an old driver leaves the tables as they are.
@pytest.mark.parametrize("driver, obstacle", [("pgsql", "account"), ("mysql", "account"),
                                              *((driver, "old driver") for driver in DRIVERS)])
def test_a_dump_that_cannot_be_migrated_keeps_every_feature(serve, new_database, driver, obstacle):
    database = new_database(driver)
    load_fixture(database, "1.0.0")
    backend = database.backend(**(account(database) if obstacle == "account" else {}))
    modules = [release_1_0().modules] if obstacle == "old driver" else []
    server = serve(backend, **CONFIG, module_dirs=modules)

    use_every_feature_of_1_0(server)
    for command in NEED_SCHEMA_2:
        assert re.match(f"ERR unavailable .*micro-seq schema {driver}", server.ask(command))
    assert server.call("backend/list").data[0]["schemaVersion"] == 1
    assert versions(database) == (1, 1)
    (warning,) = re.findall(r"(?m) (?:warn|error) .*", server.log)
    assert f"micro-seq schema {driver}" in warning

    database.script(cli("schema", driver).stdout)
    server.restart({**server.config, "module_dirs": []})
    assert check_new_features_know_the_old_data(server)["unsealed"] == 5
    assert server.ask("NEXT ORD") == "OK ORD0004"


def test_an_export_imports(serve, sqlite, database, tmp_path):
    old = serve(sqlite, **CONFIG, program=release_1_0().program)
    fill(old)
    exported = cli("export", "-c", old.config_path, program=release_1_0().program)
    assert exported.returncode == 0, exported.stderr

    config = write_config(tmp_path / "new.yaml", {**CONFIG, "backends": [database.backend()]})
    imported = cli("import", "-c", config, input=exported.stdout)
    assert imported.returncode == 0, imported.stderr
    server = serve(database, **CONFIG)
    use_every_feature_of_1_0(server)
    check_new_features_know_the_old_data(server)
