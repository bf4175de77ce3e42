"""Runs the examples of a Markdown page against a server.

In a `console` block, `$ ` starts a shell command. In a `line` block, `> ` starts a command of
the line protocol, and the whole block shares one connection. The lines that follow a command
are its exact output, in which `…` stands for any text.
"""

import os
import re
import subprocess

from .process import PATIENCE, ROOT
from .server import binary

PORTS = {"http": 8080, "line": 7070, "resp": 6380}  # as the pages spell them


def blocks(page, *languages):
    """The (language, text) of each fenced block in those languages; `page` is under ROOT."""
    found = re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", (ROOT / page).read_text(encoding="utf-8"))
    return [(language, text) for language, text in found if language in languages]


def table(page, heading):
    """The cells of each row of the table whose first column has this heading."""
    text = re.search(rf"(?ms)^\| {re.escape(heading)} \|.*?\n\|-[^\n]*\n(.*?)(?=\n\n|\n\Z)",
                     (ROOT / page).read_text(encoding="utf-8"))[1]
    return [[cell.strip() for cell in row.split("|")[1:-1]] for row in text.splitlines()]


def quoted(text):
    return re.findall(r"`([^`]+)`", text)


def steps(text, prompt):
    """The (command, output) pairs of a block. A backslash continues a command."""
    return [re.fullmatch(r"(?s)((?:\\\n|[^\n])*)\n(.*)", step).groups()
            for step in re.split(rf"(?m)^{re.escape(prompt)}", text)[1:]]


def compare(command, expected, actual):
    pattern = ".*".join(map(re.escape, expected.strip().split("…")))
    assert re.fullmatch(pattern, actual.replace("\r\n", "\n").strip(), re.S), \
        f"{command}\nthe page says:\n{expected}\nbut it gave:\n{actual}"


def run_console(text, server, env=None):
    """Commands run in the server's folder, with micro-seq on PATH and the real ports put in."""
    path = f"{binary().parent}{os.pathsep}{os.environ['PATH']}"
    for command, expected in steps(text, "$ "):
        for plugin, address in server.listeners:
            if plugin in PORTS and isinstance(address, tuple):
                command = re.sub(rf"(localhost[: /]|127\.0\.0\.1[: ]|-p ){PORTS[plugin]}\b",
                                 rf"\g<1>{address[1]}", command)
        done = subprocess.run(["bash", "-c", command], cwd=server.folder, capture_output=True,
                              env={**os.environ, "PATH": path, "no_proxy": "*", **(env or {})},
                              encoding="utf-8", stdin=subprocess.DEVNULL, timeout=PATIENCE)
        compare(command, expected, done.stdout if done.returncode == 0
                else done.stdout + done.stderr)
        assert done.returncode == 0 or expected.strip(), f"{command} failed"


def run_line(text, server):
    with server.line() as client:
        for command, expected in steps(text, "> "):
            last = client.ask(command)
            compare(command, expected, "\n".join([*client.rows, last]))


def run_page(page, server, env=None):
    """Runs every `console` and `line` block, in order."""
    examples = blocks(page, "console", "line")
    assert examples, f"{page} has no examples"
    for language, text in examples:
        if language == "console":
            run_console(text, server, env)
        else:
            run_line(text, server)
