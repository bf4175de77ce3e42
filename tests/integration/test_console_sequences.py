"""The console's list of sequences, and the dialogs that change one."""

import datetime

import pytest
from console_browser import create, stored
from selenium.webdriver.common.keys import Keys

from harness import free_port

pytest_plugins = ["console_browser"]

PREFIXES = "td.lead"
NEXT_CODE = "dialog output"
AGREE = "That is what I want."
CONSENT = "Do it anyway. I accept that a code may be handed out twice."


def test_search_and_paging_cover_all_backends(page, serve, new_database):
    server = serve(new_database("sqlite"), new_database("sqlite").backend("billing"),
                   rules=[{"match": "INV*", "backend": "billing"}])
    everything = [f"{stem}{number:02}-" for stem in ("P", "INV") for number in range(11, -1, -1)]
    for prefix in reversed(everything):
        create(server, prefix, seqName="odd" if int(prefix[-2]) % 2 else "even")
    page.open(server.url("/#sequences"), height=400)
    page.expect(PREFIXES, everything[:10])
    page.click("Next")
    page.expect(PREFIXES, everything[10:20])
    assert page.script("return scrollY") == 0
    page.click("Next")
    page.expect(PREFIXES, everything[20:])
    page.driver.refresh()
    page.sees("Page 3 of 3 · 24 in all")
    page.enter("Prefix", " inv1\u00a0")
    page.expect(PREFIXES, ["INV11-", "INV10-"])
    page.enter("Name", "odd ")
    page.expect(PREFIXES, ["INV11-"])
    page.choose("Backend", "main")
    page.sees("Nothing matches on backend main")

    page.click("New sequence")
    page.enter("Prefix", "INV" + Keys.ENTER)
    page.sees("13 in all")
    assert (page.value("Backend"), page.texts(PREFIXES)[0]) == ("billing", "INV")
    page.pick("Edit")
    page.enter("Name", "Invoices" + Keys.ENTER)
    page.sees("Invoices", "td.name")


def test_a_backend_that_is_down_hides_nothing_of_the_others(page, serve, sqlite):
    down = {"name": "billing", "driver": "pgsql", "host": "127.0.0.1", "port": free_port(),
            "database": "billing", "user": "seq"}
    server = serve(sqlite, down)
    create(server, "ORD")
    page.open(server.url("/#sequences"))
    page.expect(PREFIXES, ["ORD"])
    page.sees("The sequences of backend billing are left out")


def test_fullness(page, serve, sqlite):
    server = serve(sqlite, rules=[{"match": "R*", "overflow": "refuse"}])
    counters = {"A": 10000, "B": 9999, "D": 9000, "E": 8999, "RA": 9999, "RB": 10000, "M": 50,
                "C": 1, "X": 1}
    for prefix, counter in counters.items():
        create(server, prefix, sequence=counter)
    create(server, "F", sequence=2**62, codeLength=32)
    for prefix, limit in {"M": {"max": 50}, "C": {"closed": True},
                          "X": {"validUntil": "2001-01-01"}}.items():
        server.call("limit", prefix=prefix, **limit).data
    page.open(server.url("/#sequences"))
    page.expect(".fullness", ["50%", "Expired", "Closed", "Exhausted", "Exhausted", "Exhausted",
                              "89%", "90%", "100%", "Widened"])
    page.expect(".fullness.warning", ["90%", "100%", "Widened"])


def test_ids_and_counters_keep_64_bits(page, office, sqlite):
    large = 2**53 + 1
    create(office, "BIG", sequence=large, codeLength=19)
    sqlite.sql("UPDATE mdm_sequence SET id = %s", [large + 2])
    page.open(office.url("/#sequences"))
    page.expect("td.counter", [f"{large:,}"])
    page.pick("Edit")
    page.enter("Counter", f"{large + 4}{Keys.ENTER}")
    page.expect("td.counter", [f"{large + 4:,}"])
    page.pick("Advance")
    page.enter("Raise the counter to", f"{2**63 - 2}{Keys.ENTER}")
    page.expect("td.counter", [f"{2**63 - 2:,}"])
    assert sqlite.counter("BIG") == 2**63 - 2


def test_a_refused_create_keeps_the_form(page, serve, sqlite):
    office = serve(sqlite)
    create(office, "ORD")
    page.open(office.url("/#sequences"))
    page.click("New sequence")
    page.enter("Digits", "6")
    page.enter("Prefix", "ORD" + Keys.ENTER)
    page.sees("Another sequence has the prefix ORD.", "dialog")
    page.enter("Prefix", "SO")
    page.expect(NEXT_CODE, ["SO000001"])
    page.press(Keys.ENTER)
    page.expect(PREFIXES, ["SO", "ORD"])
    assert office.call("next", prefix="SO").data == "SO000001"


