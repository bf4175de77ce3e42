"""The console's Series screen, and its choice of tenant."""

import pytest
from console_browser import SECRETS, SERIES, TOKENS, this_year
from selenium.webdriver.common.keys import Keys

pytest_plugins = ["console_browser"]

YEAR = this_year()
EXAMPLE = "dialog output"
NAMES = "td.lead"


def described(server, name, **params):
    return server.call("series/info", name=name, **params).data


def test_a_series_is_defined_with_a_live_preview(page, serve, sqlite):
    office = serve(sqlite, series=SERIES)
    page.open(office.url("/#series"))
    page.sees("Draw", "td.actions")
    assert page.actions() == ["Draw", "Audit", "Take over"]
    page.click("New series")
    page.enter("Name", "delivery")
    page.enter("Pattern", "DN-{site}-")
    page.enter("Values of site", "HH, KI")
    page.sees("needs exactly one number", "dialog")
    page.enter("Pattern", "DN-{site}-")
    page.click("Year")
    page.click("Number")
    page.expect(EXAMPLE, [f"DN-HH-{YEAR}00001"])
    page.choose("Numbers start again", "Every month")
    page.sees("must print the period", "dialog")
    page.choose("Numbers start again", "Every year")
    page.enter("Time zone", "Mars/Olympus")
    page.sees("There is no time zone Mars/Olympus", "dialog")
    page.enter("Time zone", "")
    assert office.call("series/info", name="delivery").error == "not_found"
    page.click("Create")
    page.expect(NAMES, ["delivery", "invoice"])
    series = described(office, "delivery")
    assert (series["vars"], series["ledger"], series["restart"]) == (
        {"site": ["HH", "KI"]}, True, "yearly")

    for name in ("delivery", "invoice"):
        page.click("New series")
        page.enter("Pattern", "X{n:3}")
        page.enter("Name", name + Keys.ENTER)
        page.sees(f"There is already a series named {name}", "dialog .outcome")
        page.click("Cancel")


def test_an_edit_clears_settings_and_keeps_the_changes_of_others(page, serve, sqlite):
    server = serve(sqlite)
    first = server.call("series/define", name="memo", pattern="M{desk}-{n:3}", start=100,
                        vars={"desk": '["a,b", "c"]'}, timezone="Asia/Tokyo", ledger=True,
                        maxPast="30d").data
    page.open(server.url("/#series"))
    page.pick("Edit")
    page.expect(EXAMPLE, ["Ma,b-100"])
    page.click("More settings")
    page.enter("First number of each period", "")
    page.enter("Time zone", "")
    page.click("Keep a ledger, so that every number can be audited")
    page.expect(EXAMPLE, ["Ma,b-001"])
    server.call("series/define", name="memo", version=first["version"], maxLength=16).data
    page.click("Save")
    page.expect("dialog li", ["Longest code: — → 16"])
    page.click("Save")
    page.sees("Saved memo")
    series = described(server, "memo")
    assert [series[name] for name in ("start", "timezone", "ledger", "maxLength", "maxPast")] == [
        1, None, False, 16, first["maxPast"]]
    assert series["vars"] == {"desk": ["a,b", "c"]}

    page.pick("Delete")
    page.sees("Nobody can draw from this series any more", "dialog")
    page.click("Delete")
    page.sees("No series yet")


def test_warnings_are_shown_before_saving(page, office):
    page.open(office.url("/#series"))
    page.click("New series")
    page.enter("Name", "credit")
    page.enter("Pattern", "INV-BER-{yyyy}-{n:5}")
    page.sees("The series credit and invoice can print alike", "dialog")
    page.enter("Pattern", SERIES[0]["pattern"])
    page.enter("Values of branch", "BER,MUC")
    page.sees("The series credit and invoice share a counter", "dialog")
    page.enter("Pattern", "T{till}{n:3}")
    page.enter("Values of till", "1,11")
    page.sees("can print one code in two ways", "dialog")
    for number in range(7):
        office.call("series/define", name=f"alike{number}", pattern="Z{n:3}").data
    page.enter("Pattern", "Z{n:3}")
    page.sees("Further warnings of this kind: 2.", "dialog")


def test_tenants_are_picked_and_kept_apart(page, serve, sqlite):
    def pick(tenant):
        page.idle()
        page.choose(page.driver.find_element("css selector", ".tenant select"), tenant)

    acme = {"name": "acme-admin", "secret": "the-secret-of-acme", "role": "admin", "tenant": "acme"}
    server = serve(sqlite, series=SERIES, tokens=[*TOKENS, acme])
    server.call("next", SECRETS["admin"], prefix="ORD").data
    page.open(server.url("/#sequences"))
    page.sign_in(SECRETS["admin"])
    page.expect("td.counter", ["1"])

    server.call("generate", acme["secret"], prefix="ORD", size=5).data
    page.driver.refresh()
    pick("acme")
    page.expect("td.counter", ["5"])
    page.click("Draw")
    page.find("h1", "Draw")
    page.click("Draw")
    assert page.drawn() == ["ORD0006"]
    page.go("Series")
    page.pick("Edit")
    page.enter("Pattern", "ACME-{n:3}")
    page.sees(f"For acme, this takes the place of the configuration's {SERIES[0]['pattern']}")
    page.click("Save")
    page.expect("td.example", ["ACME-001"])
    page.pick("Delete")
    page.sees(f"{SERIES[0]['pattern']} will be in force again", "dialog")
    page.click("Cancel")
    pick("None")
    page.expect("td.source", ["Configuration"])
    page.go("Draw")
    assert page.texts(".recent .codes") == []

    page.go("Sequences")
    pick("Another tenant…")
    page.enter("Tenant", "globex" + Keys.ENTER)
    page.sees("No sequences yet")
    page.sign_out()
    page.sign_in(acme["secret"])
    page.expect("td.counter", ["6"])
    page.expect(".tenant strong", ["acme"])
    assert page.texts(".tenant select") == []


