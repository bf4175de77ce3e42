"""The configuration file: how it may be saved, and how each mistake is reported."""

import re
import shutil

import pytest

from harness import ROOT, Server, Sqlite, cli, write_config
from harness.database import PASSWORD

CLEAN = """\
backends:
  - name: main
    driver: sqlite
    path: 序号.db
    timeout: 5s
    max_waiting: 500
frontends:
  - plugin: line
    listen: 127.0.0.1:0
rules:
  - match: "订*"
    auto_create: false
language: zh
"""

SAVED_AS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "byte-order mark": "\ufeff# saved by Notepad\r\n" + CLEAN.replace("\n", "\r\n"),
    "utf-16": CLEAN.encode("utf-16"),
    "quoted": re.sub(r"(?m): (\w.*)$", r": '\1'", CLEAN),
    "comments": "# top\n\n" + CLEAN.replace("\n", "   # 注释\n\n"),
    "markers": f"%YAML 1.1\n---\n{CLEAN}...\n",
    "no final line end": CLEAN.rstrip(),
    "capitals": CLEAN.replace("false", "False"),
    "unindented lists": CLEAN.replace("\n  ", "\n"),
    "empty sections": CLEAN + "series:\ntokens: []\n",
    "anchor": CLEAN.replace("name: main", "name: &b main").replace("    auto", "    backend: *b\n"
                                                                   "    auto"),
    "variables": CLEAN.replace("500", "${WAITING}").replace("序号.db", "${STEM}.db"),
}

PGSQL = "driver: pgsql\n    host: 127.0.0.1\n    database: d\n    user: u\n    password: hunter2"
SQLITE = "driver: sqlite\n    path: 序号.db"

# what is replaced, by what, then the line and the words that the error must have
MISTAKES = [
    ("language", "langauge", 13, "langauge", "language"),
    ("timeout", "time_out", 5, "time_out", "timeout"),
    ("auto_create", "autocreate", 12, "autocreate", "auto_create"),
    (":0\n", ":0\n    port: 1\n", 10, "port", "listen"),
    ("timeout: 5s", "host: db", 5, "host", "path"),
    ("max_waiting: 500", "timeout: 6s", 6, "timeout"),
    ("zh\n", "zh\nrules: []\n", 14, "rules"),
    ("zh", "fr", 13, "language", "en", "zh"),
    ("language: zh", "log_level: loud", 13, "log_level", "debug"),
    ("language: zh", "key_ttl: forever", 13, "key_ttl"),
    ("5s", "soon", 5, "timeout"),
    ("5s", "0s", 5, "timeout"),
    ("5s", "99999999999999999999s", 5, "timeout"),
    ("5s", "[5s]", 5, "timeout"),
    ("500", "-1", 6, "max_waiting"),
    ("500", "5x", 6, "max_waiting"),
    ("false", "maybe", 12, "auto_create", "true"),
    ("auto_create: false", "backend: other", 12, "backend", "other"),
    ("auto_create: false", "overflow: wrap", 12, "overflow", "widen", "refuse"),
    ('match: "订*"', "ledger: true", 11, "match"),
    ("driver: sqlite", "driver: oracle", 3, "driver", "oracle"),
    ("driver: sqlite", "driver: ../sqlite", 3, "driver"),
    ("plugin: line", "plugin: gopher", 8, "plugin", "gopher"),
    ("    path: 序号.db\n", "", 2, "path"),
    ("name: main\n    ", "", 2, "name"),
    ("frontends:", "  - {name: main, driver: sqlite, path: b.db}\nfrontends:", 7, "name", "main"),
    ("127.0.0.1:0", "127.0.0.1", 9, "listen"),
    ("127.0.0.1:0", "127.0.0.1:65536", 9, "listen"),
    ("127.0.0.1:0", "unix:/" + "x" * 200, 9, "listen"),
    ("  - plugin: line\n", "    plugin: line\n", "[78]", "frontends", "list"),
    ("序号.db", "${NOT_SET_ANYWHERE}", 4, "path", "NOT_SET_ANYWHERE"),
    ("序号.db", "${OPEN", 4, "path"),
    ("序号.db", '"a\\0b"', 4, "path"),
    ("    timeout", "\ttimeout", 5),
    ('"订*"', "*", 11),
    ("zh\n", "zh\n---\nlanguage: en\n", "1[45]"),
    ("language: zh", "series: &loop [*loop]", 13),
    (SQLITE, PGSQL + "\n    port: 70000", 8, "port"),
    (SQLITE, PGSQL + "\n    port: 1,2", 8, "port"),
    (SQLITE, PGSQL + "\n    password_file: secret", "[78]", "password"),
    (SQLITE, PGSQL + "\n    password: hunter2", 8, "password"),
    (SQLITE, PGSQL + "${", 7, "password"),
    (SQLITE, PGSQL.replace("pgsql", "mysql").replace(".1", ".1;ssl_ca=x"), 4, "host"),
]


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_file_as_people_save_it(tmp_path, form):
    with Server(SAVED_AS[form], tmp_path, env={"WAITING": "500", "STEM": "序号"}) as server:
        assert server.ask("NEXT A") == "OK A0001"
        assert server.ask("NEXT 订单") == "ERR not_found 数据不存在！"
        assert (server.folder / "序号.db").exists()


