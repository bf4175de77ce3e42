"""The console when things go wrong: the overview, a server that hangs, and errors in Chinese."""

import datetime
import re
import shutil

import pytest
from console_browser import RULES, SERIES, create, stored
from selenium.webdriver.common.keys import Keys

from faults import backend_state
from harness import free_port, wait_until

pytest_plugins = ["console_browser"]


def test_the_overview_puts_the_most_urgent_of_all_tenants_first(page, serve, sqlite, new_database):
    server = serve(sqlite, new_database("sqlite").backend("billing"),
                   rules=[{"match": "INV*", "backend": "billing", "overflow": "refuse"}],
                   series=[{"name": "short", "pattern": "S{n:2}", "max_length": 3},
                           {"name": "daily", "pattern": "D{yy}{MM}{dd}-{n:1}"},
                           {"name": "past", "pattern": "P{yy}-{n:1}", "overflow": "refuse"}])
    for prefix, counter in {"ORD": 9100, "PO": 6000, "INV": 9990, "END": 1, "SHUT": 1}.items():
        create(server, prefix, sequence=counter)
    soon = datetime.date.today() + datetime.timedelta(10)
    server.call("limit", prefix="END", validUntil=str(soon)).data
    server.call("limit", prefix="SHUT", closed=True).data
    server.call("generate", series="short", size=99, tenant="acme").data
    server.call("generate", series="daily", size=20, date="2020-01-02").data
    server.call("generate", series="past", size=9, date="2020-01-02").data
    page.open(server.url())
    page.expect("td.lead", ["S", "INV", "END", "ORD"])
    page.expect("td.owner", ["acme", "", "", ""])
    page.expect("td.place", ["main", "billing", "main", "main"])
    page.expect(".tile strong", ["1", "2", "0", "0"])
    page.sees("9 left, then draws stop.")
    page.click("Limits")
    page.expect("dialog h2", ["Limits of S"])
    page.click("Cancel")
    page.go("Health")
    page.expect(".backend .badge", ["Up", "Up"])


def test_the_overview_of_a_large_server_says_that_it_is_partial(page, serve, sqlite):
    server = serve(sqlite)
    for number in range(200):
        create(server, "ORD", tenant=f"tenant{number:03}")
    server.call("limit", prefix="ORD", tenant="tenant199", max=0).data
    page.open(server.url())
    page.idle()
    page.sees("not every sequence has been checked")
    page.click("Check them all")
    page.idle()
    page.expect("td.owner", ["tenant199"])


def test_a_held_backend_shows_wherever_it_matters(page, serve, sqlite, tmp_path):
    one, other = serve(sqlite), serve(sqlite)
    for server in (one, other):
        server.call("next", prefix="ORD").data
    for server in (one, other):
        server.stop()
    shutil.copy(sqlite.path, tmp_path / "backup")
    one.start()
    one.call("next", prefix="ORD").data
    one.stop()
    shutil.copy(tmp_path / "backup", sqlite.path)
    one.start()
    wait_until(lambda: backend_state(one)["held"], "the hold")

    page.open(one.url("/#overview"))
    page.sees("Backend main is held")
    page.expect(".tile strong", ["0", "0", "1", "0"])
    page.sees(f"these witnesses have answered: {backend_state(one)['awaited']}")
    page.go("Health")
    page.expect(".backend .badge", ["Held"])
    page.open(one.url("/#draw?prefix=ORD"))
    page.click("Draw")
    page.sees("or an operator runs “micro-seq recover”", ".outcome")


def test_health_of_a_backend_that_is_down_and_a_server_that_hangs(page, serve, sqlite):
    down = {"name": "billing", "driver": "pgsql", "host": "127.0.0.1", "port": free_port(),
            "database": "billing", "user": "seq"}
    server = serve(sqlite, down)
    page.open(server.url("/#health"))
    page.expect(".backend .badge", ["Up", "Down"])
    page.click("The server's own words")
    page.sees("refused", ".backend .notice")
    server.freeze()
    page.sees("No answer from the server")
    assert page.texts(".backend") == []
    server.thaw()
    page.expect(".backend .badge", ["Up", "Down"])


@pytest.mark.parametrize("prefix, outcome", [
    ("SO", "Created SO"), ("ORD", "Another sequence has the prefix ORD.")])
