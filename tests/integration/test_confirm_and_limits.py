"""The life of a number: confirm, void, rewind and limits, on real databases and several servers."""

import pytest

from backups import LEDGER, entries
from faults import LONG, Transfer, sequence
from harness import in_parallel, wait_until
from harness.callers import ALL_FRONTENDS, PLUGINS, caller, refused


@pytest.fixture(params=PLUGINS)
def call(request, serve, database):
    return caller(serve(database, rules=LEDGER, frontends=ALL_FRONTENDS), request.param)


def test_open_draws_are_found_and_settled(call):
    for key in ("d1", "d2", "d3"):
        call("next", prefix="A", key=key)
    confirmed = call("confirm", prefix="A", code="A0001", ref="订单 \"1\"")
    assert [entry["key"] for entry in call("ledger", prefix="A", open=True)] == ["d3", "d2"]
    assert call("confirm", prefix="A", key="d1", ref="订单 \"1\"") == confirmed
    with refused("duplicate", "A0001", "订单"):
        call("confirm", prefix="A", code="A0001", ref="another")

    call("void", prefix="A", key="d2", reason="rolled back")
    with refused("withdrawn", "A0002"):
        call("next", prefix="A", key="d2")
    with refused("withdrawn", "A0002"):
        call("confirm", prefix="A", code="A0002")
    assert [entry["key"] for entry in call("ledger", prefix="A", open=True)] == ["d3"]
    audit = call("audit", prefix="A")
    assert [audit[name] for name in ("confirmed", "open", "voided", "complete", "intact")] == [
        "1", "1", "1", "true", "true"]
    assert audit["ranges"] == [
        {"state": "voided", "first": "2", "last": "2", "reason": "rolled back"}]


def test_limits_end_the_draws_but_not_the_replays(call):
    call("advance", prefix="A", sequence=1000)
    row = call("limit", prefix="A", max=1500, validUntil="2999-06-30")
    assert [row[name] for name in ("max", "validUntil", "closed")] == [
        "1500", "2999-06-30", "false"]
    assert call("generate", prefix="A", size=499)[-1] == "A1499"
    assert call("next", prefix="A", key="last") == "A1500"
    for change, named in (({"max": 1500}, "max of 1500"),
                          ({"max": "none", "closed": True}, "closed"),
                          ({"closed": "none", "validUntil": "2020-06-30"}, "2020-06-30")):
        call("limit", prefix="A", **change)
        with refused("exhausted", named):
            call("next", prefix="A")
        assert call("next", prefix="A", key="last") == "A1500"
    call("limit", prefix="A", validUntil="none")
    assert call("next", prefix="A") == "A1501"
    assert len(call("ledger", prefix="A", kind="limit")) == 4


def test_30000_numbers_are_voided_in_one_entry(call):
    for _ in range(3):
        call("generate", prefix="TILL", size=10_010)
    voided = call("void", prefix="TILL", code="TILL0021", lastCode="TILL30020", reason="unused")
    assert call("ledger", prefix="TILL", kind="void") == [voided]
    assert [entry["open"] for entry in call("ledger", prefix="TILL", open=True)] == ["10", "20"]
    audit = call("audit", prefix="TILL")
    assert (audit["voided"], audit["open"]) == ("30000", "30")


def test_a_confirm_that_races_a_void_leaves_the_number_voided(serve, database):
    servers = [serve(database.backend(timeout=LONG), rules=LEDGER) for _ in range(2)]
    for number in range(1, 21):
        code = servers[0].call("next", prefix="A", key=f"k{number}").data
        confirm, void = in_parallel(2, lambda index: servers[(index + number) % 2].call(
            ("ledger/confirm", "ledger/void")[index], prefix="A", key=f"k{number}"))
        granted = [void.data] if confirm.error == "withdrawn" else [confirm.data, void.data]
        assert servers[1].call("ledger/page", code=code, after=0).data["records"][1:] == granted
    audit = servers[0].call("ledger/audit", prefix="A").data
    assert [audit[name] for name in ("voided", "confirmed", "open", "intact")] == [20, 0, 0, True]


@pytest.mark.parametrize("plugin", PLUGINS)
def test_no_witness_undoes_a_rewind(serve, database, plugin):
    rules = [{"match": "INV", "ledger": True, "overflow": "refuse"}]
    servers = [serve(database, rules=rules, frontends=ALL_FRONTENDS) for _ in range(2)]
    careless, careful = (caller(server, plugin) for server in servers)
    careless("next", prefix="INV")
    careless("advance", prefix="INV", sequence=1_000_000)
    with refused("exhausted"):
        careless("next", prefix="INV")
    assert careful("rewind", prefix="INV", sequence=1, reason="typo")["lastCode"] == "INV1000000"
    assert careless("next", prefix="INV") == "INV0002"
    servers[0].restart()
    assert careless("next", prefix="INV") == "INV0003"
    with refused("would_repeat", "INV0003"):
        careful("rewind", prefix="INV", sequence=1, reason="again")


def test_what_an_import_jumped_is_not_rewound(serve, database, tmp_path):
    Transfer(tmp_path, database.backend(), rules=LEDGER).load([sequence("A", 50)])
    server = serve(database, rules=LEDGER)
    assert server.call("ledger/rewind", prefix="A", sequence=0, reason="x").error == "would_repeat"
    assert entries(server, "A") == [("jump", 1, 50)]


@pytest.mark.parametrize("imported", [50, 100])
def test_an_import_inside_a_jump_is_not_rewound(serve, database, tmp_path, imported):
    server = serve(database, rules=LEDGER)
    server.call("advance", prefix="A", sequence=100)
    Transfer(tmp_path, database.backend()).load([sequence("A", imported)])
    answer = server.call("ledger/rewind", prefix="A", sequence=imported - 1, reason="x")
    assert answer.error == "would_repeat"


def test_a_limit_reaches_the_cache_of_another_server(serve, database):
    caching, other = (serve(database, rules=[{"match": "*", "cache": 10**6}]) for _ in range(2))
    assert caching.call("next", prefix="A").data == "A0001"
    other.call("limit", prefix="A", closed=True).data
    wait_until(lambda: caching.call("next", prefix="A").error == "exhausted")
