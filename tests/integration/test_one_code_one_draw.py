"""Overlap between patterns: across reloads and servers, and at scale."""

import re

import pytest

from faults import LONG, outcome
from harness import cli, in_parallel, write_config
from harness.callers import ALL_FRONTENDS, PLUGINS, Refused, caller

MONTHLY = {"name": "monthly", "pattern": "RE{yy}{MM}-{n:3}"}
YEARLY = {**MONTHLY, "name": "yearly", "restart": "yearly"}
TILLS = {"name": "till", "pattern": "RCPT-{till}{n:3}/{yy}", "vars": {"till": ["1", "11"]}}
SHARING = [{"name": name, "pattern": "DOC-{n:3}"} for name in ("invoice", "credit")]
DAY = "2027-03-04"


def warnings(log):
    return re.findall(r"(?m)^.*\bseries .*(?:print|share).*$", log)


@pytest.mark.parametrize("series, says", [
    ([MONTHLY, YEARLY], "monthly and yearly can print alike"),
    ([TILLS], "till can print one code for different vars"),
    (SHARING, "invoice and credit share a counter")])
def test_check_the_start_and_a_reload_warn_without_refusing(serve, sqlite, tmp_path, series, says):
    server = serve(sqlite, series=[MONTHLY, {"name": "other", "pattern": "GS{yy}{MM}-{n:3}"}])
    assert warnings(server.log) == []
    config = {**server.config, "series": series}
    checked = cli("check", "-c", write_config(tmp_path / "next.yaml", config))
    assert checked.returncode == 0
    assert "reloaded" in server.reload(config)
    server.wait_log(says)
    reloaded = server.log
    server.restart()
    for log in (checked.stderr, reloaded, server.log):
        (warning,) = warnings(log)
        assert says in warning
    assert says in server.call("series/info", name=series[0]["name"]).data["warnings"][0]


@pytest.mark.parametrize("plugin", PLUGINS)
def test_an_edited_restart_goes_on_above_the_codes_of_the_month(serve, database, plugin):
    server = serve(database, series=[MONTHLY], frontends=ALL_FRONTENDS)
    call = caller(server, plugin)
    assert call("generate", series="monthly", date=DAY, size=2) == ["RE2703-001", "RE2703-002"]
    server.reload({**server.config, "series": [{**MONTHLY, "restart": "yearly"}]})
    assert call("next", series="monthly", date=DAY) == "RE2703-003"


def test_of_two_servers_that_race_for_a_code_one_gets_it(serve, database):
    calls = [caller(serve(database.backend(timeout=LONG), series=[MONTHLY, YEARLY]))
             for _ in range(2)]

    def draw(index, year):
        try:
            return calls[index]("next", series=("monthly", "yearly")[index], date=f"20{year}-03-04")
        except Refused as refusal:
            return refusal.error

    for year in range(10, 30):
        assert sorted(in_parallel(2, lambda index: draw(index, year))) == [
            f"RE{year}03-001", "overlap"]


def test_pipelined_new_prefixes_that_end_in_digits_all_succeed(serve, database):
    connections, each = 8, 1000
    server = serve(database.backend(timeout=LONG))

    def draw(index):
        prefixes = [f"C{number:06}" for number in range(index + 1, connections * each + 1,
                                                        connections)]
        with server.line() as client:
            client.send("".join(f"NEXT {prefix}\n" for prefix in prefixes))
            assert [outcome(client.reply()) for _ in prefixes] == [
                f"{prefix}0001" for prefix in prefixes]

    in_parallel(connections, draw)
    assert database.sql("SELECT count(*) FROM mdm_sequence") == [(connections * each,)]
    assert "is down" not in server.log