def new_series(page, server, pattern):
    page.open(server.url("/#series"))
    page.click("New series")
    page.enter("Name", "bill")
    page.enter("Pattern", pattern)


def test_the_first_series_of_a_server_can_be_a_tenants(page, serve, sqlite):
    server = serve(sqlite)
    new_series(page, server, "B{n:3}")
    page.enter("Tenant", "acme" + Keys.ENTER)
    page.expect(NAMES, ["bill"])
    page.expect(".tenant option:checked", ["acme"])
    assert server.call("next", series="bill", tenant="acme").data == "B001"
    assert server.call("next", series="bill").error == "not_found"


def test_taking_over_in_mid_year_leaves_later_years_alone(page, serve, sqlite):
    server = serve(sqlite)
    new_series(page, server, "B{yyyy}-{n:4}")
    page.enter("Last code used", f"B{YEAR}-0030" + Keys.ENTER)
    page.expect("dialog h2", ["Take over the count of bill"])
    page.expect(EXAMPLE, [f"B{YEAR}-0031"])
    page.click("Take over")
    page.expect(NAMES, ["bill"])
    assert server.call("next", series="bill").data == f"B{YEAR}-0031"
    assert server.call("next", series="bill", date=f"{YEAR + 1}-01-01").data == f"B{YEAR + 1}-0001"


@pytest.mark.parametrize("label, value", [
    ("Pattern", "C{yyyy}-{n:4}"), ("Pattern", "B{yyyy}-{n:6}"),
    ("First number of each period", "5")])
def test_an_edit_of_a_series_in_use_shows_the_true_next_code(page, serve, sqlite, label, value):
    server = serve(sqlite)
    server.call("series/define", name="bill", pattern="B{yyyy}-{n:4}").data
    server.call("generate", series="bill", size=30).data
    page.open(server.url("/#series"))
    page.pick("Edit")
    page.click("More settings")
    page.enter(label, value)
    page.idle()
    [promised] = page.texts(EXAMPLE)
    page.click("Save")
    page.sees("Saved bill")
    assert promised.endswith("031")
    assert server.call("next", series="bill").data == promised


def test_a_refusal_comes_with_a_button_that_clears_it(page, serve, sqlite):
    server = serve(sqlite)
    server.call("create", prefix="B0", sequence=5).data
    new_series(page, server, "B{n:5}")
    page.expect(EXAMPLE, ["None"])
    page.click("Save, and advance B to 5")
    page.expect(NAMES, ["bill"])
    assert server.call("next", series="bill").data == "B00006"


def test_fields_are_picked_and_a_mistyped_one_is_named(page, serve, sqlite):
    def pick(words):
        page.choose(page.driver.find_element("css selector", ".pieces select"), words)

    new_series(page, serve(sqlite), "B{YYYY}-{n:3}")
    page.sees("Did you mean {yyyy}?", "dialog")
    page.enter("Pattern", "B")
    pick("Buddhist year")
    page.click("Number")
    pick("Letters and digits: AA001")
    page.expect(EXAMPLE, [f"B{YEAR + 543}AA001"])
    pick("Scrambled letters and digits")
    page.click("Create")
    page.sees("B{yyyy+543}{n:XXXXXX:scramble=", "td.pattern")


@pytest.mark.parametrize("by_series, way_out", [
    (False, "Save, and change the limits of B{year}-"),
    (True, "Save, and reopen this period")])
def test_a_closed_series_offers_the_way_to_open_it(page, serve, sqlite, by_series, way_out):
    server = serve(sqlite)
    server.call("series/define", name="bill", pattern="B{yyyy}-{n:4}").data
    server.call("next", series="bill").data
    server.call("limit", closed=True, **({"series": "bill"} if by_series else
                                         {"prefix": f"B{YEAR}-"})).data
    page.open(server.url("/#series"))
    page.pick("Edit")
    if by_series:
        page.enter("Pattern", "C{yyyy}-{n:4}")
    page.click(way_out.format(year=YEAR))
    if not by_series:
        page.click("Closed: refuse every draw")
        page.click("Save")
        page.sees(f"Saved B{YEAR}-")
    page.expect("dialog", [])
    assert server.call("next", series="bill").data.endswith("-0002")
