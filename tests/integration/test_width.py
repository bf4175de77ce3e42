"""What happens when a counter nears and outgrows its width."""

import pytest

from harness import in_parallel, wait_until
from harness.callers import caller, refused

RULES = [{"match": "F*", "overflow": "refuse"}]
CEILING = 2 ** 63 - 1


def near_ceiling(server):
    gauge = 'micro_seq_sequences_near_ceiling{backend="main"} '
    return int(server.http().get("/metrics").text.split(gauge)[1].split()[0])


def warnings(server, prefix):
    return [line for line in server.log.splitlines() if " warn " in line and prefix in line]


def test_a_draw_that_would_outgrow_the_width_is_refused_whole(serve, database):
    server = serve(database, rules=RULES)
    call = caller(server)
    call("advance", prefix="F", sequence=9998)
    reply = server.call("generate", prefix="F", size=2)
    assert (reply.status, reply.error, database.counter("F")) == (409, "exhausted", 9998)
    assert call("generate", prefix="F", size=1) == ["F9999"]
    with refused("exhausted", "F"):
        call("next", prefix="F")
    assert call("generate", prefix="F", size=0) == []
    assert database.counter("F") == 9999


def test_the_default_is_to_widen(serve, sqlite):
    call = caller(serve(sqlite, rules=RULES))
    call("advance", prefix="W", sequence=9998)
    assert call("generate", prefix="W", size=2) == ["W9999", "W10000"]


@pytest.mark.parametrize("width", [1, 3, 9, 10, 18, 19, 32])
def test_the_last_code_of_each_width(serve, sqlite, width):
    call = caller(serve(sqlite, rules=RULES))
    last = min(10 ** width - 1, CEILING)
    call("create", prefix="F", codeLength=width, sequence=last - 1)
    assert call("next", prefix="F") == f"F{last:0{width}}"
    with refused("exhausted"):
        call("next", prefix="F")


def test_a_series_is_full_for_its_period_only(serve, sqlite):
    call = caller(serve(sqlite, rules=RULES, series=[{"name": "s", "pattern": "F{n:1}/{yy}"}]))
    with refused("exhausted"):
        call("generate", series="s", date="2026-01-01", size=10)
    assert call("generate", series="s", date="2026-01-01", size=9)[-1] == "F9/26"
    with refused("exhausted"):
        call("next", series="s", date="2026-01-01")
    assert call("next", series="s", date="2027-01-01") == "F1/27"


def test_a_wider_row_goes_on_and_a_refusal_does_not_use_up_the_key(serve, sqlite):
    call = caller(serve(sqlite, rules=RULES))
    row = call("create", prefix="F", codeLength=2, sequence=98)
    assert call("next", prefix="F", key="last") == "F99"
    with refused("exhausted"):
        call("next", prefix="F", key="late", length=8)
    assert call("next", prefix="F", key="last") == "F99"
    call("update", id=row["id"], codeLength=3)
    assert call("next", prefix="F", key="late") == "F100"
    assert call("next", prefix="F", key="last") == "F99"


def test_a_refusal_leaves_the_rest_of_its_group_alone(serve, sqlite):
    line = serve(sqlite, rules=RULES).line()
    line.ok("ADVANCE F 9996")
    line.send("NEXT F size=2\nNEXT F size=2\nNEXT F\nNEXT F\n")
    assert [line.reply().split()[1] for _ in range(4)] \
        == ["F9997", "exhausted", "F9999", "exhausted"]


def test_two_servers_share_out_the_last_numbers(serve, database):
    servers = [serve(database, rules=RULES) for _ in range(2)]
    servers[0].call("advance", prefix="F", sequence=9989)
    replies = in_parallel(16, lambda index: servers[index % 2].ask("NEXT F").split()[1])
    assert sorted(replies) == [f"F{n}" for n in range(9990, 10000)] + ["exhausted"] * 6


def test_the_warning_starts_at_ninety_percent_and_is_not_repeated(serve, sqlite):
    server = serve(sqlite, rules=RULES)
    call = caller(server)
    call("generate", prefix="WIDENS", size=9500)
    call("generate", prefix="FIXED", size=8990)
    assert (near_ceiling(server), warnings(server, "FIXED")) == (0, [])
    call("generate", prefix="FIXED", size=10)
    assert near_ceiling(server) == 1
    for _ in range(20):
        call("next", prefix="FIXED")
    assert (len(warnings(server, "FIXED")), warnings(server, "WIDENS")) == (1, [])
    call("update", id=call("info", prefix="FIXED")["id"], codeLength=6)
    assert near_ceiling(server) == 0


def test_the_column_is_a_limit_under_any_rule(serve, database):
    server = serve(database)
    call = caller(server)
    call("advance", prefix="HUGE", sequence=CEILING - 1)
    with refused("exhausted"):
        call("generate", prefix="HUGE", size=2)
    assert call("next", prefix="HUGE") == f"HUGE{CEILING}"
    wait_until(lambda: warnings(server, "HUGE"), "the warning")
    assert near_ceiling(server) == 1
