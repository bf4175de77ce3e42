"""A series owns its sequences, on real databases. The rules themselves are in tests/rules."""

import pytest
from install.write_fixtures import load_dump
from install.write_history import CONFIG, DAY, HISTORY, RECEIPT

from backups import command
from faults import LONG, Transfer, as_lines, sequence
from harness import cli, write_config
from harness.callers import ALL_FRONTENDS, PLUGINS, caller, refused
from harness.clock import Clock

OLD = {"name": "invoice", "pattern": "INV-{b}-{yyyy}-{n:4}", "vars": {"b": "?"}, "ledger": True}
NEW = {**OLD, "pattern": "RE/{yy}/{b}/{n:4}"}
PLAIN = {"name": "invoice", "pattern": "INV-{yyyy}-{n:5}", "ledger": True}
YEAR = {"series": "invoice", "date": "2026-05-05"}
CLOSED_YEAR = {"series": "invoice", "date": "2025-05-05"}
A, B = {"vars": {"b": "A"}}, {"vars": {"b": "B"}}


def draw_and_close(server, **tenant):
    server.call("generate", **YEAR, **A, **tenant, size=30, key="first").data
    server.call("next", **CLOSED_YEAR, **A, **tenant).data
    server.call("limit", **CLOSED_YEAR, **tenant, closed=True).data


def check_under_the_new_pattern(server, **tenant):
    assert server.call("next", **YEAR, **A, **tenant).data == "RE/26/A/0031"
    assert server.call("next", **YEAR, **B, **tenant).data == "RE/26/B/0001"
    replay = server.call("generate", **YEAR, **A, **tenant, size=30, key="first")
    assert replay.data[0] == "INV-A-2026-0001" and replay.headers["Idempotent-Replayed"] == "true"
    for branch in (A, B):
        assert server.call("next", **CLOSED_YEAR, **branch, **tenant).error == "exhausted"
    audit = server.call("ledger/audit", **YEAR, **tenant).data
    assert (audit["open"], audit["complete"], audit["intact"]) == (32, True, True)
    assert audited(audit) == ["INV-A-2026-", "RE/26/A/", "RE/26/B/"]


def audited(audit):
    return sorted(each["prefix"] for each in audit["sequences"])


@pytest.mark.parametrize("how", ["reload", "restart"])
def test_the_count_and_a_closed_year_outlast_an_edit_of_the_file(serve, database, how):
    server = serve(database, series=[OLD])
    draw_and_close(server)
    getattr(server, how)({**server.config, "series": [NEW]})
    check_under_the_new_pattern(server)


@pytest.mark.parametrize("plugin", PLUGINS)
def test_each_front_end_has_the_new_parameters(serve, database, plugin):
    call = caller(serve(database, frontends=ALL_FRONTENDS), plugin)
    call("define", **PLAIN, orderedDates=True)
    assert call("advance", series="invoice", code="INV-2026-00317")["sequence"] == "317"
    assert call("generate", **YEAR, size=10)[0] == "INV-2026-00318"
    with refused("out_of_order"):
        call("next", series="invoice", date="2026-05-04")
    call("confirm", **YEAR, code="INV-2026-00318", lastCode="INV-2026-00323")
    assert len(call("ledger", series="invoice", open=True)) == 1
    assert call("ledger", series="invoice", open=True, olderThan="10h") == []
    with refused("invalid", "only=open"):
        call("void", **YEAR, code="INV-2026-00318", lastCode="INV-2026-00327")
    call("void", **YEAR, code="INV-2026-00318", lastCode="INV-2026-00327", only="open")
    assert call("audit", **YEAR)["voided"] == "4"
    tried = call("limit", **YEAR, max=330, dryRun=True)
    assert (tried["left"], tried["series"]) == ("3", "invoice")
    assert call("info", **YEAR)["left"] == ""


def test_a_draw_out_of_order_is_a_conflict(serve, sqlite):
    server = serve(sqlite, series=[{**PLAIN, "ordered_dates": True}])
    assert "Idempotent-Replayed" not in server.call("next", **YEAR, key="k").headers
    assert server.call("next", series="invoice", date="2026-05-04").status == 409


