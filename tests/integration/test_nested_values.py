"""Records within records, and what else each front end has to spell in its own way."""

import json

import pytest

from harness import cli
from harness.callers import ALL_FRONTENDS, PLUGINS, caller, refused

SERIES = [{"name": "bill", "pattern": "{till}/{yyyy}-{n:3}", "vars": {"till": ["A 1", "B"]},
           "ledger": True, "ordered_dates": True}]
FIRST = {"series": "bill", "date": "2026-05-05", "vars": {"till": "A 1"}}
SECOND = {**FIRST, "vars": {"till": "B"}}

each_plugin = pytest.mark.parametrize("plugin", PLUGINS)


@pytest.fixture
def used(serve, sqlite):
    server = serve(sqlite, series=SERIES, frontends=ALL_FRONTENDS)
    call = caller(server)
    call("generate", **FIRST, size=6)
    call("void", **FIRST, code="A 1/2026-002", reason="torn")
    call("confirm", **FIRST, code="A 1/2026-006")
    call("advance", **SECOND, sequence=4, reason="on paper")
    call("next", **SECOND)
    return server


@each_plugin
def test_an_entry_lists_its_open_numbers(used, plugin):
    entries = caller(used, plugin)("ledger", **FIRST, after=0)
    assert [[(span["first"], span["last"]) for span in entry["openRanges"]] for entry in entries] \
        == [[("1", "1"), ("3", "5")], [], []]
    if plugin != "line":  # which gives only the numbers
        span = entries[0]["openRanges"][1]
        assert (span["firstCode"], span["lastCode"]) == ("A 1/2026-003", "A 1/2026-005")


def test_on_the_line_protocol_open_numbers_are_one_field(used):
    with used.line() as client:
        client.ok('LEDGER "A 1/2026-" kind=draw')
    (row,) = client.rows
    assert row.endswith(" open=4 openRanges=1,3-5")


@each_plugin
def test_an_audit_lists_each_sequence_with_its_own_ranges(used, plugin):
    audit = caller(used, plugin)("audit", series="bill", date="2026-05-05")
    assert audit == caller(used)("audit", series="bill", date="2026-05-05")
    assert {each["prefix"]: [tuple(found.values()) for found in each["ranges"]]
            for each in audit["sequences"]} \
        == {"A 1/2026-": [("voided", "2", "2", "torn")],
            "B/2026-": [("skipped", "1", "4", "on paper")]}


PARSED = {"code": "A 1/2026-002", "series": "bill", "prefix": "A 1/2026-", "number": "2",
          "drawn": "true", "state": "voided", "backend": "main", "tenant": ""}


@pytest.mark.parametrize("plugin, values", [
    ("http", {"vars": {"till": "A 1"}}), ("line", {"vars.till": "A 1"}),
    ("resp", {"vars": ["till", "A 1"]})])
def test_parse(used, plugin, values):
    call = caller(used, plugin)
    assert call("parse", code="A 1/2026-002") == {**PARSED, **values}
    with refused("not_found"):
        call("parse", code="C/2026-002")


def test_parse_in_the_shell(used):
    done = cli("parse", "A 1/2026-002", "-c", used.config_path)
    assert dict(line.split(None, 1) for line in done.stdout.splitlines()) \
        == {name: value for name, value in {**PARSED, "vars": "till=A 1"}.items() if value}
    done = cli("parse", "A 1/2026-002", "--json", "-c", used.config_path)
    assert json.loads(done.stdout) == used.call("parse", code="A 1/2026-002").data


@each_plugin
def test_a_draw_out_of_order(used, plugin):
    early = {**FIRST, "date": "2026-05-04"}
    with refused("out_of_order", "2026-05-05"):
        caller(used, plugin)("next", **early)
    assert used.call("next", **early).status == 409


@pytest.mark.parametrize("accept", ["application/json", "text/plain"])
@pytest.mark.parametrize("operation, params", [
    ("next", {}), ("generate", {"size": 2}), ("generate", {"size": 20000})])
def test_http_marks_a_replay_and_nothing_else(serve, sqlite, accept, operation, params):
    with serve(sqlite).http() as client:
        first, again, other = (
            client.call(operation, headers={"Accept": accept}, prefix="A", key=key, **params)
            for key in ("k", "k", "other"))
    assert first.body == again.body != other.body
    assert [reply.headers.get_all("Idempotent-Replayed") for reply in (first, again, other)] \
        == [None, ["true"], None]
