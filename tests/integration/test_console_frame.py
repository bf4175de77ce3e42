"""What holds on every screen of the console: roles, safety, the keyboard and small screens."""

import pytest
from console_browser import SECRETS, TOKENS, create, stored
from selenium.webdriver.common.keys import Keys

from harness import wait_until

pytest_plugins = ["console_browser"]

MARKUP = '<img src=x onerror="document.title=1">&amp;'


def test_markup_stays_text(page, office):
    prefix = f"INV{MARKUP}?#"
    office.call("series/define", name=MARKUP, pattern=MARKUP + "{n:3}").data
    page.open(office.url("/#sequences"))
    page.click("New sequence")
    for label in ("Name", "Remark"):
        page.enter(label, MARKUP)
    page.enter("Prefix", prefix + Keys.ENTER)
    page.expect("td.lead", [prefix])
    page.expect("td.name", [f"{MARKUP}\n{MARKUP}"])
    page.expect("#toast", [f"Created {prefix}"])
    page.click("Draw")
    page.expect("output", [f"{prefix}0001"])
    page.click("Draw")
    assert page.drawn() == [f"{prefix}0001"]
    page.driver.back()
    page.pick("Ledger")
    page.pick("Void")
    page.expect("dialog output", [f"{prefix}0001"])
    page.enter("Reason", MARKUP + Keys.ENTER)
    page.expect("td.name", [MARKUP, ""])
    page.click("Audit")
    page.expect(".gaps td.name", [MARKUP])
    page.go("Series")
    page.sees(MARKUP + "001", "td.example")
    assert len(page.texts("img")) == 1, "only the logo"


def test_policy_blocks_inline_script_and_the_tests_notice(page, office):
    page.open(office.url("/#sequences"))
    page.script("document.body.appendChild(document.createElement('script')).text = 'ran = 1'")
    assert page.script("return window.ran") is None
    assert "Content Security Policy" in "".join(page.leave())


def test_sign_in_roles_and_revocation(page, serve, sqlite):
    server = serve(sqlite, tokens=TOKENS)
    server.call("next", SECRETS["admin"], prefix="ORD").data
    page.open(server.url("/#sequences"))
    page.sign_in("wrong")
    page.sees("does not accept this token")
    page.sign_in(SECRETS["read"])
    page.expect("td.actions :is(a, button)", ["Preview"])
    page.click("Preview")
    page.expect("output", ["ORD0002"])
    page.expect("main button", ["Preview"])
    page.sign_out()
    page.driver.refresh()

    page.sign_in(SECRETS["generate"])
    page.expect("nav a", ["Draw"])
    page.driver.refresh()
    page.click("Draw")
    assert page.drawn() == ["ORD0002"]
    assert "reloaded" in server.reload({**server.config, "tokens": TOKENS[:1]})
    page.click("Draw")
    page.expect("h1", ["Sign in"])
    assert page.script("return sessionStorage.length") == 0


def test_keyboard_alone(page, office):
    def tab_to(name):
        wait_until(lambda: page.press(Keys.TAB) or page.focused() == name, f"the focus on {name}")

    create(office, "ORD")
    page.open(office.url("/#sequences"))
    tab_to("More actions")
    page.press(Keys.ENTER, Keys.TAB, Keys.ENTER)
    assert page.focused() == "Prefix"
    page.press(Keys.ESCAPE, Keys.ENTER, Keys.TAB, Keys.ENTER, Keys.TAB, "Orders", Keys.ENTER)
    page.expect("td.name", ["Orders"])
    assert page.focused() == "More actions"
    page.go("Draw")
    tab_to("Series")
    page.press(Keys.END, Keys.TAB, "ORD", Keys.ENTER)
    page.expect("output", ["ORD0001"])
    tab_to("Draw")
    page.press(Keys.SPACE)
    assert page.drawn() == ["ORD0001"]
    assert stored(office, "ORD")["sequence"] == 1


def test_a_new_screen_starts_at_its_top(page, office):
    for _ in range(10):
        office.call("next", prefix="INV").data
    page.open(office.url("/#sequences"), width=320, height=300)
    page.pick("Ledger")
    page.sees("Drawn")
    assert page.script("return scrollY") == 0


def test_a_narrow_screen_never_scrolls_sideways(page, office):
    def sticking_out():
        page.idle()
        return page.script("""return [...document.querySelectorAll('body *')].filter(
            (node) => node.getBoundingClientRect().right > innerWidth).map((n) => n.outerHTML)""")

    prefix = "INV" + "W" * 60
    office.call("next", prefix="ORD", tenant="W" * 63).data
    create(office, prefix, remark="W" * 255, sequence=2**62)
    office.call("next", prefix=prefix, key="k" * 255).data
    page.open(office.url("/#sequences"), width=320, height=640)
    for view, sign in {"draw": "Likely", "ledger": "Drawn", "audit": "Complete", "series": "Draw",
                       "overview": "Will stop soon", "sequences": "Widened"}.items():
        page.driver.get(office.url(f"/#{view}?prefix={prefix}"))
        page.find("nav a[aria-current]", view.title())
        page.sees(sign, "main")
        assert sticking_out() == [], view
    page.pick("Edit")
    assert sticking_out() == []


@pytest.mark.parametrize("secret", ["密钥", f"“{SECRETS['admin']}”"])
def test_a_token_that_cannot_be_sent_is_not_accepted(page, serve, sqlite, secret):
    page.open(serve(sqlite, tokens=TOKENS).url())
    page.sign_in(secret)
    page.expect(".notice strong", ["The server does not accept this token"])


def test_a_token_for_some_prefixes_is_offered_no_change_of_a_series(page, serve, sqlite):
    limited = {"name": "some", "secret": "the-secret-of-some", "role": "admin", "match": "INV*"}
    server = serve(sqlite, tokens=[*TOKENS, limited])
    server.call("series/define", SECRETS["admin"], name="bill", pattern="INV{yy}-{n:3}",
                ledger=True).data
    server.call("next", SECRETS["admin"], series="bill").data
    page.open(server.url("/#series"))
    page.sign_in(limited["secret"])
    page.sees("Draw", "td.actions")
    assert page.actions() == ["Draw", "Audit", "Take over"]
    assert page.texts(".heading button") == []
    page.pick("Audit")
    page.sees("Intact")
    page.idle()
    assert page.texts(".heading button") == []
