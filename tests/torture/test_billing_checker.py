"""The billing checker accepts sound books, and objects to each way of spoiling them."""

from dataclasses import replace

import pytest

from billing_checker import check_books
from history import Books

# Order a uses 1 and voids 2. 3 and 4 are paper forms. Order b commits 5 and crashes, and order c
# crashes before it learns of 6.
AUDIT = {"sequence": 6, "since": 1, "confirmed": 1, "open": 2, "voided": 1, "skipped": 2,
         "unaccounted": 0, "complete": True, "intact": True, "unsealed": 0,
         "ranges": [{"state": "voided", "first": 2, "last": 2},
                    {"state": "skipped", "first": 3, "last": 4}]}
BEFORE = Books(answers={("a", 1, 2), ("b", 5, 5)}, abandoned={"c", "d"},
               documents=[(1, "a/1"), (5, "b/5")], confirmed={1}, voided={2}, advances={4},
               audit=AUDIT, listed=[("b", 5, 5), ("c", 6, 6)], refs={1: "a/1"})
AFTER = replace(BEFORE, confirmed={1, 5}, voided={2, 6}, listed=[], refs={1: "a/1", 5: "b/5"},
                audit={**AUDIT, "confirmed": 2, "open": 0, "voided": 2})

# name: (changes to BEFORE, changes to AFTER, what the checker must say)
SPOILT = {
    "a key with two answers": ({"answers": {("a", 1, 1), ("a", 2, 2), ("b", 5, 5)}}, {},
                               "key a drew more than once"),
    "a number for two keys": ({"answers": {*BEFORE.answers, ("e", 1, 1)}}, {},
                              "1 was drawn more than once"),
    "a gap": ({"advances": set()}, {}, "nobody drew 4"),
    "a refused draw that is open": ({"abandoned": set()}, {}, "nobody drew 6"),
    "an open draw that is not listed": ({"listed": [("c", 6, 6)]}, {}, "open=true differ"),
    "a settled draw that is listed": ({}, {"listed": [("a", 1, 2)]}, "open=true differ"),
    "a lost confirm": ({"audit": {**AUDIT, "confirmed": 0, "open": 3}}, {}, "has confirmed 0"),
    "a broken chain": ({}, {"audit": {**AFTER.audit, "intact": False}}, "has intact False"),
    "a wrong range": ({"audit": {**AUDIT, "ranges": [{"state": "voided", "first": 1, "last": 2}]}},
                      {}, "contradict"),
    "two documents": ({}, {"documents": [*AFTER.documents, (1, "a/1")]}, "more than one document"),
    "another's ref": ({}, {"refs": {1: "a/1", 5: "a/1"}}, "does not uphold document b/5"),
    "a voided document": ({}, {"voided": {2, 5, 6}}, "does not uphold document b/5"),
    "a number without a document": ({}, {"documents": [(1, "a/1")]}, "5 is neither"),
}


def test_sound_books():
    assert check_books(BEFORE, AFTER) == []


@pytest.mark.parametrize("name", SPOILT)
def test_spoilt_books(name):
    before, after, complaint = SPOILT[name]
    violations = check_books(replace(BEFORE, **before), replace(AFTER, **after))
    assert any(complaint in violation.detail for violation in violations), violations