def test_order_ids_that_start_again_each_year(serve, database, tmp_path):
    clock = Clock(tmp_path, "2026-03-01T10:00:00+00:00")
    server = serve(database, series=[PLAIN], env=clock.env)
    order = {"series": "invoice", "key": "order-1"}
    assert server.call("next", **order, date="2026-03-01").data == "INV-2026-00001"
    server.stop()
    clock.set("2027-03-01T10:00:00+00:00")
    server.start()
    assert server.call("next", **order, date="2027-03-01").error == "key_reused"
    assert server.call("ledger/void", **order, date="2027-03-01").error == "not_found"
    server.call("next", series="invoice").data
    sweep = server.call("ledger/page", series="invoice", open="true", olderThan="10m").data
    assert [entry["key"] for entry in sweep["records"]] == ["order-1"]


@pytest.mark.parametrize("drivers", [("sqlite", "pgsql"), ("pgsql", "mysql"), ("mysql", "sqlite")],
                         ids="-to-".join)
def test_export_and_import_carry_uses_and_closed_periods(serve, new_database, tmp_path, drivers):
    source, target = map(new_database, drivers)
    with serve(source, series=[OLD]) as server:
        draw_and_close(server)
        draw_and_close(server, tenant="acme")
    records = Transfer(tmp_path, source.backend()).records()
    assert {"use", "closures"} <= {record["type"] for record in records}

    settings = {"series": [NEW], "witness": tmp_path / "target.witness"}
    transfer = Transfer(tmp_path, target.backend(), **settings)
    transfer.load(records)
    server = serve(target, **settings)
    check_under_the_new_pattern(server)
    check_under_the_new_pattern(server, tenant="acme")

    server.call("limit", **CLOSED_YEAR, closed="none").data
    transfer.load(records)
    assert server.call("next", **CLOSED_YEAR, **A).data == "RE/25/A/0002"
    assert server.call("next", **YEAR, **A).data == "RE/26/A/0032"


each_routing = pytest.mark.parametrize("routing, tenant", [
    ({"rules": [{"match": match, "backend": "far"} for match in ("INV*", "RE*")]}, {}),
    ({"tenants": [{"match": "acme", "backend": "far"}]}, {"tenant": "acme"})],
    ids=["rules", "tenants"])


@pytest.fixture
def two_files(new_database):
    return [new_database("sqlite").backend(name, timeout=LONG) for name in ("main", "far")]


@each_routing
def test_move_carries_uses_and_closed_periods(serve, sqlite, database, routing, tenant):
    server = serve(sqlite, database.backend("far", timeout=LONG), series=[OLD])
    draw_and_close(server, **tenant)
    server.restart({**server.config, "series": [NEW], **routing})
    command(server, "move")
    check_under_the_new_pattern(server, **tenant)


@each_routing
def test_a_new_pattern_in_a_new_backend_waits_for_the_move(serve, two_files, routing, tenant):
    server = serve(*two_files, series=[OLD])
    draw_and_close(server, **tenant)
    server.restart({**server.config, "series": [NEW], **routing})
    assert "micro-seq move" in server.call("next", **YEAR, **A, **tenant).msg
    assert server.call("next", **CLOSED_YEAR, **B, **tenant).error
    command(server, "move")
    check_under_the_new_pattern(server, **tenant)


@each_routing
def test_a_closed_period_without_rows_reaches_a_new_backend(serve, two_files, routing, tenant):
    server = serve(two_files[0], series=[OLD])
    server.call("limit", **CLOSED_YEAR, **tenant, closed=True).data
    server.restart({"backends": two_files, "series": [OLD], **routing})
    assert "micro-seq move" in server.call("next", **CLOSED_YEAR, **A, **tenant).msg
    command(server, "move")
    assert server.call("next", **CLOSED_YEAR, **A, **tenant).error == "exhausted"


def test_a_reload_refuses_an_edit_that_cannot_work(serve, two_files):
    server = serve(*two_files, series=[OLD], rules=[{"match": "RE*", "backend": "far"}])
    server.call("next", **YEAR, **A).data
    for edit, reason in [(NEW, "backend far"), ({**OLD, "max_length": 5}, "shortest code"),
                         ({**OLD, "restart": "yearly", "year_starts": "04-01"}, "{fyy")]:
        outcome = server.reload({**server.config, "series": [edit]})
        assert "reload refused" in outcome and reason in outcome
    assert server.call("next", **YEAR, **A).data == "INV-A-2026-0002"


def test_check_names_a_rule_that_matches_the_name_of_a_series(sqlite, tmp_path):
    def check(match):
        config = {"backends": [sqlite.backend()], "series": [PLAIN],
                  "rules": [{"match": match, "overflow": "refuse"}]}
        return cli("check", "-c", write_config(tmp_path / "checked.yaml", config))

    mistaken = check("invoice")
    assert mistaken.returncode != 0 and 'match: "INV-*"' in mistaken.stdout + mistaken.stderr
    assert check("INV-*").returncode == 0


