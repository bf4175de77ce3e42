"""Series drawn for the present moment, on a server whose clock the test sets."""

import pytest

from harness import in_parallel, wait_until
from harness.callers import caller
from harness.clock import Clock

YEARLY = {"name": "s", "pattern": "INV-{yyyy}-{n:4}"}


@pytest.fixture
def clock(tmp_path):
    return Clock(tmp_path, "2026-12-31T23:30:00Z")


def test_each_series_keeps_its_own_zone_and_ignores_the_machines(serve, sqlite, clock):
    clock.set("2026-12-31T16:30:00Z")
    call = caller(serve(sqlite, env={**clock.env, "TZ": "Pacific/Kiritimati"}, series=[
        {"name": "shanghai", "pattern": "S{yyyy}{MM}{dd}{HH}-{n:1}", "timezone": "Asia/Shanghai"},
        {"name": "default", "pattern": "U{yyyy}{MM}{dd}{HH}-{n:1}"}]))
    assert call("next", series="shanghai") == "S2027010100-1"
    assert call("next", series="default") == "U2026123116-1"


def test_a_late_document_continues_its_own_year(serve, database, clock):
    call = caller(serve(database, env=clock.env, series=[YEARLY]))
    assert call("next", series="s") == "INV-2026-0001"
    clock.set("2027-01-05T09:00:00Z")
    assert call("next", series="s") == "INV-2027-0001"
    new_year = call("info", series="s")
    assert call("next", series="s", date="2026-12-30") == "INV-2026-0002"
    assert call("info", series="s") == new_year


def test_the_hour_that_happens_twice_is_one_row(serve, sqlite, clock):
    call = caller(serve(sqlite, env=clock.env, series=[
        {"name": "s", "pattern": "T{yy}{MM}{dd}{HH}-{n:2}", "timezone": "Europe/Berlin"}]))
    for moment, code in [("2026-10-25T02:30:00+02:00", "T26102502-01"),
                         ("2026-10-25T02:30:00+01:00", "T26102502-02"),
                         ("2026-10-25T03:00:01+01:00", "T26102503-01")]:
        clock.set(moment)
        assert call("next", series="s") == code
    assert len(call("page")) == 2


def test_a_clock_that_is_set_back_repeats_no_code(serve, sqlite, clock):
    call = caller(serve(sqlite, env=clock.env, series=[YEARLY]))
    for moment, code in [("2026-12-31T23:30:00Z", "INV-2026-0001"),
                         ("2027-01-01T00:30:00Z", "INV-2027-0001"),
                         ("2026-12-31T23:30:00Z", "INV-2026-0002")]:
        clock.set(moment)
        assert call("next", series="s") == code


def test_a_key_retried_in_the_new_year_gives_the_old_code(serve, database, clock):
    series = [YEARLY, {"name": "m", "pattern": "{n:2}/{dd}.{MM}.{yy}", "restart": "never"}]
    server = serve(database, env=clock.env, series=series)
    call = caller(server)

    def draw():
        return call("next", series="s", key="a"), call("generate", series="m", key="a", size=2)

    old = ("INV-2026-0001", ["01/31.12.26", "02/31.12.26"])
    assert draw() == old
    clock.set("2027-01-01T00:00:05Z")
    assert draw() == old
    server.restart()
    assert draw() == old
    assert database.counter("INV-2027-") is None
    assert call("next", series="s", key="b") == "INV-2027-0001"


@pytest.mark.parametrize("cache", [0, 50])
def test_clients_draw_through_midnight(serve, sqlite, clock, cache):
    server = serve(sqlite, env=clock.env, rules=[{"match": "*", "cache": cache}], series=[YEARLY])
    drawn = [[] for _ in range(4)]

    def work(index):
        if index == len(drawn):
            wait_until(lambda: all(drawn), "every client to draw in the old year")
            return clock.set("2026-12-31T23:59:59.8Z")
        with server.line() as client:
            def draw():
                drawn[index] += client.ok("NEXT series=s size=3")
                return drawn[index][-1].startswith("INV-2027-")
            return wait_until(draw, "midnight")

    in_parallel(len(drawn) + 1, work)
    assert all(codes == sorted(codes) for codes in drawn)
    codes = sorted(sum(drawn, []))
    old = codes.index("INV-2027-0001")
    assert codes[old:] == [f"INV-2027-{n:04}" for n in range(1, 13)]
    assert codes[:old] == [f"INV-2026-{n:04}" for n in range(1, old + 1)]
