"""Series: what a pattern prints, and which row counts it."""

import random
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from harness.callers import ALL_FRONTENDS, PLUGINS, caller, refused

INVOICE = {"name": "invoice", "pattern": "INV-{branch}-{yyyy}-{n:5}",
           "vars": {"branch": ["BER", "MUC"]}}
MARCH = {"series": "invoice", "date": "2026-03-04", "vars": {"branch": "BER"}}


@pytest.fixture
def series(serve, sqlite):
    """series(pattern, **options) serves it as `s`, and returns a function that draws for a date."""
    def start(pattern, **options):
        server = serve(sqlite, series=[{"name": "s", "pattern": pattern, **options}])
        return lambda date, **params: caller(server)("next", series="s", date=date, **params)
    return start


def rows(database):
    return dict(database.sql("SELECT prefix, sequence FROM mdm_sequence"))


@pytest.mark.parametrize("plugin", PLUGINS)
def test_every_operation_that_names_a_row_takes_a_series(serve, database, plugin):
    call = caller(serve(database, series=[INVOICE], rules=[{"match": "INV*", "ledger": True}],
                        frontends=ALL_FRONTENDS), plugin)
    assert call("preview", **MARCH) == "INV-BER-2026-00001"
    created = call("create", remark="Berlin", **MARCH)
    assert (created["prefix"], created["codeLength"]) == ("INV-BER-2026-", "5")
    assert call("next", **MARCH) == "INV-BER-2026-00001"
    assert call("generate", size=2, **MARCH) == ["INV-BER-2026-00002", "INV-BER-2026-00003"]
    assert call("advance", sequence=9, **MARCH)["sequence"] == "9"
    assert call("void", code="INV-BER-2026-00002", reason="typo", **MARCH)["first"] == "2"
    assert [e["kind"] for e in call("ledger", **MARCH)] == ["void", "jump", "draw", "draw"]
    assert call("info", **MARCH) == call("info", prefix="INV-BER-2026-")
    assert rows(database) == {"INV-BER-2026-": 9}


@pytest.mark.parametrize("plugin", PLUGINS)
def test_bad_input_is_named_and_spends_nothing(serve, sqlite, plugin):
    call = caller(serve(sqlite, series=[INVOICE], frontends=ALL_FRONTENDS), plugin)
    with refused("not_found", "credit"):
        call("next", series="credit")
    for change, named in [
        ({"vars": {}}, "branch"),
        ({"vars": {"branch": ""}}, "branch"),
        ({"vars": {"branch": "ber"}}, "branch"),
        ({"vars": {"branch": "HAM"}}, "HAM"),
        ({"vars": {"branch": "BER", "till": "1"}}, "till"),
        ({"prefix": "ORD"}, "series"),
        *(({"date": date}, "date") for date in [
            "2026-02-29", "2026-04-31", "2026-13-01", "2026-00-10", "0000-01-01", "2026-3-4",
            "04.03.2026", "2026-03-04x", "2026-03-04T25:00:00Z", "2026-03-04T10:00:00",
            "2026-02-30T10:00:00Z", "tomorrow"]),
    ]:
        with refused("invalid", named):
            call("next", **{**MARCH, **change})
    for stray in ({"date": "2026-03-04"}, {"vars": {"branch": "BER"}}):
        with refused("invalid", "series"):
            call("next", prefix="ORD", **stray)
    assert call("page") == []


def test_variables_in_a_form_and_a_query_string(serve, sqlite):
    http = serve(sqlite, series=[INVOICE]).http()
    path, form = "/micro-seq/sequence/next", "series=invoice&date=2026-03-04&vars.branch=MUC"
    assert http.fetch("POST", f"{path}?{form}").data == "INV-MUC-2026-00001"
    assert http.fetch("POST", path, form).data == "INV-MUC-2026-00002"


def test_each_value_of_a_variable_has_its_own_counter(series):
    draw = series("{shop}/{till}/{n:2}", vars={"shop": ["上海", "007"], "till": "T?"})
    assert [draw("2026-01-01", vars={"shop": shop, "till": till}) for shop, till in
            [("上海", "T1"), ("上海", "T2"), ("007", "T1"), ("上海", "T1")]] \
        == ["上海/T1/01", "上海/T2/01", "007/T1/01", "上海/T1/02"]
    with refused("invalid", "till"):
        draw("2026-01-01", vars={"shop": "007", "till": "T10"})


def test_a_value_is_text_and_never_a_field(series, sqlite):
    draw = series("X{yyyy}{MM}-{tag}-{n:2}", vars={"tag": "*"}, restart="yearly")
    assert draw("2026-03-04", vars={"tag": "{MM}"}) == "X202603-{MM}-01"
    assert draw("2026-03-04", vars={"tag": "%s%n"}) == "X202603-%s%n-01"
    for value, named in [("a{n}", "tag"), ("a\tb", "tag"), ("x" * 63, "63")]:
        with refused("invalid", named):
            draw("2026-03-04", vars={"tag": value})
    assert len(rows(sqlite)) == 2