def test_clearing_a_field_clears_it_also_on_a_busy_sequence(page, office):
    create(office, "ORD", seqName="Orders", remark="old", sort=7)
    page.open(office.url("/#sequences"))
    page.pick("Edit")
    office.call("generate", prefix="ORD", size=5).data
    for label in ("Name", "Remark", "Sort order"):
        page.enter(label, "")
    page.click("Save")
    page.expect("td.counter", ["5"])
    row = stored(office, "ORD")
    assert (row["seqName"], row["remark"], row["sort"]) == ("", "", 0)


def test_a_stale_edit_shows_what_changed_and_keeps_the_edit(page, office):
    row = create(office, "ORD")
    page.open(office.url("/#sequences"))
    page.pick("Edit")
    office.call("update", id=row["id"], seqName="theirs", remark="theirs too").data
    page.enter("Name", "mine" + Keys.ENTER)
    page.expect("dialog li", ["Name: ORD → theirs", "Remark: — → theirs too"])
    assert (page.value("Name"), page.value("Remark")) == ("mine", "theirs too")
    assert stored(office, "ORD")["seqName"] == "theirs"
    page.click("Save")
    page.expect("td.name", ["mine\ntheirs too"])


@pytest.mark.parametrize("action", ["Advance", "Limits", "Delete"])
def test_an_action_from_a_stale_list_says_what_changed(page, office, action):
    def submit():
        if action == "Advance":
            page.enter("Raise the counter to", "50")
        page.click("Save" if action == "Limits" else action)

    def rows():
        return [(row["prefix"], row["sequence"]) for row in office.call("page").data["records"]]

    row = create(office, "OLD")
    page.open(office.url("/#sequences"))
    page.pick(action)
    office.call("update", id=row["id"], version=row["version"], prefix="NEW").data
    submit()
    page.expect("dialog li", ["Prefix: OLD → NEW"])
    assert rows() == [("NEW", 0)]
    office.call("delete", id=row["id"]).data
    submit()
    page.sees("NEW has been deleted meanwhile", "dialog")
    assert rows() == []
    page.click("Cancel")
    page.sees("No sequences yet")


def test_advance_previews_and_explains(page, office):
    create(office, "ORD", sequence=41)
    page.open(office.url("/#sequences"))
    page.pick("Advance")
    for typed, why in {"1,000": "Write digits only", "40": "already at 41", "": "This is needed",
                       str(2**63): "at most 9,223,372,036,854,775,807"}.items():
        page.enter("Raise the counter to", typed + Keys.ENTER)
        page.sees(why, ".problem")
    page.enter("Raise the counter to", "100")
    page.expect(NEXT_CODE, ["ORD0101"])
    page.sees("Numbers skipped: 59")
    office.call("advance", prefix="ORD", sequence=200).data
    page.click("Advance")
    page.sees("The counter has reached 200 meanwhile")

    page.enter("Raise the counter to", "12345" + Keys.ENTER)
    page.expect(NEXT_CODE, ["ORD12346"])
    page.sees("does not fit in 4 digits")
    page.sees("Tick this", ".problem")
    assert stored(office, "ORD")["sequence"] == 200
    page.click(AGREE + "\nTick this to go on.")
    page.click("Advance")
    page.expect("td.counter", ["12,345"])


def test_narrowing_the_digits_warns(page, serve, sqlite):
    server = serve(sqlite, rules=[{"match": "*", "overflow": "refuse"}])
    create(server, "ORD", sequence=150)
    page.open(server.url("/#sequences"))
    page.pick("Edit")
    page.enter("Digits", "2")
    page.expect(NEXT_CODE, ["None"])
    page.sees("Draws will be refused", "dialog")
    page.enter("Digits", "3")
    page.expect(NEXT_CODE, ["ORD151"])
    page.sees("codes get shorter", "dialog")
    page.click(AGREE)
    page.click("Save")
    page.sees("Saved ORD")
    assert server.call("next", prefix="ORD").data == "ORD151"


def test_force_needs_consent_to_those_very_values(page, office):
    create(office, "ORD", sequence=41)
    page.open(office.url("/#sequences"))
    page.pick("Edit")
    page.enter("Counter", "40" + Keys.ENTER)
    page.click(CONSENT)
    page.enter("Counter", "7" + Keys.ENTER)
    page.sees("ORD has reached 41, so lowering it could repeat codes.", "dialog")
    page.click("Save")
    page.idle()
    assert stored(office, "ORD")["sequence"] == 41
    page.click(CONSENT + "\nTick this to go on.")
    page.click("Save")
    page.expect("td.counter", ["7"])

    page.pick("Delete")
    page.click("Delete")
    page.click(CONSENT)
    page.click("Delete")
    page.sees("No sequences yet")


@pytest.mark.parametrize("counter, way_out, title", [
    (7, "Limits", "Limits of ORD"), (500, "Advance", "Advance ORD")])
def test_moving_a_busy_counter_names_the_way_out(page, office, counter, way_out, title):
    create(office, "ORD", sequence=41)
    page.open(office.url("/#sequences"))
    page.pick("Edit")
    office.call("next", prefix="ORD").data
    page.enter("Counter", f"{counter}{Keys.ENTER}")
    page.sees("This sequence is in use: its counter has gone from 41 to 42", "dialog")
    page.click(way_out)
    page.expect("dialog h2", [title])


