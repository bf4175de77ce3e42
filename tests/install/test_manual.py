"""The man pages and the sample configuration name everything that the program accepts."""

import os
import re
import subprocess
import textwrap

import pytest

from harness import DRIVERS, ROOT, build_dir, cli, write_config
from harness.callers import PLUGINS

MAN = build_dir() / "man"
PAGES = ("micro-seq.1", "micro-seq.yaml.5")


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


def entries(page, *sections):
    """The words that head the entries of a rendered page, in these sections or in all."""
    parts = re.findall(r"(?ms)^([A-Z][A-Z ]+)\n(.*?)(?=^\S)", render(page))
    text = "".join(body for title, body in parts if not sections or title in sections)
    heads = re.findall(r"\n\n {7}(\S.*)\n+ {8,}\S", "\n\n" + text)
    return {word for head in heads for word in re.findall(r"[\w-]+", head) if word.islower()}


def render(page):
    done = subprocess.run(["man", "--warnings=w", "--local-file", MAN / page], text=True,
                          capture_output=True, env={**os.environ, "LC_ALL": "C", "MANWIDTH": "80"})
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("page", PAGES)
def test_a_page_renders_without_warnings(page):
    assert "SEE ALSO" in render(page)


def listed_commands():
    return set(re.findall(r"(?m)^  (\w+)", cli("--help").stdout))


def options_in_help(*command):
    return set(re.findall(r"(?<= )--?[a-z][\w-]*",
                          cli(*command, "--help").stdout.split("\nOptions:")[1]))


def test_every_command_and_option_has_an_entry():
    assert {"serve", "next"} <= listed_commands()
    assert in_tables(r"struct command commands", r'\{"(\w+)"', "core/cli") <= listed_commands()
    assert entries("micro-seq.1", "COMMANDS", "OPERATIONS") == listed_commands()
    assert entries("micro-seq.1", "OPTIONS") == options()


def test_the_help_shows_an_option_only_under_its_commands():
    common = {"-c", "--config", "-h", "--help"}
    assert options_in_help() == common | {"--version"}
    shown = {name: options_in_help(name) - common for name in listed_commands()}
    assert set().union(*shown.values()) == options() - common - {"--version"}
    assert shown["recover"] == {"--backend", "--margin", "--forget", "--dry-run"}
    assert shown["next"] == {"--json"}
    assert shown["advance"] == {"--json", "--backend", "--dry-run"}


def test_the_help_groups_its_commands():
    groups = {title: re.findall(r"(?m)^  (\w+)", body) for title, body in
              re.findall(r"(?m)^(.+):\n((?:  .*\n)+)", cli("--help").stdout)}
    assert groups["Running a server"] == ["serve", "check", "health"]
    assert groups["Series"] == ["series", "describe", "define", "undefine"]
    assert sorted(sum(groups.values(), [])) == sorted(listed_commands())


def test_every_key_has_an_entry(keys):
    assert keys - entries("micro-seq.yaml.5") == {"certificate", "key"}  # described under tls


def test_every_key_is_in_the_sample(keys):
    sample = (ROOT / "etc/micro-seq.yaml").read_text()
    assert keys <= set(re.findall(r"(?m)(?:^[ #-]*|[{,] ?)(\w+):", sample))


def test_the_example_of_the_page_is_valid(tmp_path):
    example = re.search(r"(?s)\n( +backends:\n.*?)\n\n", render("micro-seq.yaml.5"))[1]
    done = cli("check", "-c", write_config(tmp_path / "example.yaml", textwrap.dedent(example)),
               env={"BILLING_PASSWORD": "secret"})
    assert done.returncode == 0, done.stderr