def test_import_refuses_a_near_miss_unless_the_line_has_an_id(serve, sqlite, tmp_path):
    settings = {"series": [PLAIN], "witness": tmp_path / "shop.witness"}
    transfer = Transfer(tmp_path, sqlite.backend(), **settings)
    for prefix, meant in [("INV-2026", '"INV-2026-"'), ("invoice", "series=invoice"),
                          ("INV-2026-00317", "code=INV-2026-00317"),
                          ("INV-{yyyy}-{n:5}", "series=invoice")]:
        assert meant in transfer.load([sequence(prefix, 317)], status=1)
    transfer.load([sequence("INV-2026-", 317), sequence("INV-2025", 9, id=7)])
    assert sqlite.counter("INV-2025") == 9
    server = serve(sqlite, **settings)
    assert server.call("next", **YEAR).data == "INV-2026-00318"


def test_an_imported_counter_goes_on_after_an_edit(serve, sqlite, tmp_path):
    witness = tmp_path / "shop.witness"
    Transfer(tmp_path, sqlite.backend(), series=[OLD], witness=witness).load(
        [sequence("INV-A-2026-", 317)])
    server = serve(sqlite, series=[NEW], witness=witness)
    assert server.call("next", **YEAR, **A).data == "RE/26/A/0318"


@pytest.mark.parametrize("line, following", [
    (sequence("INV-A-2026-", 317), "RE/26/A/0318"), (sequence("RE/26/A/", 317), "RE/26/A/0318"),
    (sequence("RE/26/A/", 5), "RE/26/A/0031")],
    ids=["the old form", "the new form", "the new form, below the count"])
def test_an_import_after_an_edit_raises_the_count_and_never_lowers_it(serve, sqlite, line,
                                                                      following):
    server = serve(sqlite, series=[OLD])
    server.call("generate", **YEAR, **A, size=30).data
    server.restart({**server.config, "series": [NEW]})
    command(server, "import", input=as_lines([line]))
    assert server.call("next", **YEAR, **A).data == following


def test_an_export_from_before_an_edit_carries_its_count_into_a_new_database(serve, new_database):
    old = serve(new_database("sqlite"), series=[OLD])
    draw_and_close(old)
    server = serve(new_database("sqlite"), series=[NEW])
    command(server, "import", input=cli("export", "-c", old.config_path).stdout)
    check_under_the_new_pattern(server)


OLD_ROW = "prefix = 'INV-A-2026-'"
ENTRY = "kind, prefix, first_number, last_number, first_code, last_code, made_at"
TAMPERINGS = {
    "changed": [f"UPDATE micro_seq_ledger SET reason = 'x' WHERE {OLD_ROW} AND kind = 'void'"],
    "unhashed and removed": [f"UPDATE micro_seq_ledger SET hash = NULL WHERE {OLD_ROW}",
                             f"DELETE FROM micro_seq_ledger WHERE {OLD_ROW} AND kind = 'void'"],
    "added without a hash": [f"INSERT INTO micro_seq_ledger ({ENTRY}) SELECT {ENTRY}"
                             f" FROM micro_seq_ledger WHERE {OLD_ROW} AND kind = 'void'"],
}


@pytest.mark.parametrize("tampering", TAMPERINGS)
def test_the_audit_names_an_earlier_row_that_sql_has_altered(serve, database, tampering):
    server = serve(database, series=[OLD])
    server.call("generate", **YEAR, **A, size=3).data
    server.call("ledger/void", **YEAR, **A, code="INV-A-2026-0002").data
    for statement in TAMPERINGS[tampering]:
        database.sql(statement)
    server.restart({**server.config, "series": [NEW]})
    server.call("next", **YEAR, **A).data
    audit = server.call("ledger/audit", **YEAR).data
    assert not audit["intact"] and "INV-A-2026-" in audit["problem"]
    assert [each["intact"] for each in audit["sequences"]] == [False, True]
    assert "INV-A-2026-" in command(server, "audit", "series=invoice", "date=2026-05-05", status=1)


