"""The checker of gapless invoices passes sound journals, and names what is wrong with others."""

import pytest

from gapless_checker import check_journal
from history import Invoice, Journal


def broken_rules(numbers, acknowledged=(), is_serial=True, was_restored=False, **audit):
    stored = [Invoice("G", number, f"t{index}") for index, number in enumerate(numbers)]
    sound = {"sequence": max(numbers), "confirmed": len(set(numbers)), "released": 0, "voided": 0,
             "unaccounted": 0, "complete": True, "intact": True}
    journal = Journal("G", is_serial, stored, [*stored[:2], *acknowledged], {**sound, **audit},
                      was_restored)
    return {violation.rule for violation in check_journal(journal)}


def test_sound_journals():
    assert broken_rules([1, 2, 3]) == set()
    assert broken_rules([2, 3, 1], is_serial=False) == set()
    assert broken_rules([1, 3], [Invoice("G", 2, "lost")], was_restored=True) == set()


def test_a_number_on_two_invoices():
    assert "duplicate" in broken_rules([1, 2, 2])
    assert broken_rules([1, 2], [Invoice("G", 2, "lost")], was_restored=True) == {"duplicate"}


def test_a_number_on_no_invoice():
    assert "gap" in broken_rules([1, 3])
    assert "gap" in broken_rules([1, 2], sequence=3)


def test_serial_numbers_out_of_order():
    assert broken_rules([1, 3, 2]) == {"order"}


@pytest.mark.parametrize("audit", [{"confirmed": 1}, {"released": 1}, {"intact": False},
                                   {"complete": False}], ids=str)
def test_an_audit_that_disagrees(audit):
    assert broken_rules([1, 2], **audit) == {"ledger"}
