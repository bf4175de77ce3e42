"""The recipes and the pages behind them, run as they are printed."""

import json
import re
import subprocess
import sys

import pytest

from harness import ROOT, Server
from harness.callers import ALL_FRONTENDS
from harness.docs import blocks, run_page

RECIPES = re.split(r"(?m)^## ", (ROOT / "docs/recipes.md").read_text(encoding="utf-8"))[1:]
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


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.splitlines()[0])
def test_recipe(recipe, sqlite, tmp_path):
    page = tmp_path / "recipe.md"
    page.write_text(recipe, encoding="utf-8")
    with serve_page(page, sqlite, tmp_path) as server:
        run_page(page, server)


@pytest.mark.parametrize("page", ["docs/series.md", "docs/ledger.md"])
def test_page(page, sqlite, tmp_path):
    with serve_page(page, sqlite, tmp_path) as server:
        run_page(page, server)


def test_the_page_on_clients(serve, sqlite):
    page = "docs/clients.md"
    with serve(sqlite, frontends=ALL_FRONTENDS) as server:
        run_page(page, server)
        (_, program), = blocks(page, "python")
        output = subprocess.check_output(
            [sys.executable, "-c", program.replace("6380", str(server.address("resp")[1]))],
            text=True)
        assert output.splitlines() == re.findall(r"  # (.*)", program)
