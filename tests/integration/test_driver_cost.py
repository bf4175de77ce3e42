"""The slots read a few index entries, however large the tables are."""

import pytest
from costs import NUMBERS, ROWS, analyze, create_tables, rows_read
from slots import entry, inspected, meta

SCOPE = "\x1facme\x1f"
INSERT = """INSERT INTO micro_seq_ledger (kind, prefix, first_number, last_number, hash, open_count,
    first_code, last_code, made_at)"""
REST = "'', '', '2026-01-01T00:00:00Z'"
# A few entries of every sort, buried under later ones: without a hash, settled, or of another row.
# As in every ledger that an upgrade or an import has sealed, a row's newest entry has a hash.
FILL = f"""{NUMBERS}
INSERT INTO mdm_sequence (prefix) SELECT REPLACE('WEB#', '#', CAST(500000 + n AS CHAR(6)))
    FROM numbers;
INSERT INTO micro_seq_meta SELECT 'row', CAST(500000 + n AS CHAR(6)), '', 1 FROM numbers;
INSERT INTO micro_seq_key SELECT 'INV', CAST(500000 + n AS CHAR(6)), 'INV', '', '', n, 1, 4, NULL,
    CASE n % 2 WHEN 0 THEN {2**63 - 1} ELSE 1000 + n END FROM numbers;
{INSERT} VALUES ('draw', 'INV', 1, 1, 'old', 1, {REST}), ('void', 'INV', 9, 30008, NULL, 0, {REST}),
    ('jump', 'INV', 900000, 9000000, NULL, 0, {REST}),
    ('rewind', 'INV', 900001, 9000000, NULL, 0, {REST});
{INSERT} SELECT 'draw', 'INV', 20 * n, 20 * n + 19 * (n % 2), NULL, 0, {REST} FROM numbers;
{INSERT} SELECT 'confirm', 'INV', 20 * n, 20 * n, NULL, 0, {REST} FROM numbers;
{INSERT} SELECT 'release', 'INV', 20 * n, 20 * n, NULL, 0, {REST} FROM numbers WHERE n % 4 = 1;
{INSERT} SELECT 'draw', 'INV', 20 * n, 20 * n, NULL, 0, {REST} FROM numbers WHERE n % 4 = 1;
{INSERT} VALUES ('seal', 'INV', 0, 0, 'sealed', 0, {REST});
{INSERT} SELECT 'draw', 'ORD', n, n, 'new', 1, {REST} FROM numbers;
"""
PAGE = {"prefix": "INV", "limit": 20}
CALLS = [
    ("ledger_ends", {"prefixes": ["INV", "ORD", "NONE"]}),
    ("ledger_list", {**PAGE, "first": 20020, "last": 20020, "count": True}),
    ("ledger_list", {**PAGE, "first": 20020, "last": 20050, "kind": "confirm", "count": True}),
    ("ledger_list", {**PAGE, "first": 20020, "last": 20020, "open": True}),
    ("ledger_list", {**PAGE, "kind": "void", "count": True}),
    ("ledger_list", {**PAGE, "kind": "confirm"}),
    ("ledger_list", {**PAGE, "kind": "release"}),
    ("ledger_list", {**PAGE, "kind": "limit"}),
    ("ledger_list", {**PAGE, "open": True, "count": True}),
    ("ledger_list", {**PAGE, "key": "k", "count": True}),
    ("ledger_list", {**PAGE, "below": {"last": 200000, "id": 1}}),
    ("ledger_list", {**PAGE, "prefix": "ORD", "ascending": True}),
    ("ledger_list", {**PAGE, "ascending": True, "after": ROWS}),
    ("ledger_list", {**PAGE, "offset": 20}),
    ("ledger_list", PAGE),
    ("rows_find", {"prefixes": ["WEB500001"], "metas": [meta("row", "510000"), meta("a", "b")]}),
    ("rows_list", {"scope": SCOPE, "limit": 20, "count": True}),
    ("rows_list", {"ascending": True, "after": 10000, "limit": 20}),
    ("metas_list", {"kind": "row", "after": "510000", "limit": 20}),
    ("metas_list", {"kind": "row", "limit": 20}),
    ("metas_list", {"kind": "row", "after": "519000", "later_kinds": True, "limit": 20}),
    ("metas_list", {"kind": "", "later_kinds": True, "limit": 20}),
    ("keys_find", {"keys": [["INV", "510000", 0], ["ORD", "k", 0]]}),
    ("keys_list", {"keys": [["INV", "519000", 0]], "limit": 20}),
    ("keys_expire", {"now": 1010, "limit": 20}),
]


@pytest.mark.parametrize("statistics", ["fresh", "none", "of tiny tables"])
def test_no_look_up_scans_a_table(database, statistics):
    create_tables(database)
    with inspected(database) as store, store.writing():
        store.rows_insert(prefixes=[SCOPE + "INV"])
        store.ledger_append(entries=[entry("draw", 1, 1, "TINY", hash="h")])
    if statistics == "of tiny tables":
        analyze(database)
    database.script(FILL)
    if statistics == "fresh":
        analyze(database)

    def cost(slot, arguments):
        with inspected(database) as store:
            before = rows_read(store.process, database, ending=False)
            getattr(store, slot)(**arguments)
            with store.writing():
                getattr(store, slot)(**arguments)
            return rows_read(store.process, database) - before

    costs = {str(call): cost(*call) for call in CALLS}
    assert {call: cost for call, cost in costs.items() if cost > ROWS / 5} == {}
    assert cost("ledger_list", {**PAGE, "since": "2027-01-01"}) > ROWS / 5, "a scan must show"


def test_a_sweep_does_not_read_the_keys_that_have_yet_to_expire(database):
    create_tables(database)
    database.script(f"""{NUMBERS}
INSERT INTO micro_seq_key SELECT 'INV', CAST(500000 + n AS CHAR(6)), 'INV', '', '', n, 1, 4, NULL,
    4000000000 FROM numbers;""")
    with inspected(database) as store:
        before = rows_read(store.process, database, ending=False)
        with store.writing():
            store.keys_expire(now=1000, limit=1000)
        assert rows_read(store.process, database) - before < ROWS / 20
