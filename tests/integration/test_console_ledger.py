"""The console's Ledger and Audit screens."""

import contextlib
import csv
import shutil

import pytest
from console_browser import RULES, SECRETS, SERIES, TOKENS, stored, this_year
from selenium.webdriver.common.keys import Keys

from harness import wait_until

pytest_plugins = ["console_browser"]

CODES = "td.lead"
KINDS = "td.kind"
SEARCH = "Code or number"


def invoices(server, year, size, branch="BER"):
    return server.call("generate", series="invoice", date=f"{year}-03-04", size=size,
                       vars={"branch": branch}).data


def test_a_number_or_a_code_of_another_year_is_found(page, serve, sqlite):
    office = serve(sqlite, rules=RULES, series=SERIES)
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
    page.enter(SEARCH, "inv-ber-2025-41")
    page.expect(CODES, ["INV-BER-2025-00041 – INV-BER-2025-00042"])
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
    page.open(server.url("/#sequences"))
    page.pick("Ledger")
    page.pick("Void")
    page.enter("Reason", "misprint" + Keys.ENTER)
    page.expect("td.lead s", ["RE 2025 0001"] * 2)
    page.click("Audit")
    page.expect(".legend strong", ["0", "0", "1", "0", "0", "0", "0"])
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
def test_void_takes_a_code_of_the_batch_that_a_number_has_found(page, serve, sqlite, pattern):
    series = {"name": "bill", "pattern": pattern, "restart": "never", "ledger": True}
    server = serve(sqlite, series=[series])
    server.call("generate", series="bill", size=145).data
    batch = server.call("generate", series="bill", size=10).data
    page.open(server.url("/#ledger?series=bill&code=00152"))
    page.pick("Void")
    if pattern != "INV{n:5}":
        assert page.value("Code") == "", "only the server can spell such a code"
        page.enter("Code", batch[6])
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
    page.pick("Void")
    assert page.value("Code") == "", "of a batch, no code is chosen for the user"
    page.enter("Reason", "  " + Keys.ENTER)
    page.expect(".problem", ["This is needed.", "This is needed."])
    page.enter("Code", "1")
    page.enter("Reason", "lost" + Keys.ENTER)
    page.sees("INV0001 was already voided by generate-user", "dialog")
    page.sees("Reason: torn", "dialog")
    page.enter("Code", "7")
    page.enter("Up to code", "INV0009")
    page.expect(".tally strong", ["3", "0", "0", "0"])
    page.press(Keys.ENTER)
    page.expect(CODES, ["INV0007 – INV0009", "INV0001", "INV0001 – INV0009"])

    for code, ref, outcome in [("2", "doc-2", "Confirmed INV0002"),
                               ("2", "doc-2", "already confirmed by admin-user"),
                               ("2", "doc-3", "with another reference"),
                               ("8", "", "was already voided by admin-user")]:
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
    page.sees("Numbers taken back: 4,999", "dialog")
    page.enter("Reason", "typo" + Keys.ENTER)
    page.expect(KINDS, ["Rewound", "Skipped", "Drawn"])
    assert stored(office, "INV")["sequence"] == 1


def test_times_have_their_zone_and_exports_their_sequence(page, office, sqlite):
    invoices(office, 2025, 3)
    office.call("advance", prefix="INV-BER-2025-", sequence=9, reason="旧系统").data
    sqlite.sql("UPDATE mdm_sequence SET update_time = '2025-12-31 20:00:00'")
    page.open(office.url("/#sequences"), zone="Asia/Kolkata")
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


