"""The checker accepts what the server may do, and names each thing that it may not."""

import pytest

from checker import check, check_edits, check_series
from history import HELD, NO_REPLY, OK, Attempt, Entry, History


def got(number, at, size=1, until=None, server=0, **more):
    """A draw that succeeded. Unless `until` says otherwise, it ends before the time `at + 1`."""
    return Attempt("P", server, at, until or at + 0.5, OK, size=size, number=number, **more)


def failed(outcome, at, **more):
    return Attempt("P", 0, at, at + 0.5, outcome, **more)


def broken_rules(counter, attempts, ledger=None, restores=()):
    history = History(attempts, {"P": counter}, {} if ledger is None else {"P": ledger}, restores)
    return {violation.rule for violation in check(history)}


# name: (the counter at the end, the attempts, the rules that they break)
HISTORIES = {
    "one after another": (4, [got(1, 0), got(2, 1, size=3)], ""),
    "concurrent, in either order": (2, [got(2, 0, until=3), got(1, 1)], ""),
    "the same code twice": (1, [got(1, 0), got(1, 0)], "duplicate"),
    "ranges that share an end": (5, [got(1, 0, size=3), got(3, 1, size=3)], "duplicate"),
    "a range inside another": (9, [got(1, 0, size=9), got(4, 1)], "duplicate"),
    "two keys, one code": (1, [got(1, 0, key="a"), got(1, 0, key="b")], "duplicate"),
    "the counter fell behind": (2, [got(1, 0, size=3)], "lost"),
    "a later draw is lower": (2, [got(2, 0), got(1, 1, server=1)], "order"),
    "lower than one far above": (3, [got(3, 0), got(2, 0, until=9), got(1, 1)], "order"),
    "an error that no fault explains": (0, [failed("internal", 0)], "error"),

    "a hole": (3, [got(1, 0), got(3, 1)], "gap"),
    "a hole at the start": (2, [got(2, 0)], "gap"),
    "a hole at the end": (2, [got(1, 0)], "gap"),
    "a counter that nobody moved": (1, [], "gap"),
    "uncertain, spent": (4, [failed("uncertain", 0, size=3), got(4, 1)], ""),
    "uncertain, not spent": (1, [failed("uncertain", 0, size=3), got(1, 1)], ""),
    "uncertain, half spent": (3, [failed("uncertain", 0, size=3), got(3, 1)], "gap"),
    "two of three lost answers": (8, [failed(NO_REPLY, 0, size=n) for n in (3, 4, 5)], ""),
    "unavailable, yet spent": (2, [failed("unavailable", 0), got(2, 1)], "gap"),
    "contention, yet spent": (1, [failed("contention", 0)], "gap"),
    "an answer lost too late": (2, [got(2, 0), failed(NO_REPLY, 1)], "gap"),
    "an answer lost too early": (3, [failed(NO_REPLY, 0), got(1, 1), got(3, 2)], "gap"),
    "one lost answer, two holes": (4, [failed(NO_REPLY, 0), got(2, 0), got(4, 0)], "gap"),

    "a replay": (2, [got(1, 0, key="a"), got(2, 1), got(1, 2, key="a")], ""),
    "a replay that differs": (2, [got(1, 0, key="a"), got(2, 1, key="a")], "replay gap"),
    "a retry finds its code": (2, [failed(NO_REPLY, 0, key="a"), got(2, 1),
                                   got(1, 2, key="a")], ""),
    "a retry draws again": (2, [failed(NO_REPLY, 0, key="a"), got(2, 1, key="a")], "gap"),
    "a retry finds what was refused": (2, [failed("unavailable", 0, key="a"), got(2, 1),
                                           got(1, 2, key="a")], "order"),

    "blocks on two servers": (200, [got(101, 0, cached=True, server=1),
                                    got(1, 1, cached=True)], ""),
    "a block runs backwards": (100, [got(2, 0, cached=True), got(1, 1, cached=True)], "order"),
    "a key bypasses the block": (101, [got(101, 0, key="a"), got(1, 1, cached=True)], ""),
    "uncached below cached": (100, [got(5, 0, cached=True), got(1, 1, server=1)], "order"),
    "a used number given back": (5, [got(5, 0, cached=True), got(5, 0, server=1)], "duplicate"),
}