@pytest.mark.parametrize("mistake", MISTAKES, ids=lambda case: ascii(case[1][-30:]))
def test_a_mistake_is_named_with_file_line_and_key(tmp_path, mistake):
    old, new, line, *words = mistake
    assert old in CLEAN
    path = write_config(tmp_path / "bad.yaml", CLEAN.replace(old, new))
    done = cli("check", "-c", path)
    assert done.returncode == 2
    where = re.search(rf"{re.escape(str(path))}:{line}: (.+)", done.stderr)
    assert where and all(word in where[1] for word in words), done.stderr
    assert "hunter2" not in done.stdout + done.stderr


@pytest.mark.parametrize("content, word", [
    ("", "backends"), ("# nothing\n", "backends"), ("backends: []\n", "backends"),
    ("- a list\n", ""), (CLEAN.encode("gbk"), "UTF-8"), ("[" * 5000, ""),
], ids=["empty", "comment", "no backend", "list", "gbk", "deep"])
def test_a_file_that_is_no_configuration(tmp_path, content, word):
    done = cli("-c", write_config(tmp_path / "bad.yaml", content))
    assert done.returncode == 2 and "bad.yaml" in done.stderr and word in done.stderr


def test_only_serving_needs_a_front_end(tmp_path, sqlite):
    path = write_config(tmp_path / "c.yaml", {"backends": [sqlite.backend()]})
    assert cli("check", "-c", path).returncode == 0
    done = cli("serve", "-c", path)
    assert done.returncode == 2 and "frontends" in done.stderr


def test_paths_start_at_the_files_folder(tmp_path):
    (tmp_path / "etc").mkdir()
    write_config(tmp_path / "etc" / "c.yaml", CLEAN.replace("序号.db", "$${literal}.db"))
    assert cli("next", "A", "-c", "etc/c.yaml", cwd=tmp_path).returncode == 0
    assert (tmp_path / "etc" / "${literal}.db").exists()


def shipped(name, *replacements):
    """A file of etc/, with this test's addresses in place of its own."""
    text = (ROOT / "etc" / name).read_text(encoding="utf-8")
    for old, new in [(":8080", ":0"), (":7070", ":0"), *replacements]:
        assert old in text
        text = text.replace(old, new)
    return text


def test_the_default_file_serves(tmp_path):
    with Server(shipped("micro-seq.yaml"), tmp_path) as server:
        assert server.call("next", prefix="ORD").data == "ORD0001"
        assert server.ask("NEXT ORD") == "OK ORD0002"
        assert (server.folder / "micro-seq.db").exists()


def test_the_default_file_is_valid_with_its_examples_turned_on(tmp_path, authority):
    text = re.sub(r"(?m)^( *)# ( *(- )?[a-z_]+:( |$))", r"\1\2", shipped("micro-seq.yaml"))
    text = re.sub(r"(?m)^ *(password|secret)_file:.*\n", "", text)
    assert "\ntokens:" in text
    (tmp_path / "modules").mkdir()
    tls = authority.issue("issued")
    for name in re.findall(r"[\w-]+\.(?:pem|key)", text):
        shutil.copy(tls["key" if name.endswith(".key") else "certificate"], tmp_path / name)
    done = cli("check", "-c", write_config(tmp_path / "all.yaml", text),
               env={"BILLING_PASSWORD": "one", "SHOP_TOKEN": "two"})
    assert done.returncode == 0, done.stderr


def test_the_three_database_file_serves(new_database, tmp_path):
    billing, shop = new_database("pgsql"), new_database("mysql")
    text = shipped("three-databases.yaml",
                   ("5432\n    database: billing",
                    f"{billing.server.port}\n    database: {billing.name}"),
                   ("3306\n    database: shop", f"{shop.server.port}\n    database: {shop.name}"))
    env = {"BILLING_PASSWORD": PASSWORD, "SHOP_PASSWORD": PASSWORD}
    with Server(text, tmp_path, env) as server:
        assert server.ask("NEXT series=invoice date=2031-05-06") == "OK INV-2031-00001"
        assert server.ask("NEXT ORD size=2") == "OK ORD0001 ORD0002"
        assert server.ask("NEXT LOG") == "OK LOG0001"
    main = Sqlite(server.folder / "micro-seq.db")
    rows = "SELECT prefix, sequence FROM mdm_sequence"
    assert [each.sql(rows) for each in (billing, shop, main)] \
        == [[("INV-2031-", 1)], [("ORD", 2)], [("LOG", 1)]]
