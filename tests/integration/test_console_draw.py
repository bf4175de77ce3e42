"""The console's Draw screen."""

import contextlib

import pytest
from console_browser import RULES, SECRETS, SERIES, TOKENS, create, stored, this_year
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys

from harness import Proxy, free_port, wait_until

pytest_plugins = ["console_browser"]

YEAR = this_year()
LIKELY = "main output"
RECENT = ".recent .codes"
UNFINISHED = "#unfinished strong"


def test_a_clerk_picks_a_series_then_its_values(page, serve, new_database):
    receipt = {"name": "receipt", "pattern": "R{till}-{n:3}", "vars": {"till": "T??"}}
    server = serve(new_database("pgsql"), series=[*SERIES, receipt], tokens=TOKENS)
    page.open(server.url("/#sequences"))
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
    page.sees("It must look like T??", ".notice")
    page.enter("till", "T07")
    page.expect(LIKELY, ["RT07-001"])


def test_a_new_prefix_and_an_odd_year_are_questioned(page, office):
    office.call("next", series="invoice", date="2006-03-04", vars={"branch": "BER"}).data
    page.open(office.url("/#draw"))
    page.choose("Series", "None: use a prefix")
    page.enter("Prefix", "invoice")
    page.sees("invoice is the name of a series", ".notice")
    page.enter("Prefix", "Invoice")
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
    page.go("Sequences")
    page.click("Draw")
    page.find("h1", "Draw")
    page.click("Draw")
    page.expect("dialog strong", ["This prefix belongs to another period"])
    assert [row["prefix"] for row in office.call("page").data["records"]] == ["INV-BER-2006-"]


def test_a_row_that_only_its_series_can_draw_leads_to_that_series(page, serve, sqlite):
    server = serve(sqlite, series=[
        {"name": "memo", "pattern": "{n:3}/{desk}", "vars": {"desk": ["A", "B"]}}])
    server.call("next", series="memo", vars={"desk": "B"}).data
    page.open(server.url("/#sequences"))
    page.click("Draw")
    page.expect(LIKELY, ["002/B"])


def test_one_gesture_is_one_draw(page, office):
    def hold_enter(repeat):
        page.driver.execute_cdp_cmd("Input.dispatchKeyEvent", {
            "type": "keyDown", "key": "Enter", "windowsVirtualKeyCode": 13, "text": "\r",
            "autoRepeat": repeat})

    create(office, "ORD")
    page.open(office.url("/#draw?prefix=ORD"))
    page.double_click("Draw")
    assert page.drawn() == ["ORD0001"]
    hold_enter(repeat=False)
    for _ in range(3):
        assert page.drawn() == ["ORD0002"]
        hold_enter(repeat=True)
    page.enter("Prefix", "ORD" + Keys.ENTER)
    page.idle()
    assert stored(office, "ORD")["sequence"] == 2, "Enter in a field only previews"

    # With the page's timers stopped, these presses are a burst however slow the machine is.
    page.script("window.setTimeout = () => 0")
    for _ in range(3):
        page.find("main button", "Draw").send_keys(Keys.ENTER)
        page.expect("main [aria-busy]", [])
    page.expect(RECENT, ["ORD0003", "ORD0002", "ORD0001"])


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
    page.expect(".drawn", [])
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
def lost_reply(page, server, prefix, role="generate"):
    """Draws three codes and loses the reply. Yields the console's address."""
    server.call("next", SECRETS["admin"], prefix=prefix).data
    with Proxy(server.address("http")[1]) as proxy:
        url = f"http://127.0.0.1:{proxy.port}/#draw?prefix={prefix}"
        page.open(url)
        page.sign_in(SECRETS[role])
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


@pytest.mark.parametrize("how", ["again", "reload", "tab"])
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
        page.expect(UNFINISHED, ["A draw of 3 is unfinished"])
        page.click("Draw" if how == "again" else "Fetch the codes")
        assert page.drawn() == ["INV0002", "INV0003", "INV0004"]
        page.expect(UNFINISHED, [])
        assert "safe to press Draw again" not in page.texts("body")[0]


def test_the_advice_to_draw_again_goes_when_another_tab_has_fetched(page, serve, sqlite):
    with lost_reply(page, serve(sqlite, tokens=TOKENS), "ORD") as url:
        with page.second_tab(url):
            page.sign_in(SECRETS["generate"])
            page.click("Fetch the codes")
            assert page.drawn() == ["ORD0002", "ORD0003", "ORD0004"]
        page.expect("main .outcome .notice", [])


