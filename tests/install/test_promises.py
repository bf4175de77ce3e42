"""What later releases must keep: the data of every earlier one, and the exported symbols."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from write_fixtures import CONFIG, FIXTURES, INVOICE, RECEIPT, load_dump

from harness import ROOT, Sqlite, build_dir, cli
from harness.server import write_config

EXPORTS = [tuple(line.split())
           for line in Path(__file__).with_name("exports.txt").read_text().splitlines()]
RELEASES = sorted(os.listdir(FIXTURES))
since_1_1 = pytest.mark.parametrize("server", RELEASES[1:], indirect=True)


@pytest.fixture(params=RELEASES)
def server(request, database, serve):
    """Serves what a release left in a database."""
    load_dump(database, FIXTURES / request.param / f"{database.driver}.sql")
    server = serve(database, **CONFIG)
    if not request.param.startswith("1."):  # since 2.0, a database knows that it is a copy
        server.call("page").data
        done = cli("recover", "--margin", 0, "-c", server.config_path)
        assert done.returncode == 0, done.stderr
    return server


@pytest.fixture
def call(server):
    return lambda operation, **params: server.call(operation, **params).data


def test_sequences_go_on(call):
    record = call("info", prefix="订单")
    assert [record[name] for name in ("seqName", "codeLength", "sort", "remark")] == [
        "Orders", 12, 7, "it's past 32 bits"]
    assert call("page")["total"] == 4
    assert call("next", prefix="ORD") == "ORD0003"
    assert call("next", prefix="订单") == "订单005000000001"
    assert call("next", series="daily", date="2026-03-31") == "D260331-002"
    assert call("next", **{**INVOICE, "date": "2026-04-01"}) == "INV-BER-202604-00011"
    assert call("next", prefix="GONE") == "GONE0001"


def test_keys_replay_even_in_a_later_period(call):
    assert call("generate", prefix="ORD", size=2, key="order-1") == ["ORD0001", "ORD0002"]
    assert call("next", series="daily", date="2026-04-01", key="day-1") == "D260331-001"
    assert call("generate", **{**INVOICE, "date": "2027-01-01"}, size=2, key="invoice-1") == [
        "INV-BER-202603-00001", "INV-BER-202603-00002"]


def test_the_ledger_goes_on(call):
    call("next", **INVOICE)
    entries = call("ledger/page", **INVOICE, after=0)["records"]
    # Entries that were stored without a hash are sealed into the chain by the upgrade.
    if entries[0]["hash"] is None:
        assert entries.pop(3)["kind"] == "seal"
    assert [[entry[name] for name in ("kind", "first", "last", "key", "reason")]
            for entry in entries] == [["draw", 1, 2, "invoice-1", None],
                                      ["void", 2, 2, None, "misprint"],
                                      ["jump", 3, 10, None, "paper forms"],
                                      ["draw", 11, 11, None, None]]
    assert entries[0]["lastCode"] == "INV-BER-202603-00002"
    audit = call("ledger/audit", **INVOICE)
    assert [audit[name] for name in ("open", "voided", "skipped", "complete", "intact")] == [
        2, 1, 8, True, True]


@since_1_1
def test_tenants_stored_series_and_limits_go_on(server, call):
    tenant = RECEIPT["tenant"]
    assert call("tenant/page")["records"] == [{"name": tenant}]
    assert call("next", tenant=tenant, prefix="ORD") == "ORD0002"
    assert call("next", series="shared", date="2026-03-31") == "S26W14-501"
    assert call("series/info", tenant=tenant, name="receipt")["vars"] == {"till": ["A", "B"]}
    assert call("info", **RECEIPT)["validUntil"] == "2999-12-31"
    assert call("generate", **RECEIPT, size=2) == ["RA2026Q1-007", "RA2026Q1-008"]
    assert server.call("next", **RECEIPT).error == "exhausted"
    assert server.call("next", tenant=tenant, prefix="SHUT").error == "exhausted"
    call("create", tenant=tenant, prefix="W", sequence=10000)
    assert server.call("next", tenant=tenant, prefix="W").error == "overlap"  # W1's former width


@since_1_1
def test_confirmations_and_hashes_still_hold(server, call):
    assert call("ledger/confirm", **RECEIPT, code="RA2026Q1-001", ref="单据 1")["ref"] == "单据 1"
    for code, error in [("RA2026Q1-001", "duplicate"), ("RA2026Q1-003", "withdrawn")]:
        assert server.call("ledger/confirm", **RECEIPT, code=code, ref="other").error == error
    head = call("ledger/audit", **RECEIPT)["head"]
    call("ledger/confirm", **RECEIPT, code="RA2026Q1-004")
    audit = call("ledger/audit", **RECEIPT, head=head)
    assert audit["head"] != head
    assert [audit[name] for name in ("confirmed", "open", "voided", "skipped", "unsealed",
                                     "complete", "intact")] == [2, 1, 2, 1, 0, True, True]


@pytest.mark.parametrize("dump", sorted(FIXTURES.glob("*/witness.sql")),
                         ids=lambda path: path.parent.name)
def test_a_witness_brings_its_lost_database_back(dump, tmp_path):
    witness, path = Sqlite(tmp_path / "seq.witness"), tmp_path / "micro-seq.yaml"
    load_dump(witness, dump)
    write_config(path, {**CONFIG, "witness": str(witness.path),
                        "backends": [Sqlite(tmp_path / "seq.db").backend()]})
    assert "has seen this backend in use" in cli("next", "ORD", "-c", path).stderr
    assert cli("recover", "--margin", "0", "-c", path).returncode == 0
    assert cli("next", "ORD", "-c", path).stdout == "ORD0003\n"
    assert cli("next", "series=shared", "date=2026-03-31", "-c", path).stdout == "S26W14-501\n"
    assert "exhausted" in cli("next", "SHUT", f"tenant={RECEIPT['tenant']}", "-c", path).stderr


def test_this_release_has_its_fixtures():
    assert cli("--version").stdout.split()[1] in os.listdir(FIXTURES)


def test_the_exported_symbols_are_those_listed():
    (library,) = build_dir().glob("lib*/**/libmicroseq.so")
    modules = [path for kind in ("driver", "plugin")
               for path in library.parent.glob(f"micro-seq/{kind}-*.so")]
    found = []
    for path in [library, *modules]:
        table = subprocess.check_output(["nm", "--dynamic", "--defined-only", path], text=True)
        # Type A is a version's name, and a sanitizer adds symbols that start with __.
        found += [(path.name, name) for name in re.findall(r"(?m) [^A] (?!__)(\S+)$", table)]
    assert sorted(found) == sorted(EXPORTS)


def test_the_header_declares_what_the_library_exports():
    header = (ROOT / "include/micro-seq/seqapi.h").read_text()
    assert set(re.findall(r"SEQ_EXPORT[^(;]*?(\w+)\(", header)) == {
        name.partition("@")[0] for file, name in EXPORTS if file == "libmicroseq.so"}
