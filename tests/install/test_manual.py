"""The man pages and the sample configuration name everything that the program accepts."""

import os
import re
import subprocess
import textwrap

import pytest

from harness import DRIVERS, ROOT, cli, write_config
from harness.callers import PLUGINS

MAN = ROOT / "packaging/man"


def in_tables(pattern, item, *folders):
    """The items of the C tables whose declaration matches."""
    return {name for folder in folders for path in (ROOT / folder).rglob("*.c")
            for table in re.findall(rf"(?s){pattern}\[\] = (.*?)}};", path.read_text())
            for name in re.findall(item, table)}


SQLITE = "backends: [{name: a, driver: sqlite, path: a.db}]\n"
SECTIONS = [
    "unknown: 1",
    *(f"backends: [{{driver: {name}, unknown: 1}}]" for name in DRIVERS),
    *(SQLITE + f"frontends: [{{plugin: {name}, unknown: 1}}]" for name in PLUGINS),
    SQLITE + "frontends: [{plugin: line, listen: 'unix:a', tls: {unknown: 1}}]",
    *(SQLITE + f"{name}: [{{unknown: 1}}]" for name in ("rules", "tenants", "series", "tokens")),
]


@pytest.fixture
def keys(tmp_path):
    """Those that the program offers in place of an unknown one."""
    messages = [cli("check", "-c", write_config(tmp_path / "c.yaml", text)).stderr
                for text in SECTIONS]
    return {key for message in messages
            for key in re.search(r"unknown key; expected one of (.+)", message)[1].split(", ")}


def options():
    found = {f"--{name}" for name in in_tables(r"struct option \w+", r'"([\w-]+)"', "core/cli")}
    letters = re.search(r'getopt_long\(argc, argv, "(.*?)"', (ROOT / "core/cli/main.c").read_text())
    assert "--config" in found
    return found | {f"-{letter}" for letter in letters[1].replace(":", "")}


def entries(page):
    """The words that head the entries of a page."""
    heads = re.findall(r"(?m)^\.TP\n\.B\w? (.*)", (MAN / page).read_text().replace(r"\-", "-"))
    return {word for head in heads for word in re.sub(r'".*?"', " ", head).split()}


def render(page):
    done = subprocess.run(["man", "--warnings=w", "--local-file", MAN / page], text=True,
                          capture_output=True, env={**os.environ, "LC_ALL": "C", "MANWIDTH": "80"})
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("page", sorted(os.listdir(MAN)))
def test_a_page_renders_without_warnings(page):
    assert "SEE ALSO" in render(page)


def test_every_command_and_option_has_an_entry_and_is_in_the_help():
    commands = in_tables(r"struct command commands", r'\{"(\w+)"', "core/cli")
    assert "serve" in commands
    operations = re.search(r"(?s)\nOperations.*?\n\n", cli("--help").stdout)[0]
    wanted = commands | set(re.findall(r"(?m)^  (\w+)", operations)) | options()
    assert {word for word in entries("micro-seq.1") if word.islower()} == wanted
    assert wanted <= set(re.findall(r"[\w-]+", cli("--help").stdout))


def test_every_key_has_an_entry_and_no_other_has(keys):
    assert entries("micro-seq.yaml.5") == keys


def test_every_key_is_in_the_sample(keys):
    sample = (ROOT / "etc/micro-seq.yaml").read_text()
    assert keys <= set(re.findall(r"(?m)(?:^[ #-]*|[{,] ?)(\w+):", sample))


def test_the_example_of_the_page_is_valid(tmp_path):
    example = re.search(r"(?s)\nEXAMPLE\n(.*)\nSEE ALSO", render("micro-seq.yaml.5"))[1]
    done = cli("check", "-c", write_config(tmp_path / "example.yaml", textwrap.dedent(example)))
    assert done.returncode == 0, done.stderr
