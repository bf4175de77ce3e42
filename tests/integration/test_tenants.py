"""Tenants: kept apart in every database and on every front end, and spread over backends."""

import pytest
from test_original_table import original  # noqa: F401 (a fixture)

from faults import Transfer, sequence
from harness.callers import ALL_FRONTENDS, PLUGINS, Refused, caller, refused

# MySQL would take these two for one, were they not compared byte for byte.
OURS, THEIRS = "acme", "ACME"
TOKENS = [{"name": "ours", "secret": "our-secret", "role": "admin", "tenant": OURS},
          {"name": "theirs", "secret": "their-secret", "role": "admin", "tenant": THEIRS},
          {"name": "operator", "secret": "all-secret", "role": "admin"}]
INVOICE = {"series": "invoice", "date": "2026-03-04"}


@pytest.fixture
def shared(serve, database):
    return serve(database, tokens=TOKENS, frontends=ALL_FRONTENDS,
                 rules=[{"match": "*", "ledger": True}])


def column(records, name):
    return [record[name] for record in records]


@pytest.mark.parametrize("plugin", PLUGINS)
def test_each_has_its_own_series_rows_keys_and_ledger(shared, plugin):
    ours, theirs, operator = (caller(shared, plugin, token["secret"]) for token in TOKENS)
    for call in (ours, theirs):
        call("define", name="invoice", pattern="INV-{yyyy}-{n:5}")
        assert call("next", **INVOICE, key="1") == "INV-2026-00001"
    theirs("void", **INVOICE, key="1")
    theirs("limit", **INVOICE, closed=True)

    assert ours("generate", **INVOICE, size=2) == ["INV-2026-00002", "INV-2026-00003"]
    assert ours("confirm", **INVOICE, key="1")["tenant"] == OURS
    for call, tenant, kinds in ((ours, OURS, ["draw", "draw", "confirm"]),
                                (theirs, THEIRS, ["draw", "void", "limit"])):
        assert column(call("page"), "tenant") == column(call("series_page"), "tenant") == [tenant]
        assert column(call("tenants"), "name") == [tenant]
        assert column(call("ledger", **INVOICE, after=0), "kind") == kinds
        assert call("audit", **INVOICE)["intact"] == "true"
        assert operator("page", tenant=tenant) == call("page")

    assert column(operator("tenants"), "name") == [THEIRS, OURS]
    assert operator("page") == operator("series_page") == []
    with refused("invalid", "tenant"):
        operator("next", prefix="A", tenant="")


def answer(call, operation, **params):
    try:
        return call(operation, **params)
    except Refused as refusal:
        return refusal.error, refusal.msg


@pytest.mark.parametrize("plugin", PLUGINS)
def test_no_answer_changes_with_what_another_tenant_does(shared, plugin):
    ours, theirs = (caller(shared, plugin, token["secret"]) for token in TOKENS[:2])
    ours("define", name="own", pattern="R{yyyy}{MM}-{n:4}", restart="yearly")
    their_id = int(ours("create", prefix="OWN")["id"]) + 1
    edits = {"info": {}, "update": {"remark": "x"}, "delete": {"force": True}, "ledger": {},
             "advance": {"sequence": 9}, "limit": {"max": 9}, "audit": {},
             "rewind": {"sequence": 0, "reason": "x"}, "void": {"code": "WEB10001"},
             "confirm": {"key": "k"}}
    questions = [
        *((operation, {"id": their_id, **more}) for operation, more in edits.items()),
        *((operation, {"prefix": "WEB1"}) for operation in ("info", "preview", "ledger", "audit")),
        ("preview", {"prefix": "WEB1\u200b"}), ("preview", {"series": "own", "date": "2026-01-01"}),
        ("ledger", {"code": "WEB10001"}), ("page", {}), ("page", {"prefix": THEIRS}),
        ("page", {"minFullness": 0}), ("page", {"series": "private"}), ("tenants", {}),
        ("tenants", {"name": THEIRS}), ("series_page", {}), ("series_info", {"name": "private"}),
        ("next", {"series": "private"}), ("undefine", {"name": "private"}),
        ("page", {"tenant": THEIRS}), ("next", {"prefix": "WEB1", "tenant": THEIRS})]

    def ask_all():
        return [answer(ours, operation, **params) for operation, params in questions]

    before = ask_all()
    assert {reply[0] for reply in before[:len(edits)]} == {"not_found"}
    assert {reply[0] for reply in before[-2:]} == {"forbidden"}
    assert theirs("next", prefix="WEB1", key="k") == "WEB10001"
    theirs("define", name="private", pattern="R{yyyy}{MM}-{n:4}")
    assert theirs("next", series="private", date="2026-01-01") == "R202601-0001"
    their_row = theirs("info", id=their_id)
    assert ask_all() == before
    assert theirs("info", prefix="WEB1") == their_row


def test_metrics_name_no_tenant_and_are_closed_to_tenants(serve, sqlite):
    server = serve(sqlite, tokens=TOKENS)
    server.call("next", "their-secret", prefix="A").data
    assert server.http(token="our-secret").get("/metrics").status == 403
    metrics = server.http(token="all-secret").get("/metrics")
    assert metrics.status == 200 and THEIRS not in metrics.text


def test_tenants_are_spread_over_backends_ahead_of_the_rules(serve, new_database):
    server = serve(new_database("sqlite"), new_database("pgsql").backend("eu"),
                   new_database("mysql").backend("billing"),
                   tenants=[{"match": "eu-*", "backend": "eu"}],
                   rules=[{"match": "INV*", "backend": "billing", "ledger": True}])
    call = caller(server)
    for tenant, homes in (("eu-1", ["eu", "eu"]), ("us-1", ["billing", "main"])):
        call("define", tenant=tenant, name="invoice", pattern="INV-{n:3}")
        assert call("next", tenant=tenant, series="invoice") == "INV-001"
        assert call("next", tenant=tenant, prefix="ORD") == "ORD0001"
        rows = [call("info", tenant=tenant, prefix=prefix) for prefix in ("INV-", "ORD")]
        assert (column(rows, "backend"), column(rows, "ledger")) == (homes, ["true", "false"])
        assert column(call("ledger", tenant=tenant, code="INV-001"), "tenant") == [tenant]
        assert call("info", tenant=tenant, id=rows[1]["id"]) == rows[1]
    assert column(call("page", tenant="eu-1"), "prefix") == ["ORD", "INV-"]
    assert column(call("tenants"), "name") == ["eu-1", "us-1"]

    server.restart({**server.config, "tenants": []})
    with refused("would_repeat", "ORD", "move"):
        call("next", tenant="eu-1", prefix="ORD")


def test_the_original_table_takes_no_tenant(serve, original, sqlite, tmp_path):  # noqa: F811
    call = caller(serve(original, sqlite.backend("new"),
                        tenants=[{"match": "new-*", "backend": "new"}]))
    with refused("invalid", "tenant", "another backend"):
        call("next", prefix="A", tenant="old")
    assert "tenants" in Transfer(tmp_path, original.backend()).load(
        [sequence("A", 5, tenant="old")], status=1)
    assert original.sql("SELECT prefix FROM mdm_sequence") == []

    call("define", name="s", pattern="A{n:4}", tenant="new-1")
    assert call("next", series="s", tenant="new-1") == call("next", prefix="A") == "A0001"
    assert original.sql("SELECT prefix FROM mdm_sequence") == [("A",)]
