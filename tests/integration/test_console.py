"""The web console in headless Chromium, against a real server."""

import csv

import pytest
from console_browser import Browser
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from harness import Proxy, free_port, wait_until

RULES = [{"match": "INV*", "ledger": True}]
SERIES = [{"name": "invoice", "pattern": "INV-{branch}-{yyyy}{MM}-{n:3}", "restart": "yearly",
           "vars": {"branch": ["BER", "MUC"]}}]
SECRETS = {role: f"the-secret-of-{role}" for role in ("admin", "read", "generate")}
TOKENS = [{"name": f"{role}-user", "secret": secret, "role": role}
          for role, secret in SECRETS.items()]
PREFIXES = "td.lead"
MARKUP = '<img src=x onerror="document.title=1">&amp;'


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("downloads"))
    yield browser
    browser.driver.quit()


@pytest.fixture
def page(chromium, serve):
    """Every test also demands that no script failed and that the policy blocked nothing."""
    yield chromium
    assert chromium.leave() == []


@pytest.fixture
def server(serve, sqlite):
    return serve(sqlite, rules=RULES, series=SERIES)


def create(server, prefix, **fields):
    return server.call("create", prefix=prefix, **fields).data


def stored(server, prefix):
    return server.call("info", prefix=prefix).data


def test_search_paging_and_backends(page, serve, new_database):
    server = serve(new_database("sqlite"), new_database("sqlite").backend("billing"),
                   rules=[{"match": "INV*", "backend": "billing"}])
    for number in range(12):
        create(server, f"P{number:02}-", seqName="odd" if number % 2 else "even")
    page.open(server.url())
    page.expect(PREFIXES, [f"P{number:02}-" for number in range(11, 1, -1)])
    page.click("Next")
    page.expect(PREFIXES, ["P01-", "P00-"])
    page.driver.refresh()
    page.sees("Page 2 of 2 · 12 in all")
    page.enter("Prefix", "p1")
    page.expect(PREFIXES, ["P11-", "P10-"])
    page.enter("Name", "odd")
    page.expect(PREFIXES, ["P11-"])
    page.enter("Name", "%")
    page.sees("Nothing matches")

    page.click("New sequence")
    page.enter("Prefix", "INV" + Keys.ENTER)
    page.expect(PREFIXES, ["INV"])
    assert page.value("Backend") == "billing"
    page.click("Edit")
    page.enter("Name", "Invoices" + Keys.ENTER)
    page.expect("td.name", ["Invoices"])
    Select(page.input("Backend")).select_by_value("main")
    page.sees("12 in all")


def test_fullness(page, server):
    for prefix, counter in {"A": 10000, "B": 9999, "C": 9998, "D": 9000, "E": 8999}.items():
        create(server, prefix, sequence=counter)
    create(server, "F", sequence=2**62, codeLength=32)
    page.open(server.url())
    page.expect(".fullness", ["50%", "89%", "90%", "99%", "100%", "Widened"])
    page.expect(".fullness.warning", ["90%", "99%"])


def test_ids_and_counters_keep_64_bits(page, server, sqlite):
    large = 2**53 + 1
    create(server, "BIG", sequence=large)
    sqlite.sql("UPDATE mdm_sequence SET id = %s", [large + 2])
    page.open(server.url())
    page.expect("td.counter", [str(large)])
    page.click("Edit")
    page.enter("Counter", f"{large + 4}{Keys.ENTER}")
    page.expect("td.counter", [str(large + 4)])
    page.click("Advance")
    page.enter("Raise the counter to", f"{2**63 - 2}{Keys.ENTER}")
    page.expect("td.counter", [str(2**63 - 2)])
    assert sqlite.counter("BIG") == 2**63 - 2


def test_markup_stays_text(page, server):
    prefix = f"INV{MARKUP}?#"
    page.open(server.url())
    page.click("New sequence")
    for label in ("Name", "Remark"):
        page.enter(label, MARKUP)
    page.enter("Prefix", prefix + Keys.ENTER)
    page.expect(PREFIXES, [prefix])
    page.expect("td.name", [f"{MARKUP}\n{MARKUP}"])
    page.expect("#toast", [f"Created {prefix}"])
    page.click("Draw")
    page.expect("output", [f"{prefix}0001"])
    page.click("Draw")
    assert page.drawn() == [f"{prefix}0001"]
    page.driver.back()
    page.click("Ledger")
    page.click("Void")
    page.expect("dialog h2", [f"Void a code of {prefix}"])
    page.enter("Reason", MARKUP + Keys.ENTER)
    page.expect("td.name", [MARKUP, ""])
    assert len(page.texts("img")) == 1, "only the logo"


def test_policy_blocks_inline_script_and_the_tests_notice(page, server):
    page.open(server.url())
    page.script("document.body.appendChild(document.createElement('script')).text = 'ran = 1'")
    assert page.script("return window.ran") is None
    assert "Content Security Policy" in "".join(page.leave())