def test_the_outcome_of_a_cancelled_save_is_shown(page, office, prefix, outcome):
    create(office, "ORD")
    page.open(office.url("/#sequences"))
    page.click("New sequence")
    page.script("""
        const fetchNow = fetch;
        const released = new Promise((resolve) => { window.release = resolve; });
        window.fetch = (url, options) => {
            window.isSent = url.endsWith('/create') && !options.body.has('dryRun');
            return (isSent ? released : Promise.resolve()).then(() => fetchNow(url, options));
        };""")
    page.enter("Prefix", prefix + Keys.ENTER)
    wait_until(lambda: page.script("return window.isSent"), "the request")
    if prefix == "SO":
        page.sees("No answer yet", "dialog")
    page.find("button", "Cancel").click()
    page.sees("cannot be called back", "#pinned")
    page.script("release()")
    page.sees(outcome, "#pinned")
    page.sees(prefix, "td.lead")
    assert stored(office, prefix)["sequence"] == 0
    page.click("Dismiss")
    page.expect("#pinned > *", [])


def test_a_save_that_is_cancelled_during_its_dry_run_is_never_sent(page, office):
    page.open(office.url("/#sequences"))
    page.click("New sequence")
    office.freeze()
    page.enter("Prefix", "SO" + Keys.ENTER)
    page.find("button", "Cancel").click()
    office.thaw()
    page.sees("Nothing was changed", "#pinned")
    assert office.call("info", prefix="SO").error == "not_found"


def refusals(server):
    """Prepares draws that the server refuses, and returns each with its cause in Chinese."""
    for prefix, limit in {"C": {"closed": True}, "E": {"validUntil": "2001-02-03"},
                          "M": {"max": 1}}.items():
        create(server, prefix, sequence=1)
        server.call("limit", prefix=prefix, **limit).data
    create(server, "R", sequence=9999)
    create(server, "A1", sequence=5)
    create(server, "A", sequence=10000)
    server.call("series/define", name="long", pattern="L{n:3}", maxLength=4, start=999).data
    server.call("next", series="long").data
    server.call("series/define", name="prompt", pattern="P{yy}-{n:3}", maxPast="3d",
                maxFuture="3d").data
    return {
        "prefix=C": "该序列已关闭",
        "prefix=E": "有效期至 2001-02-03",
        "prefix=M": "距最大序号只剩 0 个",
        "prefix=R": "当前位数只剩 0 个",
        "prefix=A": "将 A 跳号至 10005",
        "prefix=FIXED": "需要管理员先创建",
        "prefix=X{n}": "只能通过所属系列取号",
        "series=gone": "没有这个系列：gone",
        "series=long": "超过该系列允许的最大长度",
        "series=prompt&date=2001-01-01": "早于该系列允许的范围",
        "series=prompt&date=2091-01-01": "晚于该系列允许的范围",
    }


def test_the_cause_of_each_refusal_is_in_chinese(page, serve, sqlite):
    server = serve(sqlite, rules=[*RULES, {"match": "R*", "overflow": "refuse"},
                                  {"match": "FIXED*", "auto_create": False}])
    causes = refusals(server)
    page.open(server.url("/#sequences"), language="zh-CN")
    for query, cause in causes.items():
        page.driver.get(server.url(f"/#draw?{query}"))
        page.sees(cause, ".notice")
        assert not re.search("[a-z]{5}", "".join(page.texts(".notice"))), query

    page.driver.get(server.url("/#ledger?prefix=M&code=M0001"))
    page.click("作废编码")
    page.enter("原因", "错" + Keys.ENTER)
    page.sees("该序列未启用台账，需要", "dialog")
    page.click("取消")
    page.go("序列")
    page.click("新建序列")
    page.enter("位数", "33")
    page.enter("名称", "名" * 128 + Keys.ENTER)
    page.expect(".problem", ["此项必填。", "最多 127 个字符。", "不能大于 32。"])
    page.click("取消")
    server.stop()
    page.click("查询")
    page.expect(".notice", ["服务端没有响应\n\n服务可能已停止，或网络不通。\n\n重试"])


def test_a_server_that_speaks_chinese_is_explained_in_either_language(page, serve, sqlite):
    server = serve(sqlite, language="zh", series=SERIES)
    create(server, "订单")
    page.open(server.url("/#ledger?prefix=发票"), language="zh-CN")
    page.sees("没有这个序列：发票")
    page.go("序列")
    page.click("新建序列")
    page.enter("前缀", "订单" + Keys.ENTER)
    page.sees("已有序列使用前缀 订单。", "dialog")
    page.click("取消")
    page.click("English", "header button")
    page.open(server.url("/#ledger?prefix=INV"), language="zh-CN")
    page.sees("There is no such sequence: INV", "html[lang=en]")
