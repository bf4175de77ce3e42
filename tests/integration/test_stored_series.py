"""Series that are defined at run time, as several servers see them."""

import pytest

from faults import LONG, Traffic, together
from harness import in_parallel, wait_until
from harness.callers import ALL_FRONTENDS, PLUGINS, Refused, caller, refused

DAY = "2026-03-04"


@pytest.fixture
def pair(serve, database):
    return [serve(database.backend(timeout=LONG), frontends=ALL_FRONTENDS) for _ in range(2)]


@pytest.mark.parametrize("plugin", PLUGINS)
def test_one_server_defines_and_the_other_draws(pair, plugin):
    here, there = (caller(server, plugin) for server in pair)
    with refused("not_found", "invoice"):
        there("next", series="invoice")  # which it must not remember

    stored = here("define", name="invoice", pattern="发票 {branch}-{yyyy}-{n:5}", start=5000,
                  vars={"branch": "BER,MUC"}, timezone="Europe/Berlin", ledger=True)
    assert [stored[name] for name in ("source", "version", "start", "ledger")] == [
        "stored", "1", "5000", "true"]
    invoice = {"series": "invoice", "vars": {"branch": "MUC"}}
    assert there("next", **invoice, date="2026-12-31T23:30:00Z") == "发票 MUC-2027-05000"
    assert [entry["kind"] for entry in here("ledger", **invoice, date="2027-01-01")] == ["draw"]
    assert there("series_info", name="invoice") == stored
    assert there("series_page", name="voi") == [stored]

    with refused("invalid", "timezone", "Mars"):
        there("define", name="invoice", version=1, timezone="Mars")
    assert here("series_info", name="invoice") == stored

    here("undefine", name="invoice")
    wait_until(lambda: pair[1].call("preview", **invoice).error == "not_found")
    assert there("info", prefix="发票 MUC-2027-")["sequence"] == "5000"


def test_a_pipelined_draw_does_not_pass_one_whose_series_has_yet_to_be_read(serve, sqlite):
    server = serve(sqlite)
    together(server, *(f"DEFINE {name} pattern=B-{{n:4}}" for name in ("a", "b", "c")))
    replies = together(server, "NEXT series=a", "NEXT B-", "NEXT series=none", "NEXT series=b",
                       "NEXT series=a", "NEXT series=c size=x", "NEXT series=c", "NEXT B-")
    assert [reply.split()[1] for reply in replies] == [
        "B-0001", "B-0002", "not_found", "B-0003", "B-0004", "invalid", "B-0005", "B-0006"]


def test_a_pattern_changes_while_both_draw(pair):
    """The two patterns print alike from different rows, and for a while both are in use."""
    calls = [caller(server, "line") for server in pair]
    calls[0]("define", name="s", pattern="RE{yy}{MM}-{n:3}")

    def draw(thread):
        try:
            return calls[thread % 2]("next", series="s", date=DAY)
        except Refused as refusal:
            assert refusal.error == "overlap", refusal
            return None

    with Traffic(4, draw) as traffic:
        traffic.flow()
        calls[0]("define", name="s", version=1, restart="yearly")
        wait_until(lambda: pair[1].call("series/info", name="s").data["restart"] == "yearly")
        traffic.flow()
        calls[1]("advance", series="s", date=DAY, sequence=1_000_000)
        traffic.flow()
    drawn = [code for code in traffic.results if code]
    assert len(set(drawn)) == len(drawn)
    assert {"RE2603-001", "RE2603-1000001"} <= set(drawn)


def test_of_two_saves_from_one_version_one_is_stale(pair):
    pair[0].call("series/define", name="s", pattern="S{n:3}").data
    for version in range(1, 11):
        replies = in_parallel(2, lambda index: pair[index].call(
            "series/define", name="s", version=version, pattern=f"S{version}-{index}-{{n:3}}"))
        (saved,) = (reply.data for reply in replies if reply.error != "stale_version")
        assert saved["version"] == version + 1
        assert [server.call("series/info", name="s").data for server in pair] == [saved, saved]


@pytest.mark.parametrize("pattern, date, before, code", [
    ("L{wyyyy}W{ww}-{n:3}", "2027-01-01", 1, "L2026W53-002"),
    ("{yy}{n:5}{check:luhn}", "2027-06-01", 0, "27000017"),
    ("400638{n:6}{check:gs1}", DAY, 133392, "4006381333931"),
    ("A{n:3}{check:mod97}", DAY, 0, "A00168")])
def test_a_code_with_a_new_field_replays_and_is_found(server, pattern, date, before, code):
    call = caller(server)
    call("define", name="s", pattern=pattern, ledger=True)
    call("advance", series="s", date=date, sequence=before)
    assert call("next", series="s", date=date, key="k") == code
    server.restart()
    assert call("next", series="s", key="k") == code
    assert [(entry["key"], entry["date"]) for entry in call("ledger", code=code)] == [("k", date)]
