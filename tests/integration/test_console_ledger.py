"""The console's Ledger and Audit screens."""

import csv
import shutil

import pytest
from console_browser import RULES, SECRETS, TOKENS, stored
from selenium.webdriver.common.keys import Keys

pytest_plugins = ["console_browser"]

CODES = "td.lead"
KINDS = "td.kind"
SEARCH = "Code or number"


def invoices(server, year, size, branch="BER"):
    return server.call("generate", series="invoice", date=f"{year}-03-04", size=size,
                       vars={"branch": branch}).data


def test_a_number_or_a_code_of_another_year_is_found(page, office):
    invoices(office, 2024, 7)
    invoices(office, 2025, 40)
    invoices(office, 2025, 2)
    page.open(office.url("/#ledger"))
    page.enter(SEARCH, "41")
    page.sees("Pick the sequence that this number belongs to")
    page.choose("Series", "invoice")
    page.expect(CODES, ["INV-BER-2025-00041 – INV-BER-2025-00042"])
    assert page.options("Sequence") == ["INV-BER-2025-", "INV-BER-2024-"]
    page.enter(SEARCH, " INV-BER-2024-00003 ")
    page.expect(CODES, ["INV-BER-2024-00001 – INV-BER-2024-00007"])
    page.sees("The code belongs to this sequence")
    page.enter(SEARCH, "43")
    page.sees("No ledger entry covers 43")
    page.enter(SEARCH, "")
    page.expect(KINDS, ["Drawn", "Drawn"])
    page.enter("From", "2025-03-05")
    page.sees("Nothing matches")

    page.open(office.url("/#ledger?series=invoice&date=2024-01-01&vars.branch=BER"))
    page.expect(CODES, ["INV-BER-2024-00001 – INV-BER-2024-00007"])


def test_a_prefix_that_ends_in_a_space_leads_to_its_ledger_and_audit(page, serve, sqlite):
    server = serve(sqlite, series=[{"name": "bill", "pattern": "RE {yyyy} {n:4}", "ledger": True}])
    server.call("next", series="bill", date="2025-03-04").data
    page.open(server.url())
    page.click("Ledger")
    page.click("Void")
    page.enter("Reason", "misprint" + Keys.ENTER)
    page.expect("td.lead s", ["RE 2025 0001"] * 2)
    page.click("Audit")
    page.expect(".legend strong", ["0", "0", "1", "0", "0", "0"])
    page.go("Ledger")
    page.expect(KINDS, ["Voided", "Drawn"])


def test_a_sequence_that_does_not_exist_is_said_so_and_not_exported(page, office):
    page.open(office.url("/#ledger?prefix=INV-2062-"))
    page.sees("There is no such sequence: INV-2062-", ".results")
    page.click("Export CSV")
    page.sees("There is no such sequence: INV-2062-", ".outcome")
    assert list(page.downloads.iterdir()) == []


@pytest.mark.parametrize("pattern", [
    "INV{n:5}", "INV{yy}{MM}/{n:3}/{dd}", "INV7-{n:4}{check:luhn}", "{n:4}{check:gs1}",
    "INV{yy}{MM}-{n:3}-{dd}{check:mod97}X"])
def test_void_takes_the_number_that_was_found_in_a_batch(page, serve, sqlite, pattern):
    series = {"name": "bill", "pattern": pattern, "restart": "never", "ledger": True}
    server = serve(sqlite, series=[series])
    server.call("generate", series="bill", size=145).data
    batch = server.call("generate", series="bill", size=10).data
    page.open(server.url("/#ledger?series=bill&code=00152"))
    page.click("Void")
    page.expect("dialog output", [batch[6]])
    page.enter("Reason", "misprint" + Keys.ENTER)
    page.expect(KINDS, ["Voided", "Drawn"])
    void = server.call("ledger/page", series="bill", kind="void").data["records"]
    assert [(entry["first"], entry["last"]) for entry in void] == [(152, 152)]


def test_confirm_and_void_say_what_was_done_before(page, serve, sqlite):
    server = serve(sqlite, rules=RULES, tokens=TOKENS)
    server.call("generate", SECRETS["generate"], prefix="INV", size=9).data
    server.call("ledger/void", SECRETS["generate"], prefix="INV", code="INV0001",
                reason="torn").data
    page.open(server.url("/#ledger?prefix=INV"))
    page.sign_in(SECRETS["admin"])
    page.expect("td.lead s", ["INV0001", "INV0001"])
    page.click("Void")
    assert page.value("Code") == "", "of a batch, no code is chosen for the user"
    page.enter("Code", "10")
    page.enter("Reason", "  " + Keys.ENTER)
    page.expect(".problem", ["That is not one of INV0001 – INV0009.", "This is needed."])
    page.enter("Code", "1")
    page.enter("Reason", "lost" + Keys.ENTER)
    page.sees("INV0001 was already voided by generate-user", "dialog")
    page.sees("Reason: torn", "dialog")
    page.enter("Code", "7")
    page.enter("Up to code", "INV0009")
    page.sees("3 codes will be voided", "dialog")
    page.press(Keys.ENTER)
    page.expect(CODES, ["INV0007 – INV0009", "INV0001", "INV0001 – INV0009"])

    for code, ref, outcome in [("2", "doc-2", "Confirmed INV0002"),
                               ("2", "doc-2", "already confirmed by admin-user"),
                               ("2", "doc-3", "with another reference"),
                               ("8", "", "A voided code can be neither confirmed")]:
        if not page.texts("dialog"):
            page.click("Confirm")
        page.enter("Code", code)
        page.enter("Reference", ref + Keys.ENTER)
        page.sees(outcome)
    page.click("Cancel")
    page.expect(".states .state", ["Open 4", "Confirmed 1", "Voided 4"])


