"""Judges a history by the promises of docs/guarantees.md. Pure: no server, no database."""

from collections import defaultdict
from dataclasses import replace
from itertools import accumulate
from math import inf

from history import OK, REFUSED, UNKNOWN, Violation
from ledger_checker import check_ledger


def check(history):
    """Returns every violation in the history."""
    by_prefix = defaultdict(list)
    for attempt in history.attempts:
        by_prefix[attempt.prefix].append(attempt)
    return [violation
            for prefix in sorted({*by_prefix, *history.counters, *history.ledgers})
            for violation in _check_prefix(prefix, by_prefix[prefix], history)]


def _check_prefix(prefix, attempts, history):
    counter = history.counters.get(prefix, 0)
    draws = [attempt for attempt in attempts if attempt.verb == "draw"]
    given, doubtful = _merge_retries(draws)
    yield from _check_outcomes(attempts)
    yield from _check_replays(draws, given)
    yield from _check_unique(given)
    yield from _check_kept(attempts, counter)
    yield from _check_order(given)
    if prefix in history.ledgers:
        edits = [attempt for attempt in attempts if attempt.verb != "draw"]
        yield from check_ledger(prefix, history.ledgers[prefix], counter, given, doubtful, edits)
    elif not any(draw.cached for draw in draws):
        yield from _check_gaps(prefix, counter, given, doubtful)


def _merge_retries(draws):
    """Returns the draws that got codes, by number, and those that may have spent some unseen.

    The attempts under one key are one draw, which took effect between the start of the first
    that was not refused and the end of the first that succeeded.
    """
    groups = defaultdict(list)
    for index, draw in enumerate(draws):
        if draw.outcome == OK or draw.outcome in UNKNOWN:
            groups[draw.key or index].append(draw)
    given, doubtful = [], []
    for group in groups.values():
        start = min(draw.start for draw in group)
        answered = [draw for draw in group if draw.outcome == OK]
        if answered:
            given.append(replace(min(answered, key=lambda draw: draw.end), start=start))
        else:
            doubtful.append(replace(max(group, key=lambda draw: draw.end), start=start))
    return sorted(given, key=lambda draw: draw.number), doubtful


def _check_outcomes(attempts):
    for attempt in attempts:
        if attempt.outcome not in {OK, *UNKNOWN, *REFUSED}:
            yield Violation("error", f"no fault explains {attempt}")


def _check_replays(draws, given):
    first_answer = {draw.key: draw for draw in given if draw.key}
    for draw in draws:
        if draw.key and draw.outcome == OK and draw.number != first_answer[draw.key].number:
            yield Violation("replay", f"{first_answer[draw.key]} came back as {draw}")


def _check_unique(given):
    highest = None
    for draw in given:
        if highest and draw.number <= highest.last:
            yield Violation("duplicate", f"{draw.number} went to both {highest} and {draw}")
        if not highest or draw.last > highest.last:
            highest = draw


def _check_kept(attempts, counter):
    for attempt in attempts:
        if attempt.outcome == OK and attempt.last > counter:
            yield Violation("lost", f"the counter ended at {counter}, below {attempt}")


def _check_order(given):
    """No draw may lie below one that ended before it started.

    A draw from a cached block is only held to the cached draws of its own server.
    """
    earliest = {}  # of the draws with higher numbers, the first to end: by server, and of "all"
    for draw in reversed(given):
        above = earliest.get(draw.server if draw.cached else "all")
        if above and above.end < draw.start:
            yield Violation("order", f"{draw} started after the end of {above}")
        for scope in ("all", draw.server) if draw.cached else ("all",):
            if scope not in earliest or draw.end < earliest[scope].end:
                earliest[scope] = draw


def _check_gaps(prefix, counter, given, doubtful):
    """Each run of numbers that nobody got must be exactly some draws whose answer was lost.

    Refused draws explain nothing, and nor do keyed draws that were retried to success. So this
    is also the check that `unavailable` spent nothing and that keyed draws leave no gap.
    """
    # Item i of each list is about the space below given[i]; the last, about that above them all.
    lows = accumulate((draw.last for draw in given), max, initial=0)
    highs = [draw.number for draw in given] + [counter + 1]
    opened = accumulate((draw.start for draw in given), max, initial=-inf)
    closed = list(accumulate((draw.end for draw in reversed(given)), min, initial=inf))[::-1]
    explained = 0
    for low, high, since, until in zip(lows, highs, opened, closed):
        missing = high - low - 1
        if missing <= 0:
            continue
        sizes = [draw.size for draw in doubtful if draw.end >= since and draw.start <= until]
        if _some_add_up_to(missing, sizes):
            explained += missing
        else:
            yield Violation("gap", f"nobody got {prefix} {low + 1} to {high - 1}; the draws "
                                   f"with an unknown outcome at that time had sizes {sizes}")
    if explained > sum(draw.size for draw in doubtful):
        yield Violation("gap", f"{prefix} skipped {explained} numbers, more than all its draws "
                               "with an unknown outcome asked for")


def _some_add_up_to(total, sizes):
    reachable = 1  # bit n is set if some of the sizes so far add up to n
    for size in sizes:
        reachable |= reachable << size
    return bool(reachable >> total & 1)
