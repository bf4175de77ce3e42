"""Holds a billing application's books against the server's audit. Pure, like checker.py."""

from collections import Counter

from history import Violation


def check_books(before, after):
    """The books when the clients had stopped, and after what was open had been settled."""
    unseen = [draw for draw in before.listed if draw[0] in before.abandoned]
    draws = sorted({*before.answers, *unseen})
    drawn = Counter(number for _, first, last in draws for number in range(first, last + 1))
    skipped = set(range(1, before.audit["sequence"] + 1)) - set(drawn)
    problems = [*_draws(draws, drawn), *_skips(skipped, before.advances),
                *_audit("before", before, draws, set(drawn), skipped),
                *_audit("after", after, draws, set(drawn), skipped),
                *_documents(after, set(drawn))]
    return [Violation("billing", problem) for problem in problems]


def _repeated(items):
    return [item for item, count in Counter(items).items() if count > 1]


def _draws(draws, drawn):
    for key in _repeated(key for key, _, _ in draws):
        yield f"key {key} drew more than once"
    for number in _repeated(drawn.elements()):
        yield f"{number} was drawn more than once"


def _skips(skipped, advances):
    for number in skipped:
        if number + 1 not in skipped and number not in advances:
            yield f"nobody drew {number}, and no advance ended there"


def _audit(when, books, draws, drawn, skipped):
    unsettled = drawn - books.confirmed - books.voided
    expected = {"since": 1, "confirmed": len(books.confirmed - books.voided),
                "open": len(unsettled), "voided": len(books.voided), "skipped": len(skipped),
                "unaccounted": 0, "complete": True, "intact": True, "unsealed": 0,
                "sequence": len(drawn) + len(skipped)}
    for name, value in expected.items():
        if books.audit[name] != value:
            yield f"{when} settling, the audit has {name} {books.audit[name]}, the books {value}"
    for stretch in books.audit["ranges"]:
        numbers = {"voided": books.voided, "skipped": skipped}.get(stretch["state"], set())
        if not numbers.issuperset(range(stretch["first"], stretch["last"] + 1)):
            yield f"{when} settling, the books contradict the audit's {stretch}"
    still_open = [draw for draw in draws if unsettled.intersection(range(draw[1], draw[2] + 1))]
    if sorted(books.listed) != still_open:
        yield (f"{when} settling, the books and open=true differ in "
               f"{sorted(set(books.listed) ^ set(still_open))[:10]}")


def _documents(books, drawn):
    """In the end, a number that was drawn is on one document, or else is voided."""
    for number in _repeated(number for number, _ in books.documents):
        yield f"{number} is on more than one document"
    for number, ref in books.documents:
        if number in books.voided or books.refs.get(number) != ref:
            yield f"the ledger does not uphold document {ref} with number {number}"
    for number in drawn - books.voided - {number for number, _ in books.documents}:
        yield f"{number} is neither on a document nor voided"