def test_the_audit_of_a_year_draws_the_line_and_leads_to_the_entries(page, serve, sqlite):
    office = serve(sqlite, rules=RULES, series=SERIES)
    row = {"prefix": "INV-BER-2025-"}
    invoices(office, 2024, 1)
    invoices(office, 2025, 1, "MUC")
    for code in invoices(office, 2025, 2):
        office.call("ledger/confirm", **row, code=code).data
    batch = invoices(office, 2025, 5)
    office.call("ledger/void", **row, code=batch[1], lastCode=batch[2], reason="jam").data
    office.call("advance", **row, sequence=10, reason="paper forms").data

    page.open(office.url("/#audit?series=invoice&year=2025"))
    page.expect(".audit h2", ["INV-MUC-2025-", "INV-BER-2025-"])
    page.sees("Open: 4", ".verdict .warning")
    page.choose("branch", "BER")
    page.expect(".legend strong", ["2", "3", "2", "3", "0", "0", "0"])
    assert stretches(page) == [["Confirmed", 0, 100], ["Open 3", 20, 30], ["Open 6 – 7", 50, 70],
                               ["Voided 4 – 5", 30, 50], ["Skipped 8 – 10", 70, 100]]
    page.driver.find_element("css selector", ".stretch.skipped").click()
    page.expect("td.name", ["paper forms"])
    page.driver.back()
    page.click("3\nOpen")
    page.expect(CODES, [f"{batch[0]} – {batch[4]}"])
    page.driver.back()
    page.choose("Year", "2024")
    page.expect(".audit h2", ["INV-BER-2024-"])
    page.choose("Year", "All")
    page.expect(".audit h2", ["INV-BER-2024-", "INV-BER-2025-"])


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
    page.expect(".legend strong", ["0", "2", "0", "0", "0", "3", "0"])
    page.expect(".gaps td.now", ["Lost in a restore"])
    page.sees("Open: 2 · Lost in a restore: 3", ".verdict .bad")


def test_a_sequence_without_a_ledger_does_not_pass_the_audit(page, office):
    office.call("next", prefix="ORD").data
    page.open(office.url("/#audit?prefix=ORD"))
    page.sees("keeps no ledger")
    page.sees("need attention")


def batch_with_six_confirmed(page, office):
    office.call("generate", prefix="INV", size=10).data
    for first, last in [(1, 2), (4, 7)]:
        office.call("ledger/confirm", prefix="INV", code=f"INV{first:04}", lastCode=f"INV{last:04}",
                    ref="earlier").data
    page.open(office.url("/#ledger?prefix=INV"))
    page.expect(".open-numbers", ["Open: 3, 8 – 10"])


@pytest.mark.parametrize("verb, tick, states", [
    ("Confirm", None, ["Confirmed"]),
    ("Void", None, ["Confirmed 6", "Voided 4"]),
    ("Void", "Void the confirmed codes too.", ["Confirmed 2", "Voided 8"])])
def test_the_open_codes_of_a_batch_are_settled_together(page, office, verb, tick, states):
    batch_with_six_confirmed(page, office)
    (page.pick if verb == "Void" else page.click)(verb)
    page.expect(".choices button", ["INV0003", "INV0008 – INV0010", "All that are open"])
    page.click("All that are open")
    page.expect(".tally strong", ["4", "4", "0", "0"])
    page.enter("Reason" if verb == "Void" else "Reference", "later")
    if tick:
        page.click(tick)
    page.click(verb)
    page.expect(".states .state", states)


def test_a_confirmed_code_is_voided_only_with_a_tick(page, office):
    batch_with_six_confirmed(page, office)
    page.click("Void a code")
    page.enter("Code", "INV0001")
    page.enter("Reason", "wrong" + Keys.ENTER)
    page.expect(".problem", ["Tick this to go on."])
    assert office.call("ledger/audit", prefix="INV").data["voided"] == 0


def test_a_range_whose_counts_have_changed_is_not_voided_unseen(page, office):
    batch_with_six_confirmed(page, office)
    page.pick("Void")
    page.click("INV0008 – INV0010")
    page.expect(".tally strong", ["3", "0", "0", "0"])
    office.call("ledger/confirm", prefix="INV", code="INV0009").data
    page.enter("Reason", "jam" + Keys.ENTER)
    page.sees("Check these counts", "dialog")
    page.expect(".tally strong", ["2", "1", "0", "0"])
    assert office.call("ledger/audit", prefix="INV").data["voided"] == 0


