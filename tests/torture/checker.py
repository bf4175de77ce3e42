"""Judges a history by the promises of docs/guarantees.md. Pure: no server, no database."""

from collections import defaultdict
from dataclasses import replace
from itertools import accumulate
from math import inf

from history import OK, REFUSED, UNKNOWN, Violation
from ledger_checker import check_coverage, check_ledger

LOWERING = ("update", "delete", "rewind")
STALE_EDIT = {"stale_version", "would_repeat"}  # for an edit of a row that has since been raised


def check(history):
    """Returns every violation in the history."""
    by_prefix = defaultdict(list)
    for attempt in history.attempts:
        by_prefix[attempt.prefix].append(attempt)
    check_prefix = _check_restored_prefix if history.restores else _check_prefix
    return [violation
            for prefix in sorted({*by_prefix, *history.counters, *history.ledgers})
            for violation in check_prefix(prefix, by_prefix[prefix], history)]


def check_series(attempts):
    """Draws from series that can print alike. Only the codes count, whichever row printed them."""
    yield from check_outcomes(attempts, also={"overlap"})
    printed = {}
    for attempt in attempts:
        for code in attempt.codes:
            if code in printed:
                yield Violation("duplicate", f"{code} went to both {printed[code]} and {attempt}")
            printed[code] = attempt


def check_edits(attempts, recoveries=()):
    """One client's requests, in order. After an edit that lowered the counter to `number`, the
    row's next draw goes on from there: no witness may take the edit for a restore. And numbers
    come again only as far as an edit has asked for that.

    A recovery may undo an edit, or raise the row between a draw and the edit that follows it.
    """
    def meets_recovery(earlier, later):
        return any(began <= later.end and earlier.start <= ended for began, ended in recoveries)

    latest, drawn, spent = {}, {}, defaultdict(int)
    for attempt in (each for each in attempts if each.outcome not in REFUSED):
        prefix = attempt.prefix
        before, latest[prefix] = latest.get(prefix), attempt
        is_stale = (attempt.verb != "draw" and prefix in drawn
                    and meets_recovery(drawn[prefix], attempt))
        yield from check_outcomes([attempt], also=STALE_EDIT if is_stale else ())
        if attempt.verb in LOWERING and attempt.outcome in {OK, *UNKNOWN}:
            spent[prefix] = min(spent[prefix], attempt.number)
        if attempt.verb != "draw" or attempt.outcome != OK:
            continue
        if attempt.number <= spent[prefix]:
            yield Violation("duplicate", f"{attempt} is not above {spent[prefix]}, which was given "
                                         "out and which no edit has taken back")
        if (before and before.verb in LOWERING and before.outcome == OK
                and attempt.number != before.number + 1 and not meets_recovery(before, attempt)):
            yield Violation("raised", f"{attempt} followed {before}")
        drawn[prefix], spent[prefix] = attempt, attempt.last


def _check_prefix(prefix, attempts, history):
    counter = history.counters.get(prefix, 0)
    draws = [attempt for attempt in attempts if attempt.verb == "draw"]
    given, doubtful = _merge_retries(draws)
    yield from check_outcomes(attempts)
    yield from _check_replays(draws, given)
    yield from _check_unique(given)
    yield from _check_kept(attempts, counter)
    yield from _check_order(given)
    if prefix in history.ledgers:
        edits = [attempt for attempt in attempts if attempt.verb != "draw"]
        yield from check_ledger(prefix, history.ledgers[prefix], counter, given, doubtful, edits)
    elif not any(draw.cached for draw in draws):
        yield from _check_gaps(prefix, counter, given, doubtful)


def _check_restored_prefix(prefix, attempts, history):
    """A restore loses the keys and entries since its copy, and recovery leaves gaps."""
    counter = history.counters.get(prefix, 0)
    given, forgotten = _merge_answers([each for each in attempts if each.verb == "draw"])
    yield from check_outcomes(attempts)
    for first, second in forgotten:
        if not any(copied <= first.end and first.start <= recovered and copied <= second.end
                   for copied, recovered in history.restores):
            yield Violation("replay", f"{first} came back as {second}, though no restore lost it")
    yield from _check_unique(given)
    yield from _check_kept(attempts, counter)
    yield from _check_order(given)
    if prefix in history.ledgers:
        yield from check_coverage(prefix, history.ledgers[prefix], counter)


def _merge_answers(draws):
    """Like _merge_retries, where a key may draw anew. Returns the draws that got codes, by number,
    and the pairs of different answers that one key got in turn."""
    given, forgotten, starts, latest = [], [], {}, {}
    for index, draw in enumerate(sorted(draws, key=lambda draw: draw.start)):
        key = draw.key or index
        start = starts.setdefault(key, draw.start)
        before = latest.get(key)
        if draw.outcome == OK and (not before or before.number != draw.number):
            latest[key] = replace(draw, start=start)
            given.append(latest[key])
            if before:
                forgotten.append((before, draw))
    return sorted(given, key=lambda draw: draw.number), forgotten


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


def check_outcomes(attempts, also=()):
    for attempt in attempts:
        if attempt.outcome not in {OK, *UNKNOWN, *REFUSED, *also}:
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
