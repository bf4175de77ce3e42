"""The console's Draw screen."""

import contextlib
import datetime

import pytest
from console_browser import RULES, SECRETS, SERIES, TOKENS, create, stored
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from harness import Proxy, free_port, wait_until

pytest_plugins = ["console_browser"]

YEAR = datetime.datetime.now(datetime.timezone.utc).year
LIKELY = "main output"
RECENT = ".recent .codes"
UNFINISHED = "#unfinished strong"


def test_a_clerk_picks_a_series_then_its_values(page, serve, sqlite):
    receipt = {"name": "receipt", "pattern": "R{till}-{n:3}", "vars": {"till": "T??"}}
    server = serve(sqlite, series=[*SERIES, receipt], tokens=TOKENS)
    page.open(server.url())
    page.sign_in(SECRETS["generate"])
    assert page.options("Series") == ["invoice", "receipt", "None: use a prefix"]
    assert page.options("branch") == ["Choose…", "BER", "MUC"]
    page.choose("branch", "MUC")
    page.expect(LIKELY, [f"INV-MUC-{YEAR}-00001"])
    page.enter("How many", "2")
    page.click("Draw")
    page.expect("dialog strong", ["This starts a new sequence"])
    page.click("Yes, draw")
    assert page.drawn() == [f"INV-MUC-{YEAR}-00001", f"INV-MUC-{YEAR}-00002"]
    page.click("Draw")
    assert page.drawn() == [f"INV-MUC-{YEAR}-00003", f"INV-MUC-{YEAR}-00004"]

    page.choose("Series", "receipt")
    page.expect(".field > span", ["Series", "till", "How many"])
    page.enter("till", "7")
    page.sees("It must look like T??", ".problem")
    page.enter("till", "T07")
    page.expect(LIKELY, ["RT07-001"])


def test_a_new_prefix_and_an_odd_year_are_questioned(page, office):
    office.call("next", series="invoice", date="2006-03-04", vars={"branch": "BER"}).data
    page.open(office.url("/#draw"))
    page.choose("Series", "None: use a prefix")
    page.enter("Prefix", "invoice")
    page.click("Draw")
    page.sees("invoice is the name of a series", "dialog")
    page.press(Keys.ESCAPE)
    page.click("Use the series invoice")
    page.choose("branch", "BER")
    page.enter("Document date", "2006-12-30")
    page.click("Draw")
    page.expect("dialog strong", ["The date is in 2006, not in this year"])
    page.click("Yes, draw")
    assert page.drawn() == ["INV-BER-2006-00002"]
    assert [row["prefix"] for row in office.call("page").data["records"]] == ["INV-BER-2006-"]


def test_a_row_that_only_its_series_can_draw_leads_to_that_series(page, serve, sqlite):
    server = serve(sqlite, series=[
        {"name": "memo", "pattern": "{n:3}/{desk}", "vars": {"desk": ["A", "B"]}}])
    server.call("next", series="memo", vars={"desk": "B"}).data
    page.open(server.url())
    page.click("Draw")
    page.expect(LIKELY, ["002/B"])


def test_one_gesture_is_one_draw(page, office):
    def hold_enter(repeat):
        page.driver.execute_cdp_cmd("Input.dispatchKeyEvent", {
            "type": "keyDown", "key": "Enter", "windowsVirtualKeyCode": 13, "text": "\r",
            "autoRepeat": repeat})

    create(office, "ORD")
    page.open(office.url("/#draw?prefix=ORD"))
    page.idle()
    ActionChains(page.driver, duration=0).double_click(page.find("main button", "Draw")).perform()
    assert page.drawn() == ["ORD0001"]
    hold_enter(repeat=False)
    for _ in range(3):
        assert page.drawn() == ["ORD0002"]
        hold_enter(repeat=True)
    page.idle()
    page.press(Keys.ENTER * 5)
    assert page.drawn() == ["ORD0003"]
    page.enter("Prefix", "ORD" + Keys.ENTER)
    page.idle()
    assert stored(office, "ORD")["sequence"] == 3, "Enter in a field only previews"