@pytest.mark.parametrize("before, after, prefixes", [
    ("A{yyyy}-{n:3}", "B{yyyy}-{n:3}", ["A2025-", "B2025-"]),
    ("A{yyyy}{MM}-{n:3}", "B{yyyy}{MM}-{n:3}", ["A202503-", "B202511-"])])
def test_the_audit_covers_the_whole_year_after_an_edit(page, serve, sqlite, before, after,
                                                       prefixes):
    server = serve(sqlite)
    first = server.call("series/define", name="bill", pattern=before, ledger=True).data
    server.call("next", series="bill", date="2025-03-04", confirm=True).data
    server.call("series/define", name="bill", pattern=after, version=first["version"]).data
    for date in ("2025-11-04", "2024-11-04"):
        server.call("next", series="bill", date=date, confirm=True).data
    page.open(server.url("/#audit?series=bill&year=2025"))
    page.expect(".audit h2", prefixes)
    page.sees("Every number is accounted for", ".verdict .good")
    page.click("Ledger")
    page.find("h1", "Ledger")
    page.click("Audit")
    page.expect(".audit h2", prefixes[:1])


def test_a_year_is_closed_in_one_step(page, office):
    year = this_year() - 1
    invoices(office, year, 2)
    page.open(office.url(f"/#audit?series=invoice&year={year}"))
    page.click(f"Close {year}")
    page.sees("Numbers that are still open: 2", "dialog")
    page.click("That is what I want.")
    page.click(f"Close {year}")
    page.expect(".audit .badge", ["Closed", "Complete", "Intact"])
    invoices(office, year + 1, 1)

    page.open(office.url(f"/#draw?series=invoice&vars.branch=MUC&date={year}-05-06"))
    page.click("Draw")
    page.expect(".outcome strong", ["Closed"])
    page.open(office.url(f"/#audit?series=invoice&year={year}"))
    page.click(f"Reopen {year}")
    page.click(f"Reopen {year}")
    page.expect(".audit .badge", ["Complete", "Intact"])
    assert invoices(office, year, 1, "MUC") == [f"INV-MUC-{year}-00001"]


def test_a_gapless_series_shows_undecided_and_released_numbers(page, serve, new_database):
    def draw_in_transaction(ticket):
        connection = stack.enter_context(contextlib.closing(database.connect()))
        connection.cursor().execute("BEGIN; INSERT INTO micro_seq_ticket (id) VALUES (%s)",
                                    [ticket])
        server.call("next", series="bill", ticket=ticket).data
        return connection

    database = new_database("pgsql")
    server = serve(database, series=[{"name": "bill", "pattern": "B{n:3}", "gapless": "parallel"}])
    page.open(server.url("/#draw"))
    page.sees("confirmed at once")
    page.click("Draw")
    page.click("Yes, draw")
    assert page.drawn() == ["B001"]
    with contextlib.ExitStack() as stack:
        undone = draw_in_transaction("one")
        draw_in_transaction("two")
        undone.cursor().execute("ROLLBACK")
        wait_until(lambda: server.call("ledger/audit", series="bill").data["released"],
                   "the release")
        page.go("Audit")
        page.expect(".legend a", ["1\nConfirmed", "1\nUndecided", "0\nVoided", "0\nSkipped",
                                  "1\nReleased", "0\nLost in a restore", "0\nUnaccounted for"])
        page.sees("Released: 1", ".verdict .bad")
        page.click("Ledger")
        page.expect(".states .state", ["Undecided", "Released", "Confirmed"])


def test_a_fiscal_year_is_audited_from_its_first_day_to_its_last(page, serve, sqlite):
    server = serve(sqlite, series=[{"name": "bill", "pattern": "F{fyy}/{yyyy}-{n:3}",
                                    "year_starts": "04-01", "ledger": True}])
    for date in ("2024-03-31", "2024-04-01", "2025-03-31", "2025-04-01"):
        server.call("next", series="bill", date=date).data
    page.open(server.url("/#audit?series=bill&year=2024"))
    page.expect(".audit h2", ["F24/2024-", "F24/2025-"])