@pytest.fixture(params=["upgrade", "import"])
def upgraded(request, serve, database, tmp_path):
    """A server that has met what release 1.1 left, and has drawn nothing."""
    settings = {**CONFIG, "witness": "off"}
    if request.param == "upgrade":
        load_dump(database, HISTORY / "1.1.0" / f"{database.driver}.sql")
    else:
        Transfer(tmp_path, database.backend(), **settings).load(
            (HISTORY / "1.1.0" / "export.jsonl").read_text("utf-8"))
    server = serve(database, **settings)
    server.call("info", prefix="L").data
    return server


def test_rows_and_keys_from_release_1_1_are_claimed(upgraded):
    call = caller(upgraded)
    assert call("info", prefix="DOC-")["series"] == "invoice,credit"
    assert call("info", **RECEIPT)["series"] == "receipt"
    assert call("info", prefix="L")["series"] == ""

    upgraded.restart({**upgraded.config, "series": [
        {"name": "yearly", "pattern": "Y{yyyy}-{n:3}"}, {"name": "invoice", "pattern": "I{n:3}"},
        {"name": "till", "pattern": "T{till}/{yy}/{n:3}", "vars": {"till": ["1", "11"]}}]})
    assert call("next", series="yearly", date=DAY) == "Y2027-004"
    assert call("next", series="yearly", date="2028-01-01") == "Y2028-001"
    assert call("next", series="till", date=DAY, vars={"till": "11"}) == "T11/27/002"
    assert call("next", series="till", date=DAY, vars={"till": "1"}) == "T1/27/001"
    assert call("next", series="invoice", key="order-17") == "DOC-001"
    assert call("next", series="invoice") == "I002"

    call("define", tenant="acme", name="receipt", version=1, pattern="R{yy}-{n:3}")
    assert call("generate", **RECEIPT, size=2, key="receipt-1") == ["001/27", "002/27"]
    assert call("next", **RECEIPT) == "R27-004"
    audit = upgraded.call("ledger/audit", **RECEIPT).data
    assert (audited(audit), audit["open"], audit["intact"]) == (["R27-", "{n}/27"], 4, True)


def test_entries_from_release_1_0_are_sealed(upgraded, database):
    assert upgraded.call("ledger/audit", prefix="L").data["intact"]
    assert upgraded.call("ledger/page", prefix="L", kind="seal").data["total"] == 1
    database.sql("DELETE FROM micro_seq_ledger WHERE prefix = 'L' AND first_code = 'L0002'")
    upgraded.restart()
    assert not upgraded.call("ledger/audit", prefix="L").data["intact"]


def test_a_series_that_comes_after_the_upgrade_claims_its_row_when_it_draws(serve, sqlite):
    load_dump(sqlite, HISTORY / "1.1.0" / "sqlite.sql")
    call = caller(serve(sqlite, witness="off"))
    assert call("info", prefix="DOC-")["series"] == ""
    call("define", name="invoice", pattern="DOC-{n:3}")
    assert call("next", series="invoice", key="order-17") == "DOC-001"
    call("define", name="invoice", version=1, pattern="I{n:3}")
    assert call("next", series="invoice") == "I002"
    assert call("next", series="invoice", key="order-17") == "DOC-001"


def test_a_series_that_a_reload_adds_after_the_upgrade_claims_a_row_that_it_meets(serve, sqlite):
    load_dump(sqlite, HISTORY / "1.1.0" / "sqlite.sql")
    server = serve(sqlite, witness="off")
    server.call("info", prefix="DOC-").data
    for pattern in ("DOC-{n:3}", "I{n:3}"):
        server.reload({**server.config, "series": [{"name": "invoice", "pattern": pattern}]})
        assert server.call("next", series="invoice", key="order-17").data == "DOC-001"
        assert server.call("preview", series="invoice").data.endswith("002")


def test_the_shell_updates_and_deletes_by_prefix(server, database):
    for tenant in ({}, {"tenant": "acme"}):
        server.call("generate", prefix="ORD", size=3, **tenant).data
    command(server, "update", "ORD", "codeLength=6", "remark=wider")
    command(server, "update", "ORD", "sequence=50", "tenant=acme")
    assert server.ask("NEXT ORD") == "OK ORD000004"
    assert "force" in command(server, "update", "ORD", "sequence=1", status=1)
    assert "force" in command(server, "delete", "ORD", status=1)
    assert "NONE" in command(server, "delete", "NONE", status=1)
    command(server, "delete", "ORD", "force=true", "dryRun=true")
    assert database.counter("ORD") == 4
    command(server, "delete", "ORD", "force=true")
    assert database.counter("ORD") is None
    assert server.ask("NEXT ORD tenant=acme") == "OK ORD0051"