DRAW = Entry("draw", 1, 2)
VOID = Entry("void", 2, 2)
# Each follows a draw of 1 and 2. name: (the counter, further attempts, the ledger, is it sound)
LEDGERS = {
    "one draw": (2, [], [DRAW], True),
    "empty": (2, [], [], False),
    "written twice": (2, [], [DRAW, DRAW], False),
    "short of the counter": (3, [], [DRAW], False),
    "a number left out": (4, [got(4, 1)], [DRAW, Entry("draw", 4, 4)], False),
    "out of order": (3, [got(3, 1)], [Entry("draw", 3, 3), DRAW], False),
    "the wrong key": (3, [got(3, 1, key="a")], [DRAW, Entry("draw", 3, 3, "b")], False),
    "a lost answer": (3, [failed(NO_REPLY, 1)], [DRAW, Entry("draw", 3, 3)], True),
    "a lost answer, twice": (4, [failed(NO_REPLY, 1)],
                             [DRAW, Entry("draw", 3, 3), Entry("draw", 4, 4)], False),
    "a refused draw": (3, [failed("unavailable", 1, key="a")],
                       [DRAW, Entry("draw", 3, 3, "a")], False),
    "a jump": (9, [got(9, 1, verb="advance")], [DRAW, Entry("jump", 3, 9)], True),
    "a refused jump": (9, [failed("unavailable", 1, verb="advance", number=9)],
                       [DRAW, Entry("jump", 3, 9)], False),
    "a draw booked as a jump": (3, [got(3, 1), got(3, 1, verb="advance")],
                                [DRAW, Entry("jump", 3, 3)], False),
    "a void, repeated": (2, [got(2, 1, verb="void"), got(2, 2, verb="void")], [DRAW, VOID], True),
    "a void written twice": (2, [got(2, 1, verb="void")], [DRAW, VOID, VOID], False),
    "a void that is missing": (2, [got(2, 1, verb="void")], [DRAW], False),
    "an uncertain void": (2, [failed("uncertain", 1, verb="void", number=2)], [DRAW], True),
    "a refused void": (2, [failed("unavailable", 1, verb="void", number=2)], [DRAW, VOID], False),
}

# The copy is made at time 10, and recovery ends at 20. Otherwise like HISTORIES.
RESTORES = {
    "a gap": (90, [got(1, 11), failed(HELD, 15), got(90, 21)], ""),
    "a code again": (1, [got(1, 11), got(1, 21)], "duplicate"),
    "a cached code again": (5, [got(5, 21), got(5, 22, cached=True, server=1)], "duplicate"),
    "a counter left behind": (1, [got(2, 11)], "lost"),
    "a lower number": (5, [got(5, 11), got(3, 21)], "order"),
    "a hold after the recovery": (0, [failed("would_repeat", 21)], "error"),
    "a key that the copy has": (1, [got(1, 0, key="a"), got(1, 21, key="a")], ""),
    "a key that it lacks": (2, [got(1, 11, key="a"), got(2, 21, key="a"), got(2, 22, key="a")], ""),
    "a key lost before the copy": (2, [got(1, 0, key="a"), got(2, 21, key="a")], "replay"),
    "a key lost after recovery": (2, [got(1, 21, key="a"), got(2, 22, key="a")], "replay"),
    "a lost key takes another's code": (2, [got(1, 11, key="a"), got(2, 12),
                                            got(2, 21, key="a")], "duplicate"),
}