def test_a_refused_create_keeps_the_form(page, server):
    create(server, "ORD")
    page.open(server.url())
    page.click("New sequence")
    page.enter("Digits", "6")
    page.enter("Prefix", "ORD" + Keys.ENTER)
    page.sees("This prefix is taken", "dialog")
    page.enter("Prefix", "SO" + Keys.ENTER)
    page.expect(PREFIXES, ["SO", "ORD"])
    assert server.call("next", prefix="SO").data == "SO000001"


def test_a_busy_sequence_can_be_edited(page, server):
    create(server, "ORD", remark="old")
    page.open(server.url())
    page.click("Edit")
    server.call("generate", prefix="ORD", size=5).data
    page.enter("Remark", "")
    page.click("Save")
    page.expect("td.counter", ["5"])
    assert not stored(server, "ORD")["remark"]


def test_stale_version_shows_what_changed_and_keeps_the_edit(page, server):
    row = create(server, "ORD")
    page.open(server.url())
    page.click("Edit")
    server.call("update", id=row["id"], seqName="theirs", remark="theirs too").data
    page.enter("Name", "mine" + Keys.ENTER)
    page.expect("dialog li", ["Name: ORD → theirs", "Remark: — → theirs too"])
    assert (page.value("Name"), page.value("Remark")) == ("mine", "theirs too")
    assert stored(server, "ORD")["seqName"] == "theirs"

    server.call("next", prefix="ORD").data
    page.enter("Counter", "50" + Keys.ENTER)
    page.expect("dialog li", ["Counter: 0 → 1"])
    page.click("Save")
    page.expect("td.counter", ["50"])
    page.expect("td.name", ["mine\ntheirs too"])


def test_would_repeat_needs_consent_to_those_very_values(page, server):
    consent = "Do it anyway. I accept that a code may be handed out twice."
    create(server, "ORD", sequence=41)
    page.open(server.url())
    page.click("Edit")
    page.enter("Counter", "40" + Keys.ENTER)
    page.click(consent)
    page.enter("Counter", "7" + Keys.ENTER)
    page.sees("ORD has reached 41, so lowering it could repeat codes.", "dialog")
    page.click("Save")
    page.idle()
    assert stored(server, "ORD")["sequence"] == 41
    page.click(consent)
    page.click("Save")
    page.expect("td.counter", ["7"])

    page.click("Delete")
    page.click("Delete")
    page.click(consent)
    page.click("Delete")
    page.sees("No sequences on this backend")

    server.call("next", prefix="INV").data
    page.click("Search")
    page.click("Delete")
    page.click("Delete")
    page.click(consent)
    page.click("Delete")
    page.sees("cannot be forced", "dialog")
    assert stored(server, "INV")["sequence"] == 1


def test_a_lost_reply_is_fetched_again_without_a_gap(page, server, sqlite):
    with Proxy(server.address("http")[1]) as proxy:
        page.open(f"http://127.0.0.1:{proxy.port}/#draw?prefix=ORD")
        page.expect("output", ["ORD0001"])
        answered = proxy.cut("after", rb"key=console-", silent=True)
        page.click("Draw")
        wait_until(answered.is_set, "the draw to reach the server")
        # Chromium would otherwise send it again by itself.
        target, proxy.target = proxy.target, free_port()
        proxy.cut_all()
        page.sees("safe to press Draw again")
        assert sqlite.counter("ORD") == 1
        proxy.target = target
        page.driver.refresh()
        page.click("Draw")
        assert page.drawn() == ["ORD0001"]
        page.click("Draw")
        page.idle()
        assert page.drawn() == ["ORD0002"]


def test_series(page, server):
    server.call("next", series="invoice", date="2026-01-15", vars={"branch": "BER"}).data
    page.open(server.url())
    page.expect(PREFIXES, ["INV-BER-2026{MM}-{n}"])
    page.click("Draw")
    page.sees("Only its series can draw")
    page.script("arguments[0].value = '2026-02-01'", page.input("Date (default: today)"))
    page.enter("Series", "invoice" + Keys.ENTER)
    page.sees("branch", ".notice")
    page.click("Add a variable")
    page.press("branch", Keys.TAB, "BER", Keys.ENTER)
    page.expect("output", ["INV-BER-202602-002"])
    page.enter("How many", "2")
    page.click("Draw")
    assert page.drawn() == ["INV-BER-202602-002", "INV-BER-202602-003"]
    page.driver.get(page.driver.current_url.replace("#draw", "#ledger"))
    page.expect("td.lead", ["INV-BER-202602-002 – INV-BER-202602-003", "INV-BER-202601-001"])