def test_a_value_that_spells_a_field_is_guarded_like_any_text(series):
    draw = series("X{tag}{n:1}/", vars={"tag": "*"})
    for _ in range(10):
        draw("2026-03-04", vars={"tag": "{MM}"})
    assert draw("2026-03-04", vars={"tag": "{MM}1"}) == "X{MM}11/"
    with refused("overlap", "X{MM}1{n}/"):
        draw("2026-03-04", vars={"tag": "{MM}"})


def test_values_cannot_spell_the_counter_between_them(series):
    draw = series("X{a}{b}{n:2}", vars={"a": "*", "b": "*"})
    with refused("invalid", "{n}"):
        draw("2026-03-04", vars={"a": "{", "b": "n}"})


@pytest.mark.parametrize("zone", ["UTC", "Europe/Berlin", "Asia/Kathmandu", "America/St_Johns"])
def test_date_fields_agree_with_zoneinfo(series, zone):
    draw = series("{yyyy}|{yy}|{MM}|{dd}|{HH}|{fyyyy}|{fyy}|{fyyyy_end}|{fyy_end}|{n:1}",
                  timezone=zone, year_starts="07-15")
    dice = random.Random(zone)
    for year in range(1999, 2060, 2):
        offset = timezone(timedelta(minutes=15 * dice.randrange(-48, 56)))
        moment = datetime(year, 1, 1, tzinfo=offset) + timedelta(seconds=dice.randrange(31536000))
        local = moment.astimezone(ZoneInfo(zone))
        start = local.year - ((local.month, local.day) < (7, 15))
        assert draw(moment.isoformat()) == (f"{local:%Y|%y|%m|%d|%H}|{start}|{start % 100:02}|"
                                            f"{start + 1}|{(start + 1) % 100:02}|1")


def test_a_plain_date_is_that_day_in_any_zone(series):
    assert series("W{dd}-{n:1}", timezone="Pacific/Pago_Pago")("2028-02-29") == "W29-1"
    assert series("E{dd}-{n:1}", timezone="Pacific/Kiritimati")("2028-02-29") == "E29-2"
    # Clocks there went from 23:59 to 01:00, so that day has no midnight.
    assert series("S{dd}-{n:1}", timezone="America/Santiago")("2026-09-06") == "S06-1"


def test_a_time_is_converted_to_the_zone(series):
    draw = series("S{yyyy}-{n:1}", timezone="Asia/Shanghai")
    assert draw("2026-12-31T15:59:59.999Z") == "S2026-1"
    assert draw("2026-12-31T16:30:00Z") == "S2027-1"
    assert draw("2026-12-31T11:00:00-05:00") == "S2027-2"
    assert draw("2027-01-01T00:30:00+09:00") == "S2026-2"


def test_fiscal_year(series):
    draw = series("{fyy}-{fyy_end}/{n:4}", year_starts="04-01")
    assert [draw(date) for date in ("2027-03-31", "2027-04-01", "2026-04-01", "2028-01-01")] \
        == ["26-27/0001", "27-28/0001", "26-27/0002", "27-28/0002"]


def test_a_fiscal_year_that_is_the_calendar_year_ends_in_it(series):
    assert series("{fyyyy}-{fyyyy_end}/{n:1}")("2026-12-31") == "2026-2026/1"


@pytest.mark.parametrize("pattern, options, codes, stored", [
    ("R{yyyy}{MM}{dd}-{n:1}", {},
     {"2026-01-01": "R20260101-1", "2026-01-02": "R20260102-1"},
     {"R20260101-": 1, "R20260102-": 1}),
    ("R{yyyy}{MM}{dd}{HH}-{n:1}", {"restart": "daily"},
     {"2026-01-01T08:00:00Z": "R2026010108-1", "2026-01-01T09:00:00Z": "R2026010109-2",
      "2026-01-02T08:00:00Z": "R2026010208-1"},
     {"R20260101{HH}-{n}": 2, "R20260102{HH}-{n}": 1}),
    ("R{yy}{MM}{dd}-{n:1}", {"restart": "monthly"},
     {"2026-01-01": "R260101-1", "2026-01-31": "R260131-2", "2026-02-01": "R260201-1"},
     {"R2601{dd}-{n}": 2, "R2602{dd}-{n}": 1}),
    ("R{yyyy}-{n:1}", {"restart": "yearly"},
     {"2026-01-01": "R2026-1", "2026-12-31": "R2026-2"}, {"R2026-": 2}),
    ("R{yyyy}{MM}-{n:1}", {"restart": "never"},
     {"2026-12-31": "R202612-1", "2027-01-01": "R202701-2"}, {"R{yyyy}{MM}-{n}": 2}),
    ("R{fyy}{MM}-{n:1}", {"restart": "yearly", "year_starts": "04-01"},
     {"2026-12-31": "R2612-1", "2027-03-31": "R2603-2", "2027-04-01": "R2704-1"},
     {"R26{MM}-{n}": 2, "R27{MM}-{n}": 1}),
    ("{n:3}", {}, {"2026-01-01": "001", "2027-01-01": "002"}, {"{n}": 2}),
    ("{n:3}/{yyyy}", {}, {"2026-01-01": "001/2026", "2027-01-01": "001/2027"},
     {"{n}/2026": 1, "{n}/2027": 1}),
    ("发票{n:2}号", {}, {"2026-01-01": "发票01号"}, {"发票{n}号": 1}),
    (" No. {n:2}", {}, {"2026-01-01": " No. 01"}, {" No. ": 1}),
])
def test_the_row_that_counts(series, sqlite, pattern, options, codes, stored):
    draw = series(pattern, **options)
    assert {date: draw(date) for date in codes} == codes
    assert rows(sqlite) == stored