def test_recent_codes_outlast_a_reload_and_can_be_copied(page, office):
    create(office, "ORD")
    page.open(office.url("/#draw?prefix=ORD"))
    page.click("Draw")
    page.idle()
    page.enter("How many", "2")
    page.click("Draw")
    page.idle()
    page.open(office.url("/#draw"))
    page.expect(RECENT, ["ORD0002 ORD0003", "ORD0001"])
    assert page.value("Prefix") == "ORD"
    page.click("Copy")
    page.enter("Prefix", "")
    ActionChains(page.driver).key_down(Keys.CONTROL).send_keys("v").key_up(Keys.CONTROL).perform()
    assert page.value("Prefix").split() == ["ORD0002", "ORD0003"]
    page.expect(".recent li button", ["Copy", "Copy"])


def test_recent_codes_are_marked_once_voided(page, serve, sqlite):
    server = serve(sqlite, rules=RULES, tokens=TOKENS)
    server.call("next", SECRETS["admin"], prefix="INV").data
    page.open(server.url("/#draw?prefix=INV"))
    page.sign_in(SECRETS["generate"])
    page.click("Draw")
    page.click("Void")
    page.enter("Reason", "misprint" + Keys.ENTER)
    page.expect(".recent s", ["INV0002"])
    assert page.texts(".drawn") == []
    page.click("Void a code")
    page.enter("Code", "INV0002")
    page.enter("Reason", "misprint" + Keys.ENTER)
    page.sees("INV0002 was already voided by generate-user", "dialog")
    page.click("Cancel")

    page.sign_out()
    page.sign_in(SECRETS["admin"])
    page.click("Draw")
    page.expect(RECENT, ["INV0003"])
    server.call("ledger/void", SECRETS["generate"], prefix="INV", code="INV0003", reason="x").data
    page.driver.refresh()
    page.expect(".recent s", ["INV0003"])


@contextlib.contextmanager
def lost_reply(page, server, prefix):
    """Draws three codes as the clerk and loses the reply. Yields the console's address."""
    server.call("next", SECRETS["admin"], prefix=prefix).data
    with Proxy(server.address("http")[1]) as proxy:
        url = f"http://127.0.0.1:{proxy.port}/#draw?prefix={prefix}"
        page.open(url)
        page.sign_in(SECRETS["generate"])
        page.enter("How many", "3")
        answered = proxy.cut("after", rb"key=console-", silent=True)
        page.click("Draw")
        wait_until(answered.is_set, "the draw to reach the server")
        # Chromium would otherwise send it again by itself.
        target, proxy.target = proxy.target, free_port()
        proxy.cut_all()
        page.sees("safe to press Draw again")
        proxy.target = target
        yield url
    assert server.call("info", SECRETS["admin"], prefix=prefix).data["sequence"] == 4


@pytest.mark.parametrize("how", ["again", "reload", "tab", "user"])
def test_a_lost_reply_is_fetched(page, serve, sqlite, how):
    with lost_reply(page, serve(sqlite, rules=RULES, tokens=TOKENS), "INV") as url:
        if how == "reload":
            page.driver.refresh()
        elif how == "tab":
            old = page.driver.current_window_handle
            page.driver.switch_to.new_window("tab")
            new = page.driver.current_window_handle
            page.driver.switch_to.window(old)
            page.driver.close()
            page.driver.switch_to.window(new)
            page.open(url)
            page.sign_in(SECRETS["generate"])
        elif how == "user":
            page.sign_out()
            page.sign_in(SECRETS["admin"])
        page.expect(UNFINISHED, ["A draw of 3 is unfinished"])
        page.click("Draw" if how == "again" else "Fetch the codes")
        assert page.drawn() == ["INV0002", "INV0003", "INV0004"]
        page.expect(UNFINISHED, [])


def test_without_a_ledger_only_its_owner_can_fetch_a_lost_reply(page, serve, sqlite):
    with lost_reply(page, serve(sqlite, tokens=TOKENS), "ORD"):
        page.sign_out()
        page.sign_in(SECRETS["admin"])
        page.click("Fetch the codes")
        page.sees("Sign in as generate-user to fetch them")
        page.sign_out()
        page.sign_in(SECRETS["generate"])
        page.click("Fetch the codes")
        assert page.drawn() == ["ORD0002", "ORD0003", "ORD0004"]


def test_a_small_screen_scrolls_to_the_codes(page, office):
    create(office, "ORD")
    page.open(office.url("/#draw?prefix=ORD"), width=320, height=480)
    page.click("Draw")
    assert page.drawn() == ["ORD0001"]
    assert page.script(
        "return document.querySelector('.drawn').getBoundingClientRect().bottom < innerHeight")