# name: (one client's attempts, the rules that they break)
EDITS = {
    "lowered": ([got(9, 0), got(3, 1, verb="update"), got(4, 2)], ""),
    "raised again": ([got(9, 0), got(3, 1, verb="update"), got(10, 2)], "raised"),
    "raised after a refusal": ([got(0, 1, verb="delete"), failed("busy", 2), got(10, 3)], "raised"),
    "a rewind undone": ([got(3, 1, verb="rewind"), got(104, 2)], "raised"),
    "a lost answer between": ([got(3, 1, verb="rewind"), failed(NO_REPLY, 2), got(5, 3)], ""),
    "an edit in doubt": ([failed("uncertain", 1, verb="update", number=3), got(10, 2)], ""),
    "held": ([got(3, 1, verb="update"), failed("would_repeat", 2)], "error"),
    "lowered by nobody": ([got(9, 0), got(9, 1)], "duplicate"),
    "lowered by a refused edit": ([got(9, 0), failed("busy", 1, verb="delete"), got(1, 2)],
                                  "duplicate"),
    "lowered by an edit in doubt": ([got(9, 0), failed(NO_REPLY, 1, verb="delete"), got(1, 2)], ""),
    # A copy goes back at time 10, and recovery ends at 20.
    "undone by a restore": ([got(9, 0), got(3, 1, verb="update"), got(10, 21)], ""),
    "undone after the recovery": ([got(9, 0), got(3, 21, verb="update"), got(10, 22)], "raised"),
    "a restore goes below the edit": ([got(9, 0), got(3, 1, verb="update"), got(3, 21)],
                                      "duplicate"),
    "a restore repeats the edit": ([got(0, 0, verb="delete"), got(1, 1), got(1, 21)], "duplicate"),
    "a rewind across a recovery": ([got(9, 0), failed("would_repeat", 21, verb="rewind")], ""),
    "a rewind after it": ([got(9, 21), failed("would_repeat", 22, verb="rewind")], "error"),
}

SERIES = {
    "a refusal": ([got(0, 0, codes=("A1",)), failed("overlap", 1), got(0, 2, codes=("A2",))], ""),
    "two rows, one code": ([got(0, 0, codes=("A1", "A2")),
                            Attempt("Q", 0, 1, 2, OK, codes=("A2",))], "duplicate"),
    "another error": ([failed("exhausted", 0)], "error"),
}


@pytest.mark.parametrize("name", HISTORIES)
def test_history(name):
    counter, attempts, rules = HISTORIES[name]
    assert broken_rules(counter, attempts) == set(rules.split())


@pytest.mark.parametrize("name", LEDGERS)
def test_ledger(name):
    counter, attempts, ledger, sound = LEDGERS[name]
    rules = broken_rules(counter, [got(1, 0, size=2), *attempts], ledger)
    assert rules == (set() if sound else {"ledger"})


@pytest.mark.parametrize("name", RESTORES)
def test_restore(name):
    counter, attempts, rules = RESTORES[name]
    assert broken_rules(counter, attempts, restores=[(10, 20)]) == set(rules.split())


def test_a_jump_must_cover_what_recovery_raised():
    attempts, restores = [got(1, 0, size=2), got(3, 11)], [(10, 20)]
    assert broken_rules(3, attempts, [DRAW, Entry("jump", 3, 3)], restores) == set()
    assert broken_rules(3, attempts, [DRAW], restores) == {"ledger"}


@pytest.mark.parametrize("name", EDITS)
def test_edits(name):
    attempts, rules = EDITS[name]
    violations = check_edits(attempts, recoveries=[(10, 20)])
    assert {violation.rule for violation in violations} == set(rules.split())


@pytest.mark.parametrize("name", SERIES)
def test_series(name):
    attempts, rules = SERIES[name]
    assert {violation.rule for violation in check_series(attempts)} == set(rules.split())


def test_a_row_that_is_gone_has_lost_its_numbers():
    assert [violation.rule for violation in check(History([got(1, 0)]))] == ["lost"]


def test_prefixes_count_separately():
    other = Attempt("Q", 0, 1, 2, OK, number=1)
    assert check(History([got(1, 0), other], {"P": 1, "Q": 1})) == []
