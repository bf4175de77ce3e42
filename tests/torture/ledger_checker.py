"""Holds one prefix's ledger against its counter and against what the clients saw."""

from collections import Counter

from history import OK, REFUSED, Violation


def check_ledger(prefix, entries, counter, given, doubtful, edits):
    """`given` are the draws that got codes; `doubtful`, those whose answer was lost."""
    for problems in (_coverage(entries, counter), _draws(entries, given, doubtful),
                     _jumps(entries, edits), _voids(entries, edits)):
        for problem in problems:
            yield Violation("ledger", f"{prefix}: {problem}")


def check_coverage(prefix, entries, counter):
    return [Violation("ledger", f"{prefix}: {problem}") for problem in _coverage(entries, counter)]


def _coverage(entries, counter):
    """In the order written, draws and jumps cover 1 to the counter, each number once."""
    reached = 0
    for entry in entries:
        if entry.kind != "void":
            if entry.first != reached + 1 or entry.last < entry.first:
                yield f"{entry} follows number {reached}"
            reached = entry.last
    if reached != counter:
        yield f"the entries end at {reached}, the counter at {counter}"


def _draws(entries, given, doubtful):
    unmatched = {(draw.number, draw.last, draw.key): draw for draw in given}
    unseen = Counter((draw.size, draw.key) for draw in doubtful)
    for entry in entries:
        if entry.kind == "draw" and not unmatched.pop((entry.first, entry.last, entry.key), None):
            request = (entry.last - entry.first + 1, entry.key)
            unseen[request] -= 1
            if unseen[request] < 0:
                yield f"no request accounts for {entry}"
    for draw in unmatched.values():
        yield f"no entry for {draw}"


def _jumps(entries, edits):
    targets = {edit.number for edit in edits
               if edit.verb == "advance" and edit.outcome not in REFUSED}
    for entry in entries:
        if entry.kind == "jump" and entry.last not in targets:
            yield f"no advance accounts for {entry}"


def _voids(entries, edits):
    voids = [edit for edit in edits if edit.verb == "void" and edit.outcome not in REFUSED]
    allowed = {(void.number, void.number) for void in voids}
    written = Counter((entry.first, entry.last) for entry in entries if entry.kind == "void")
    for span, count in written.items():
        if count > 1 or span not in allowed:
            yield f"no request accounts for {count} void entries of {span}"
    for void in voids:
        if void.outcome == OK and (void.number, void.number) not in written:
            yield f"no entry for {void}"