def test_a_yearly_counter_runs_through_the_months(serve, database):
    call = caller(serve(database, series=[
        {"name": "r", "pattern": "R{yyyy}{MM}-{n:3}", "restart": "yearly"}]))
    assert call("generate", series="r", date="2026-01-20", size=7)[-1] == "R202601-007"
    assert call("next", series="r", date="2026-02-01") == "R202602-008"
    assert call("next", series="r", date="2027-01-01") == "R202701-001"
    assert rows(database) == {"R2026{MM}-{n}": 8, "R2027{MM}-{n}": 1}


def test_two_series_and_a_plain_draw_share_a_prefix(serve, database):
    call = caller(serve(database, series=[
        {"name": "one", "pattern": "A-{yyyy}-{n:2}"},
        {"name": "two", "pattern": "{kind}-20{yy}-{n:6}", "vars": {"kind": ["A"]}}]))
    assert call("next", series="one", date="2026-05-05") == "A-2026-01"
    assert call("next", series="two", date="2026-06-06", vars={"kind": "A"}) == "A-2026-02"
    assert call("next", prefix="A-2026-") == "A-2026-03"
    assert rows(database) == {"A-2026-": 3}


def test_continuing_an_old_system(serve, database):
    call = caller(serve(database, series=[{"name": "b", "pattern": "B-{yyyy}-{n:5}"}]))
    call("advance", series="b", date="2026-06-01", sequence=317)
    assert call("next", series="b", date="2026-06-02") == "B-2026-00318"


def test_only_its_series_draws_from_a_row_with_the_counter_inside(serve, database):
    call = caller(serve(database, series=[{"name": "s", "pattern": "K{n:3}/{yy}"}]))
    assert call("next", series="s", date="2026-01-01") == "K001/26"
    for operation, extra in [("next", {}), ("generate", {"size": 2})]:
        with refused("invalid", "{n}"):
            call(operation, prefix="K{n}/26", **extra)
    assert call("info", prefix="K{n}/26")["sequence"] == "1"
    call("advance", prefix="K{n}/26", sequence=40)
    call("create", prefix="K{n}/27", sequence=500, codeLength=3)
    assert call("next", series="s", date="2026-01-01") == "K041/26"
    assert call("next", series="s", date="2027-01-01") == "K501/27"
    assert call("next", prefix="K{MM}", seqName="{n}") == "K{MM}0001"


def test_rules_and_tokens_see_the_rendered_prefix(serve, new_database):
    main, berlin = new_database("sqlite"), new_database("sqlite")
    server = serve(main, berlin.backend("berlin"), series=[INVOICE],
                   rules=[{"match": "INV-BER-2025-", "auto_create": False},
                          {"match": "INV-BER-*", "backend": "berlin"}],
                   tokens=[{"name": "till", "secret": "secret-of-the-till", "role": "generate",
                            "match": "INV-BER-*"}])
    call = caller(server, token="secret-of-the-till")
    assert call("next", **MARCH) == "INV-BER-2026-00001"
    with refused("forbidden"):
        call("next", **{**MARCH, "vars": {"branch": "MUC"}})
    with refused("not_found"):
        call("next", **{**MARCH, "date": "2025-03-04"})
    assert (rows(main), rows(berlin)) == ({}, {"INV-BER-2026-": 1})


def test_a_key_belongs_to_its_series_and_variables(serve, database):
    call = caller(serve(database, series=[INVOICE, {"name": "note", "pattern": "N{n:2}"}]))
    for _ in range(2):
        assert call("next", key="k", **MARCH) == "INV-BER-2026-00001"
        assert call("next", key="k", **{**MARCH, "vars": {"branch": "MUC"}}) == "INV-MUC-2026-00001"
        assert call("next", key="k", series="note") == "N01"
    with refused("key_reused"):
        call("generate", key="k", size=2, **MARCH)


def test_a_key_ignores_the_order_of_variables(series):
    draw = series("{a}-{b}-{n:1}", vars={"a": "*", "b": "*"})
    assert draw("2026-01-01", key="k", vars={"a": "x", "b": "y"}) == "x-y-1"
    assert draw("2026-01-01", key="k", vars={"b": "y", "a": "x"}) == "x-y-1"