def test_ledger_search_void_and_export_with_a_token(page, serve, sqlite):
    server = serve(sqlite, rules=RULES, tokens=TOKENS)
    server.call("generate", SECRETS["admin"], prefix="INV", size=3, key="order-1").data
    server.call("advance", SECRETS["admin"], prefix="INV", sequence=9, reason="旧系统").data
    page.open(server.url("/#ledger?prefix=INV"))
    page.sign_in(SECRETS["admin"])
    page.expect("td.lead", ["INV0004 – INV0009", "INV0001 – INV0003"])
    page.enter("Code", "INV0002" + Keys.ENTER)
    page.expect("td.kind", ["Drawn"])
    page.click("Void a code")
    page.enter("Reason", "misprint" + Keys.ENTER)
    page.expect("td.kind", ["Voided", "Drawn"])
    page.enter("Code", "")
    page.click("Export CSV")
    file = page.downloads / "ledger-INV.csv"
    wait_until(lambda: file.exists() and file.stat().st_size, "the download")
    rows = csv.DictReader(file.read_text("utf-8-sig").splitlines())
    assert [(row["firstCode"], row["reason"]) for row in rows] == [
        ("INV0001", ""), ("INV0004", "旧系统"), ("INV0002", "misprint")]


def test_sign_in_roles_and_revocation(page, serve, sqlite):
    server = serve(sqlite, tokens=TOKENS)
    server.call("next", SECRETS["admin"], prefix="ORD").data
    page.open(server.url())
    page.sign_in("wrong")
    page.sees("does not accept this token")
    page.sign_in(SECRETS["read"])
    page.expect("td.actions :is(a, button)", ["Preview", "Ledger"])
    page.click("Preview")
    page.expect("output", ["ORD0002"])
    page.expect("main button:not(.link)", ["Preview"])
    page.click("Sign out", "header button")
    page.driver.refresh()

    page.sign_in(SECRETS["generate"])
    page.expect("nav a", ["Draw"])
    page.driver.refresh()
    page.click("Draw")
    assert page.drawn() == ["ORD0002"]
    assert "reloaded" in server.reload({**server.config, "tokens": TOKENS[:1]})
    page.click("Draw")
    page.expect("h1", ["Sign in"])
    assert page.script("return sessionStorage.getItem('micro-seq.token')") is None


def test_health_and_a_backend_that_is_down(page, serve, sqlite):
    down = {"name": "billing", "driver": "pgsql", "host": "127.0.0.1", "port": free_port(),
            "database": "billing", "user": "seq"}
    server = serve(sqlite, down)
    page.open(server.url("/#sequences?backend=billing"))
    page.sees("The database is unavailable")
    page.go("Health")
    page.expect(".backend .badge", ["Up", "Down"])
    page.sees("refused", ".backend .notice")
    server.stop()
    page.sees("No answer from the server")


def test_chinese(page, server):
    create(server, "订单")
    page.open(server.url(), language="zh-CN")
    page.expect("nav a", ["序列", "取号", "台账", "运行状态"])
    page.click("新建序列")
    page.enter("前缀", "订单" + Keys.ENTER)
    page.sees("数据重复，唯一性校验失败！", "dialog")
    page.click("取消")
    page.click("English", "header button")
    page.expect("h1", ["Sequences"])
    page.driver.refresh()
    page.expect("html[lang=en] h1", ["Sequences"])


def test_keyboard_alone(page, server):
    def tab_to(name):
        wait_until(lambda: page.press(Keys.TAB) or page.focused() == name, f"the focus on {name}")

    create(server, "ORD")
    page.open(server.url())
    tab_to("Edit")
    page.press(Keys.ENTER)
    assert page.focused() == "Prefix"
    page.press(Keys.ESCAPE, Keys.ENTER, Keys.TAB, "Orders", Keys.ENTER)
    page.expect("td.name", ["Orders"])
    assert page.focused() == "Edit"
    tab_to("Draw")
    page.press(Keys.ENTER)
    page.find("h1", "Draw")
    tab_to("Prefix")
    page.press("ORD", Keys.ENTER)
    page.expect("output", ["ORD0001"])
    assert stored(server, "ORD")["sequence"] == 0, "Enter only previews"


def test_narrow_screen_never_scrolls_sideways(page, server):
    def sticking_out():
        return page.script("""return [...document.querySelectorAll('body *')].filter(
            (node) => node.getBoundingClientRect().right > innerWidth).map((n) => n.outerHTML)""")

    prefix = "INV" + "W" * 60
    create(server, prefix, remark="W" * 255, sequence=2**62)
    server.call("next", prefix=prefix, key="k" * 255).data
    page.open(server.url(), width=320, height=640)
    for action, sign in (("Draw", "Likely"), ("Ledger", "Drawn"), ("Edit", "Sort order")):
        page.go("Sequences")
        page.expect(PREFIXES, [prefix])
        assert sticking_out() == []
        page.click(action)
        page.sees(sign)
        assert sticking_out() == []


def test_a_small_screen_scrolls_to_the_answer(page, server):
    page.open(server.url("/#draw"), width=320, height=480)
    page.enter("Prefix", "ORD" + Keys.ENTER)
    page.expect("output", ["ORD0001"])
    assert page.script(
        "return document.querySelector('output').getBoundingClientRect().bottom < innerHeight")
