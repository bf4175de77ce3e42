"""Series in the configuration: mistakes at the start, and reloading."""

import pytest

from harness import cli, write_config
from harness.callers import caller, refused

HEAD = """\
backends:
  - {name: main, driver: sqlite, path: test.db}
frontends:
  - {plugin: line, listen: "127.0.0.1:0"}
series:
  - name: s
"""
FIRST = {"name": "s", "pattern": "A{n:2}"}


def complaint(folder, lines, command="check"):
    """Why a file is refused whose series goes on, from line 7, with `lines`."""
    path = write_config(folder / "seq.yaml", HEAD + "".join(f"    {line}\n" for line in lines))
    done = cli(command, "-c", path)
    assert done.returncode == 2, done.stderr
    return done.stderr


@pytest.mark.parametrize("pattern, named", [
    ("INV-{yyyy}", "{n:"), ("", ""), ("A{n:2}-{n:2}", "{n:"), ("A{n}", "{n"),
    ("A{n:0}", "{n:"), ("A{n:33}", "{n:"), ("A{n:-1}", "{n:"), ("A{n:4x}", "{n:"),
    ("A{YYYY}{n:4}", "YYYY"), ("A{mm}{n:4}", "mm"), ("A{branch}{n:4}", "branch"),
    ("A{}{n:4}", "{"), ("A{n:4}{yyyy", "braces"), ("A\\t{n:4}", "control"),
    ("A" * 64 + "{n:4}", "63"),
])
def test_a_bad_pattern_is_named_with_its_line(tmp_path, pattern, named):
    text = complaint(tmp_path, [f'pattern: "{pattern}"'])
    assert "seq.yaml:7: pattern: " in text and named in text


@pytest.mark.parametrize("key, value", [
    ("timezone", "Europe/Berln"), ("timezone", "Europe"), ("timezone", "Berlin"),
    ("timezone", '""'), ("restart", "weekly"), ("year_starts", "13-01"), ("year_starts", "04-31"),
    ("year_starts", "02-29"), ("year_starts", "April"), ("vars", "[branch]"), ("zone", "UTC"),
])
def test_a_bad_option_is_named_with_its_line(tmp_path, key, value):
    assert f"seq.yaml:8: {key}: " in complaint(tmp_path, ['pattern: "A{fyy}{n:4}"',
                                                          f"{key}: {value}"])


@pytest.mark.parametrize("pattern, restart", [
    ("A{n:4}", "yearly"), ("A{yyyy}{n:4}", "monthly"), ("A{yyyy}{MM}{n:4}", "daily")])
def test_a_restart_that_the_code_would_not_show_is_refused(tmp_path, pattern, restart):
    assert "restart" in complaint(tmp_path, [f'pattern: "{pattern}"', f"restart: {restart}"])


def test_an_unknown_zone_stops_the_start(tmp_path):
    assert "Mars/Olympus" in complaint(tmp_path, ['pattern: "A{n:4}"', "timezone: Mars/Olympus"],
                                       "serve")
    assert not (tmp_path / "test.db").exists()


def test_two_series_cannot_have_one_name(tmp_path):
    path = write_config(tmp_path / "seq.yaml",
                        HEAD + '    pattern: "A{n:4}"\n  - {name: s, pattern: "B{n:4}"}\n')
    done = cli("check", "-c", path)
    assert done.returncode == 2 and "seq.yaml:8: name: " in done.stderr


def test_reload_adds_changes_and_removes_series_on_open_connections(serve, sqlite):
    server = serve(sqlite, series=[FIRST, {"name": "old", "pattern": "O{n:2}"}])
    line = server.line()
    assert line.ok("NEXT series=s") + line.ok("NEXT series=old") == ["A01", "O01"]
    assert "reloaded" in server.reload({**server.config, "series": [
        {"name": "s", "pattern": "B{n:2}"}, {"name": "new", "pattern": "A{n:2}"}]})
    assert line.ok("NEXT series=s") + line.ok("NEXT series=new") == ["B02", "A02"]
    assert line.ask("NEXT series=old").startswith("ERR not_found ")


def test_a_bad_file_changes_no_series(serve, sqlite):
    server = serve(sqlite, series=[FIRST])
    said = server.reload({**server.config, "series": [
        {"name": "s", "pattern": "B{n:2}"}, {"name": "t", "pattern": "{nope}{n:2}"}]})
    assert "reload refused" in said and "nope" in said
    assert server.ask("NEXT series=s") == "OK A01"


def test_a_change_that_needs_a_restart_holds_series_back(serve, sqlite):
    """A new series must not start to draw before the rule that was written for it applies."""
    server = serve(sqlite, series=[FIRST])
    server.reload({**server.config, "rules": [{"match": "N*", "ledger": True}],
                   "series": [FIRST, {"name": "new", "pattern": "N{n:2}"}]})
    server.wait_log("restart")
    with refused("not_found"):
        caller(server)("next", series="new")
    server.restart()
    assert server.ask("NEXT series=new") == "OK N01"


def test_changing_restart_opens_a_new_row(serve, sqlite):
    monthly = {"name": "s", "pattern": "R{yy}{MM}-{n:2}"}
    server = serve(sqlite, series=[monthly])
    call = caller(server)
    assert call("next", series="s", date="2026-05-01") == "R2605-01"
    call("create", prefix="R26{MM}-{n}", sequence=1, codeLength=2)
    server.reload({**server.config, "series": [{**monthly, "restart": "yearly"}]})
    assert call("next", series="s", date="2026-05-01") == "R2605-02"
    assert (sqlite.counter("R2605-"), sqlite.counter("R26{MM}-{n}")) == (1, 2)


@pytest.mark.threads
def test_a_reload_does_not_disturb_draws_in_flight(serve, sqlite):
    server = serve(sqlite, series=[{"name": "s", "pattern": "{n:4}/A"}])
    line = server.line()
    for _ in range(5):
        line.send("NEXT series=s\n" * 200)
        assert "reloaded" in server.reload()
    assert [line.reply() for _ in range(1000)] == [f"OK {n:04}/A" for n in range(1, 1001)]
