"""The manual: its examples, its links, and its lists of keys, routes and commands."""

import re

import pytest

from harness import ROOT, cli, write_config
from harness.compiler import link_seqapi
from harness.docs import blocks, quoted, run_page, table

PAGES = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md",
         *sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", read(page))


@pytest.mark.parametrize("page", ["README.md", "docs/concepts.md", "docs/operations.md"])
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
    programs = blocks("docs/clients.md", "c")
    assert programs
    for _, text in programs:
        (tmp_path / "example.c").write_text(text)
        done = cli(program=link_seqapi(tmp_path / "example.c", tmp_path / "example"), cwd=tmp_path)
        assert done.stdout.splitlines() == re.findall(r"/\* (.*) \*/", text), done.stderr


@pytest.mark.parametrize("page", PAGES + [
    str(path.relative_to(ROOT)) for path in sorted(ROOT.glob("tests/*/README.md"))])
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
    page = read("docs/configuration.md")
    assert [key for key in keys if f"`{key}`" not in page] == []


OPERATIONS = table("docs/operations.md", "Operation")


def parameters(cell):
    """Those that a cell lists, with those that the notes under the table add."""
    names = {*quoted(cell), "tenant"}
    return (names | ({"date", "vars"} if "series" in names else set())
            | ({"backend"} if "id" in names else set()))


@pytest.fixture
def openapi(serve, sqlite):
    return serve(sqlite).http().get("/openapi.json").json


def test_the_reference_has_every_operation(serve, sqlite):
    names = set(re.findall(r'operation="(\w+)"', serve(sqlite).http().get("/metrics").text))
    assert sorted(row[0].strip("`") for row in OPERATIONS) == sorted(names)


def test_the_reference_has_every_route_with_its_parameters(openapi):
    served = {}
    for path, methods in openapi["paths"].items():
        for method, operation in methods.items():
            if not path.startswith("/micro-seq/"):
                continue
            names = {item["name"] for item in operation.get("parameters", [])
                     if item["in"] == "query"}
            if "requestBody" in operation:
                names |= set(operation["requestBody"]["content"]["application/json"]["schema"]
                             ["properties"])
            served[f"{method.upper()} `{path.removeprefix('/micro-seq')}`"] = (
                f"`{operation['operationId']}`", names)
    assert {route: (name, parameters(cell))
            for name, route, _, cell, _ in OPERATIONS if route} == served


def test_the_manual_has_every_command_with_its_arguments(serve, sqlite):
    client = serve(sqlite).line()
    client.ok("HELP")
    commands = {row[2].strip("`"): parameters(row[3]) for row in OPERATIONS if row[2]}
    of_connections = [row[0].strip("`") for row in table("docs/clients.md", "Command")]
    assert {command.split()[0] for command in [*commands, *of_connections]} == {
        row.split()[1] for row in client.rows}
    for command, names in commands.items():
        usage = cli(command.split()[0].lower(), "--help").stdout
        assert set(re.findall(r"(?m)^  (\w+)", usage)) == names, command
        if command not in ("UPDATE", "DELETE"):  # only the shell gives these an argument
            assert usage.lower().startswith(f"usage: micro-seq {command.lower()} [")


def test_the_manual_has_every_field_of_every_record(openapi):
    listed = {name: set(quoted(cell)) for name, cell in table("docs/operations.md", "Record")}
    entry, audit = [set(quoted(" ".join(re.findall(r"(?m)^\| (.*?) \|", text)))) for text in
                    re.findall(r"(?s)\| Field \|.*?\n\n", read("docs/ledger.md"))]
    for name, fields in {**listed, "Entry": entry, "Audit": audit}.items():
        assert fields == set(openapi["components"]["schemas"][name]["properties"]), name


def test_the_reference_has_every_error(serve, sqlite):
    outcomes = set(re.findall(r'outcome="(\w+)"', serve(sqlite).http().get("/metrics").text))
    listed = {row[0].strip("`") for row in table("docs/operations.md", "`error`")}
    assert listed == outcomes - {"ok"}