def test_only_its_owner_sees_an_unfinished_draw(page, serve, sqlite):
    with lost_reply(page, serve(sqlite, rules=RULES, tokens=TOKENS), "INV"):
        page.sign_out()
        page.sign_in(SECRETS["admin"])
        page.expect(LIKELY, ["INV0005"])
        assert page.texts(UNFINISHED) == []
        page.sign_out()
        page.sign_in(SECRETS["generate"])
        page.click("Fetch the codes")
        assert page.drawn() == ["INV0002", "INV0003", "INV0004"]


def test_fetched_codes_stay_listed_and_voided_ones_are_left_out(page, serve, sqlite):
    server = serve(sqlite, rules=RULES, tokens=TOKENS)
    with lost_reply(page, server, "INV", role="admin"):
        server.call("ledger/void", SECRETS["admin"], prefix="INV", code="INV0003", reason="x").data
        page.click("Give them up")
        page.click("Cancel")
        page.click("Fetch the codes")
        assert page.drawn() == ["INV0002", "INV0004"]
        page.sees("they have been voided: 1", "#pinned")
        page.driver.refresh()
        page.expect(".recent s", ["INV0003"])
        page.sees("INV0004", RECENT)


def test_a_lost_draw_that_was_voided_does_not_block_the_next(page, serve, sqlite):
    server = serve(sqlite, rules=RULES, tokens=TOKENS)
    with lost_reply(page, server, "INV"):
        server.call("ledger/void", SECRETS["admin"], prefix="INV", code="INV0002",
                    lastCode="INV0004", reason="lost").data
        page.click("Fetch the codes")
        page.sees("This has been voided", "#pinned")
        page.expect(UNFINISHED, [])
        page.expect(RECENT, [])


def draw_slowly(page, server):
    """Presses Draw. The server draws at once, but the page sees the reply only after release()."""
    page.script("""
        const fetchNow = fetch;
        const released = new Promise((resolve) => { window.release = resolve; });
        window.fetch = (url, options) => fetchNow(url, options).then(
            (reply) => (url.endsWith('/generate') ? released.then(() => reply) : reply));""")
    before = stored(server, "ORD")["sequence"]
    page.click("Draw")
    wait_until(lambda: stored(server, "ORD")["sequence"] > before, "the draw")


def test_two_tabs_never_show_one_code_as_their_own(page, office):
    create(office, "ORD")
    url = office.url("/#draw?prefix=ORD")
    page.open(url)
    draw_slowly(page, office)
    with page.second_tab(url):
        page.click("Draw")
        assert page.drawn() == ["ORD0002"]
        page.click("Fetch the codes")
        page.expect(RECENT, ["ORD0001", "ORD0002"])
    wait_until(lambda: "ORD0001" in page.script("return JSON.stringify(localStorage)"),
               "the browser to tell this tab")
    page.script("release()")
    page.sees("This draw was taken over", ".outcome")
    assert page.texts(".drawn") == []


def test_a_reply_that_comes_after_leaving_the_screen_is_shown_once(page, office):
    create(office, "ORD")
    page.open(office.url("/#draw?prefix=ORD"))
    page.click("Draw")
    assert page.drawn() == ["ORD0001"]
    draw_slowly(page, office)
    assert page.texts(".drawn") == [], "the last code must not pass for the new one"
    page.find("nav a", "Series").click()
    page.find("h1", "Series")
    page.script("release()")
    page.expect(UNFINISHED, ["A draw of 1 is unfinished"])
    page.go("Draw")
    page.click("Draw")
    page.expect(RECENT, ["ORD0003", "ORD0001"])
    page.click("Fetch the codes")
    page.expect(RECENT, ["ORD0002", "ORD0003", "ORD0001"])


def test_a_gateways_error_leaves_the_draw_unfinished(page, office):
    create(office, "ORD")
    page.open(office.url("/#draw?prefix=ORD"))
    page.script("""
        const fetchNow = fetch;
        window.fetch = (url, options) => fetchNow(url, options).then((reply) =>
            (url.endsWith('/generate') ? new Response('{"error": "timeout"}', {status: 504})
                                       : reply));""")
    page.click("Draw")
    page.sees("safe to press Draw again")
    page.driver.refresh()
    page.click("Fetch the codes")
    assert page.drawn() == ["ORD0001"]


