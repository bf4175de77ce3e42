"""The recipes, and the pages on series, the ledger and clients, run as they are printed."""

import json
import re
import subprocess
import sys

import pytest

from harness import ROOT, Server
from harness.callers import ALL_FRONTENDS
from harness.docs import blocks, quoted, run_page, table

RECIPES = table("docs/series.md", "For")
PROGRAM = re.compile(r"(?ms)Save \w+ as `([\w.-]+)`.*?^```python\n(.*?)^```$")


def serve_page(page, database, folder):
    """A server with the page's YAML as part of its configuration, and its programs beside it."""
    (_, text), = blocks(page, "yaml")
    if "frontends:" not in text:
        text += f"frontends: {json.dumps(ALL_FRONTENDS)}\n"
    server = Server(
        f"backends: {json.dumps([database.backend()])}\n" + text.replace(":6380", ":0"), folder)
    for name, program in PROGRAM.findall((ROOT / page).read_text(encoding="utf-8")):
        (server.folder / name).write_text(program, encoding="utf-8")
    return server


@pytest.mark.parametrize("settings, codes", [row[1:] for row in RECIPES],
                         ids=[row[0].split(".")[0] for row in RECIPES])
def test_recipe(settings, codes, sqlite, tmp_path):
    config = (f"backends: {json.dumps([sqlite.backend()])}\n"
              f"frontends: {json.dumps(ALL_FRONTENDS)}\n"
              f"series: [{{name: recipe, {', '.join(quoted(settings))}}}]\n")
    with Server(config, tmp_path) as server:
        reply = server.ask(f"NEXT series=recipe date=2027-01-01 size={len(quoted(codes))}")
    assert reply.split() == ["OK", *quoted(codes)]


@pytest.mark.parametrize("page", ["docs/series.md", "docs/ledger.md"])
def test_page(page, sqlite, tmp_path):
    with serve_page(page, sqlite, tmp_path) as server:
        run_page(page, server, {"MICRO_SEQ_CONFIG": str(server.config_path)})


def test_the_page_on_clients(serve, sqlite):
    page = "docs/clients.md"
    with serve(sqlite, frontends=ALL_FRONTENDS) as server:
        run_page(page, server)
        (_, program), = blocks(page, "python")
        output = subprocess.check_output(
            [sys.executable, "-c", program.replace("6380", str(server.address("resp")[1]))],
            text=True)
        assert output.splitlines() == re.findall(r"  # (.*)", program)
