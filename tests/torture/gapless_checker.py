"""Holds a gapless sequence's invoices against the promise and the audit. Pure, like checker.py."""

from collections import Counter

from history import Violation


def check_journal(journal):
    prefix, audit = journal.prefix, journal.audit
    # A restore takes invoices out of the table, but their codes have been used.
    uses = Counter(invoice.number for invoice in {*journal.stored, *journal.acknowledged})
    for number, count in sorted(uses.items()):
        if count > 1:
            yield Violation("duplicate", f"{prefix}{number} is on {count} committed invoices")

    numbers = [invoice.number for invoice in journal.stored]
    # Under `serial`, an invoice is inserted only after the transaction before it has ended.
    for earlier, later in zip(numbers, numbers[1:]):
        if journal.is_serial and later < earlier:
            yield Violation("order", f"{prefix}{later} was committed after {prefix}{earlier}")

    expected = {"intact": True, "released": 0, "voided": 0, "unaccounted": 0}
    if not journal.was_restored:
        expected.update(confirmed=len(numbers), sequence=len(numbers), complete=True)
        for number in sorted(set(range(1, audit["sequence"] + 1)) - set(numbers)):
            yield Violation("gap", f"{prefix}{number} is on no invoice")
    for name, value in expected.items():
        if audit[name] != value:
            yield Violation("ledger", f"audit of {prefix}: {name} {audit[name]}, not {value}")
