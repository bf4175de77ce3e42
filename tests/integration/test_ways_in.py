"""The page on migrating, with the real systems that its recipes read counters from."""

import re
import subprocess

import pytest

from harness import ROOT, cli, free_port, wait_until
from harness.callers import ALL_FRONTENDS
from harness.database import PASSWORD, USER
from harness.docs import blocks, run_page
from harness.process import find_program

PAGE = "docs/migration.md"
SECTIONS = dict(re.findall(r"(?ms)^##+ (.*?)\n(.*?)(?=^##|\Z)", (ROOT / PAGE).read_text("utf-8")))
RECIPES = ("Redis", "A PostgreSQL sequence", "Meituan Leaf", "A spreadsheet")
((_, SHEET),) = blocks(PAGE, "csv")


@pytest.fixture
def target(serve, sqlite):
    return serve(sqlite, frontends=ALL_FRONTENDS)


def follow(title, server, **env):
    page = server.folder / "section.md"
    page.write_text(SECTIONS[title], encoding="utf-8")
    run_page(page, server, env)


def counters(server):
    return {row["prefix"]: row["sequence"] for row in server.call("page").data["records"]}


@pytest.mark.parametrize("title", [title for title, text in SECTIONS.items()
                                   if "```console" in text and title not in RECIPES])
def test_example(target, title):
    follow(title, target)


@pytest.fixture
def old_redis(tmp_path):
    port = free_port()
    with subprocess.Popen([find_program("redis-server"), "--bind", "127.0.0.1", "--port", str(port),
                           "--save", ""], cwd=tmp_path, stdout=subprocess.DEVNULL) as process:
        try:
            url = f"redis://127.0.0.1:{port}"
            wait_until(lambda: cli("-u", url, "PING", program="redis-cli").stdout == "PONG\n")
            yield url
        finally:
            process.kill()


def test_from_redis(target, old_redis):
    old = {"ticket:web": 48211, 'ticket:"订" \\ x': 2**62 + 1}
    for key, last in {**old, "session:1": 5}.items():
        cli("-u", old_redis, "INCRBY", key, last, program="redis-cli", check=True)
    follow("Redis", target, OLD_REDIS=old_redis)
    assert counters(target) == {**old, "ticket:web": 48212}


@pytest.mark.parametrize("state", ["730, true", "731, false"])
def test_from_a_postgresql_sequence(target, new_database, state):
    old = new_database("pgsql")
    old.script(f"CREATE SEQUENCE po_seq; SELECT setval('po_seq', {state})")
    follow("A PostgreSQL sequence", target,
           OLD_POSTGRES=f"postgresql://{USER}:{PASSWORD}@127.0.0.1:{old.server.port}/{old.name}")
    assert old.sql("SELECT nextval('po_seq')") == [(counters(target)["PO-"],)]


def test_from_leaf(target, new_database):
    old = new_database("mysql")
    old.sql("CREATE TABLE leaf_alloc (biz_tag varchar(128) PRIMARY KEY, max_id bigint, step int)")
    for row in [("waybill", 6001), ("unused", 1), ('支付 "\\', 2**62 + 2)]:
        old.sql("INSERT INTO leaf_alloc VALUES (%s, %s, 2000)", row)
    (target.folder / "leaf.cnf").write_text(
        f"[client]\nsocket={old.server.socket}\nuser=root\ndatabase={old.name}\n")
    follow("Meituan Leaf", target)
    assert counters(target) == {"waybill": 6001, "unused": 0, '支付 "\\': 2**62 + 1}


def test_from_a_spreadsheet(target):
    (target.folder / "counters.csv").write_bytes(SHEET.encode())
    follow("A spreadsheet", target)
    assert counters(target) == {"DN-": 1208, "报价-": 88}