def test_the_last_jump_can_be_rewound(page, office):
    office.call("next", prefix="INV").data
    office.call("advance", prefix="INV", sequence=5000).data
    page.open(office.url("/#ledger?prefix=INV"))
    page.click("Rewind")
    page.expect("dialog output", ["INV0002"])
    page.enter("Reason", "typo" + Keys.ENTER)
    page.expect(KINDS, ["Rewound", "Skipped", "Drawn"])
    assert stored(office, "INV")["sequence"] == 1


def test_times_have_their_zone_and_exports_their_sequence(page, office, sqlite):
    invoices(office, 2025, 3)
    office.call("advance", prefix="INV-BER-2025-", sequence=9, reason="旧系统").data
    sqlite.sql("UPDATE mdm_sequence SET update_time = '2025-12-31 20:00:00'")
    page.open(office.url(), zone="Asia/Kolkata")
    page.expect("td.time", ["2026-01-01 01:30:00 UTC+5:30"])
    page.go("Ledger")
    page.choose("Series", "invoice")
    page.expect(KINDS, ["Skipped", "Drawn"])
    assert [time.split()[-1] for time in page.texts("td.time")] == ["UTC+5:30"] * 2
    page.click("Export CSV")
    rows = csv.DictReader(page.downloaded("ledger-INV-BER-2025.csv").splitlines())
    assert [(row["first"], row["reason"]) for row in rows] == [("1", ""), ("4", "旧系统")]


def stretches(page):
    """Each painted stretch: its title, and where it begins and ends in per cent of the line."""
    return page.script("""
        const line = document.querySelector('.line').getBoundingClientRect();
        const at = (x) => Math.round(100 * (x - line.left) / line.width);
        return [...document.querySelectorAll('.stretch')].map((node) =>
            [node.title, at(node.getBoundingClientRect().left),
             at(node.getBoundingClientRect().right)]);""")


def test_the_audit_of_a_year_draws_the_line_and_leads_to_the_entries(page, office):
    row = {"prefix": "INV-BER-2025-"}
    invoices(office, 2024, 1)
    invoices(office, 2025, 1, "MUC")
    for code in invoices(office, 2025, 2):
        office.call("ledger/confirm", **row, code=code).data
    batch = invoices(office, 2025, 5)
    office.call("ledger/void", **row, code=batch[1], lastCode=batch[2], reason="jam").data
    office.call("advance", **row, sequence=10, reason="paper forms").data

    page.open(office.url("/#audit"))
    page.expect(".audit h2", ["INV-BER-2025-", "INV-MUC-2025-"])
    assert page.options("Year") == ["2025", "2024", "All"]
    page.sees("Every number is accounted for")
    page.choose("branch", "BER")
    page.expect(".legend strong", ["2", "3", "2", "3", "0", "0"])
    assert stretches(page) == [["Confirmed", 0, 100], ["Open 3 – 7", 20, 70],
                               ["Voided 4 – 5", 30, 50], ["Skipped 8 – 10", 70, 100]]
    page.driver.find_element("css selector", ".stretch.skipped").click()
    page.expect("td.name", ["paper forms"])
    page.driver.back()
    page.click("3\nOpen")
    page.expect(CODES, [f"{batch[0]} – {batch[4]}"])
    page.driver.back()
    page.choose("Year", "2024")
    page.expect(".audit h2", ["INV-BER-2024-"])


def test_the_audit_shows_tampering_and_checks_a_seal(page, office, sqlite):
    for _ in range(3):
        office.call("next", prefix="INV").data
    head = office.call("ledger/audit", prefix="INV").data["head"]
    page.open(office.url("/#audit?prefix=INV"))
    page.expect(".audit .badge", ["Complete", "Intact"])
    page.click("Seal")
    page.sees(head)
    page.enter("An earlier seal", head + Keys.ENTER)
    page.sees("The entries up to that seal are unchanged")
    page.enter("An earlier seal", "0" * 64 + Keys.ENTER)
    page.sees("does not match that seal")

    sqlite.sql("DELETE FROM micro_seq_ledger WHERE id = 2")
    page.click("Audit")
    page.expect(".audit .badge", ["Numbers are missing", "Altered"])
    page.sees("Sequences that need attention: 1 of 1")
    page.sees("changed behind the server's back, at entry 3")
    page.expect(".gaps td.now", ["Unaccounted for"])


def test_the_audit_shows_what_a_restore_has_lost(page, serve, sqlite, tmp_path):
    server = serve(sqlite, rules=[{"match": "INV", "ledger": True}])
    server.call("next", prefix="INV").data
    server.stop()
    shutil.copy(sqlite.path, tmp_path / "backup")
    server.start()
    server.call("generate", prefix="INV", size=3).data
    server.stop()
    shutil.copy(tmp_path / "backup", sqlite.path)
    server.start()
    assert server.call("next", prefix="INV").data == "INV0005"

    page.open(server.url("/#audit?prefix=INV"))
    page.expect(".audit .badge", ["Numbers are missing", "Intact"])
    page.expect(".legend strong", ["0", "2", "0", "0", "3", "0"])
    page.expect(".gaps td.now", ["Lost in a restore"])


def test_a_sequence_without_a_ledger_does_not_pass_the_audit(page, office):
    office.call("next", prefix="ORD").data
    page.open(office.url("/#audit?prefix=ORD"))
    page.sees("keeps no ledger")
    page.sees("need attention")