def test_codes_are_shown_when_the_browser_cannot_keep_them(page, office):
    create(office, "ORD")
    page.open(office.url("/#draw?prefix=ORD"))
    page.enter("How many", "100")
    draw_slowly(page, office)
    page.script("""
        for (let size = 2 ** 23; size >= 1; size /= 2) {
            try { localStorage.setItem(size, 'x'.repeat(size)); } catch (full) {}
        }
        release();""")
    assert page.drawn() == [f"ORD{number:04}" for number in range(1, 101)]
    assert page.texts(RECENT) == []


def test_a_small_screen_scrolls_to_the_codes(page, office):
    create(office, "ORD")
    page.open(office.url("/#draw?prefix=ORD"), width=320, height=480)
    page.click("Draw")
    assert page.drawn() == ["ORD0001"]
    assert page.script(
        "return document.querySelector('.drawn').getBoundingClientRect().bottom < innerHeight")


def test_the_next_user_inherits_no_date(page, serve, sqlite):
    server = serve(sqlite, series=SERIES, tokens=TOKENS)
    page.open(server.url("/#draw?series=invoice&vars.branch=BER&date=2006-01-02"))
    page.sign_in(SECRETS["generate"])
    page.expect(LIKELY, ["INV-BER-2006-00001"])
    page.sign_out()
    page.sign_in(SECRETS["admin"])
    page.expect(LIKELY, [f"INV-BER-{YEAR}-00001"])
    page.enter("Document date", "2007-01-02")
    page.expect(LIKELY, ["INV-BER-2007-00001"])
    assert "2007" not in page.driver.current_url.split("#")[1]


def test_a_large_draw_is_questioned(page, office):
    create(office, "ORD")
    page.open(office.url("/#draw?prefix=ORD"))
    page.enter("How many", "20261")
    page.click("Draw")
    page.expect("dialog strong", ["This draws 20,261 codes"])
    page.click("Cancel")
    page.idle()
    assert stored(office, "ORD")["sequence"] == 0


@pytest.mark.parametrize("role, typed", [
    ("generate", "INV-BER-2006-00002"), ("admin", "inv-ber-2006-2")])
def test_a_code_of_another_year_is_voided(page, serve, sqlite, role, typed):
    server = serve(sqlite, rules=RULES, series=SERIES, tokens=TOKENS)
    server.call("generate", SECRETS["admin"], series="invoice", date="2006-03-04", size=3,
                vars={"branch": "BER"}).data
    page.open(server.url("/#draw?series=invoice"))
    page.sign_in(SECRETS[role])
    page.click("Void a code")
    page.enter("Code", typed)
    page.enter("Reason", "misprint" + Keys.ENTER)
    page.expect("#toast", ["Voided INV-BER-2006-00002"])


def test_a_mistyped_range_is_counted_before_it_is_voided(page, serve, sqlite):
    def audit():
        answer = server.call("ledger/audit", SECRETS["admin"], prefix="INV").data
        return answer["confirmed"], answer["voided"]

    server = serve(sqlite, rules=RULES, tokens=TOKENS)
    server.call("create", SECRETS["admin"], prefix="INV").data
    page.open(server.url("/#draw?prefix=INV"))
    page.sign_in(SECRETS["generate"])
    page.enter("How many", "5")
    page.click("Draw")
    assert len(page.drawn()) == 5
    server.call("generate", SECRETS["admin"], prefix="INV", size=60).data
    server.call("ledger/confirm", SECRETS["admin"], prefix="INV", code="INV0004",
                lastCode="INV0010").data
    page.click("Void")
    page.enter("Code", "INV0002")
    page.enter("Up to code", "INV0053")
    page.enter("Reason", "jam" + Keys.ENTER)
    page.expect(".tally strong", ["45", "7", "0", "48"])
    page.expect(".problem", ["Tick this to go on."])
    assert audit() == (7, 0)
    page.enter("Up to code", "INV0005")
    page.expect(".tally strong", ["2", "2", "0", "0"])
    page.click("Void")
    page.expect(".recent s", ["INV0002", "INV0003"])
    assert audit() == (7, 2)