def test_a_ledger_offers_rewind_and_no_force(page, office):
    office.call("generate", prefix="INV", size=3).data
    office.call("advance", prefix="INV", sequence=3000).data
    page.open(office.url("/#sequences"))
    page.pick("Delete")
    page.sees("cannot be lowered, renamed or deleted", "dialog")
    assert page.texts("[name=force]") == []
    page.click("Cancel")

    page.pick("Edit")
    page.enter("Counter", "2" + Keys.ENTER)
    page.sees("INV keeps a ledger", "dialog")
    assert page.texts("[name=force]") == []
    page.click("Rewind")
    page.enter("Reason", "typo" + Keys.ENTER)
    page.sees("were not just skipped", "dialog")
    page.enter("Lower the counter to", "30")
    page.sees("Numbers taken back: 2,970", "dialog")
    page.press(Keys.ENTER)
    page.expect("td.counter", ["30"])


def test_limits_are_set_and_cleared(page, office):
    def limits():
        row = stored(office, "ORD")
        return row["max"], row["validUntil"], row["closed"]

    create(office, "ORD", sequence=45)
    page.open(office.url("/#sequences"))
    page.pick("Limits")
    page.enter("Highest number", "50")
    page.enter("Last valid day", "2999-12-31")
    page.sees("5 left, then draws stop", "dialog")
    page.click("Closed: refuse every draw")
    page.click(AGREE)
    page.click("Save")
    page.expect(".fullness", ["Closed"])
    assert limits() == (50, "2999-12-31", True)

    page.click("Limits")
    page.enter("Highest number", "")
    page.enter("Last valid day", "")
    page.click("Closed: refuse every draw")
    page.click("Save")
    page.expect(".fullness", ["0%"])
    assert limits() == (None, None, False)


@pytest.mark.parametrize("prefix, counter, cause", [
    ("R", "9999", "Numbers left in its digits: 0"), ("A", "10000", "A1 has already passed")])
def test_a_new_sequence_that_cannot_draw_needs_a_tick(page, serve, sqlite, prefix, counter, cause):
    server = serve(sqlite, rules=[{"match": "R*", "overflow": "refuse"}])
    create(server, "A1", sequence=5)
    page.open(server.url("/#sequences"))
    page.click("New sequence")
    page.enter("Prefix", prefix)
    page.enter("Counter", counter + Keys.ENTER)
    page.expect(".problem", ["Tick this to go on."])
    page.expect(NEXT_CODE, ["None"])
    page.sees(cause, "dialog")
    assert server.call("info", prefix=prefix).error == "not_found"


@pytest.mark.parametrize("cache", [0, 50])
def test_an_edit_foresees_the_code_after_draws_made_meanwhile(page, serve, sqlite, cache):
    server = serve(sqlite, rules=[{"match": "*", "cache": cache}])
    create(server, "ORD")
    page.open(server.url("/#sequences"))
    page.pick("Edit")
    server.call("generate", prefix="ORD", size=7).data
    page.enter("Digits", "6")
    page.idle()
    [promised] = page.texts(NEXT_CODE)
    page.click("Save")
    page.sees("Saved ORD")
    assert server.call("next", prefix="ORD").data == promised


def test_a_limit_below_the_counter_needs_a_tick(page, office):
    create(office, "ORD", sequence=45)
    page.open(office.url("/#sequences"))
    page.pick("Limits")
    page.enter("Highest number", "5" + Keys.ENTER)
    page.expect(".problem", ["Tick this to go on."])
    assert stored(office, "ORD")["max"] is None


def test_expiry_goes_by_the_date_of_the_server(page, office):
    today = datetime.datetime.now(datetime.timezone.utc).date()
    for prefix, days in {"PAST": -1, "LATER": 1}.items():
        create(office, prefix)
        office.call("limit", prefix=prefix, validUntil=str(today + datetime.timedelta(days))).data
    for zone, skew in [("Pacific/Kiritimati", 3), ("Pacific/Pago_Pago", -3)]:
        page.open(office.url("/#health"), zone=zone)
        page.script("const now = Date.now; Date.now = () => now() + arguments[0] * 864e5", skew)
        page.go("Sequences")
        page.expect(".fullness", ["0%", "Expired"])


@pytest.mark.parametrize("typed, found", [
    ("ＰＯ", "PO"), ("PO0001", "PO"), ("inv-ber-2025-41", "INV-BER-2025-")])
def test_the_search_takes_a_code_as_it_is_typed(page, office, typed, found):
    office.call("next", prefix="PO").data
    office.call("generate", series="invoice", date="2025-03-04", size=41,
                vars={"branch": "BER"}).data
    page.open(office.url("/#sequences"))
    page.enter("Prefix", typed)
    page.expect(PREFIXES, [found])
