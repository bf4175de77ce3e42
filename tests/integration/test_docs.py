"""The manual: its examples, its links, and its lists of keys, routes and commands."""

import re

import pytest

from harness import ROOT, cli, write_config
from harness.compiler import link_seqapi
from harness.docs import blocks, run_page

PAGES = ["README.md", "CHANGELOG.md",
         *sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", read(page))


@pytest.mark.parametrize("page", ["README.md", "docs/configuration.md", "docs/http.md",
                                  "docs/line-protocol.md"])
def test_examples(page, serve, sqlite):
    run_page(page, serve(sqlite))


def test_every_page_with_examples_is_run_by_some_suite():
    suites = "".join(text for text in map(read, (ROOT / "tests").rglob("test_*.py"))
                     if "harness.docs" in text)
    assert [page for page in PAGES
            if blocks(page, "console", "line") and f'"{page}"' not in suites] == []


def test_the_example_configuration(tmp_path):
    (_, text), = blocks("docs/configuration.md", "yaml")
    done = cli("check", "-c", write_config(tmp_path / "c.yaml", text),
               env={"BILLING_PASSWORD": "secret"})
    assert done.returncode == 0, done.stderr


def test_the_c_examples(sqlite, tmp_path):
    write_config(tmp_path / "micro-seq.yaml", {"backends": [sqlite.backend()]})
    programs = blocks("docs/seqapi.md", "c")
    assert programs
    for _, text in programs:
        (tmp_path / "example.c").write_text(text)
        done = cli(program=link_seqapi(tmp_path / "example.c", tmp_path / "example"), cwd=tmp_path)
        assert done.stdout.splitlines() == re.findall(r"/\* (.*) \*/", text), done.stderr


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_resolve(page):
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = (ROOT / page).parent / path if path else ROOT / page
        assert target.exists(), path
        if anchor:
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
                              for heading in re.findall(r"(?m)^#+ (.*)", prose(target))], path


def test_the_readme_lists_every_page():
    assert [page for page in PAGES[1:] if f"]({page})" not in read("README.md")] == []


SQLITE = "backends: [{name: a, driver: sqlite, path: a.db}]\n"


@pytest.mark.parametrize("text", [
    "unknown: 1",
    *(f"backends: [{{driver: {name}, unknown: 1}}]" for name in ("sqlite", "pgsql", "mysql")),
    *(SQLITE + f"frontends: [{{plugin: {name}, unknown: 1}}]" for name in ("http", "line", "resp")),
    *(SQLITE + f"{name}: [{{unknown: 1}}]" for name in ("rules", "tenants", "series", "tokens")),
], ids=lambda text: text.splitlines()[-1])
def test_every_key_is_in_the_manual(tmp_path, text):
    message = cli("check", "-c", write_config(tmp_path / "c.yaml", text)).stderr
    keys = re.search(r"unknown key; expected one of (.+)", message)[1].split(", ")
    page = read("docs/series.md" if "series:" in text else "docs/configuration.md")
    assert [key for key in keys if f"`{key}`" not in page] == []


def test_every_route_and_command_is_in_the_manual(serve, sqlite):
    server = serve(sqlite)
    for route in server.http().get("/openapi.json").json["paths"]:
        assert f"`{route.removeprefix('/micro-seq')}`" in read("docs/http.md")
    client = server.line()
    client.ok("HELP")
    for row in client.rows:
        assert f"| `{row.split()[1]}" in read("docs/line-protocol.md")


def test_every_operation_is_on_the_page_of_the_library(serve, sqlite):
    names = set(re.findall(r'operation="(\w+)"', serve(sqlite).http().get("/metrics").text))
    assert "next" in names
    assert [name for name in names if f"`{name}`" not in read("docs/seqapi.md")] == []
