"""The man pages and the sample configuration name everything that the program accepts."""

import os
import re
import subprocess
import textwrap

import pytest

from harness import ROOT, cli, write_config

MAN = ROOT / "packaging/man"


def in_tables(pattern, item, *folders):
    """The items of the C tables whose declaration matches."""
    return {name for folder in folders for path in (ROOT / folder).rglob("*.c")
            for table in re.findall(rf"(?s){pattern}\[\] = (.*?);", path.read_text())
            for name in re.findall(item, table)}


def keys():
    found = (in_tables(r"\bkeys", r'"(\w+)"', "core/config")
             | in_tables(r"struct seq_option \w+", r'"(\w+)"', "drivers", "plugins"))
    assert {"backends", "secret_file", "path", "tls_ca", "hosts"} <= found
    return found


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
    commands = in_tables(r"\} commands", r'\{"(\w+)"', "core/cli")
    assert "serve" in commands
    wanted = commands | options()
    assert {word for word in entries("micro-seq.1") if word.islower()} == wanted
    assert wanted <= set(re.findall(r"[\w-]+", cli("--help").stdout))


def test_every_key_has_an_entry_and_no_other_has():
    assert entries("micro-seq.yaml.5") == keys()


def test_every_key_is_in_the_sample():
    sample = (ROOT / "etc/micro-seq.yaml").read_text()
    assert keys() <= set(re.findall(r"(?m)(?:^[ #-]*|[{,] ?)(\w+):", sample))


def test_the_example_of_the_page_is_valid(tmp_path):
    example = re.search(r"(?s)\nEXAMPLE\n(.*)\nSEE ALSO", render("micro-seq.yaml.5"))[1]
    done = cli("check", "-c", write_config(tmp_path / "example.yaml", textwrap.dedent(example)))
    assert done.returncode == 0, done.stderr
