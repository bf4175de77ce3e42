"""page, info, create, update, advance and delete, on every database and over both protocols."""

from datetime import datetime, timedelta, timezone

import pytest

from wires import WIRES

FIELDS = ["id", "seqName", "prefix", "sequence", "codeLength", "sort", "remark", "version",
          "createTime", "createBy", "updateTime", "updateBy", "backend",
          "tenant", "fullness", "overflow", "ledger", "max", "validUntil", "closed",
          "series", "left", "gapless", "next", "refusal", "refusalMessage"]


@pytest.fixture(params=WIRES)
def api(request, serve, database):
    """Neither the server's zone nor the database's is UTC, so that a local time shows."""
    if database.driver == "pgsql":
        database.sql(f"ALTER DATABASE {database.name} SET timezone = 'America/Denver'")
    elif database.driver == "mysql":
        database.sql("SET GLOBAL time_zone = '-07:00'")
        request.addfinalizer(lambda: database.sql("SET GLOBAL time_zone = DEFAULT"))
    return WIRES[request.param](serve(database, env={"TZ": "Asia/Shanghai"}))


def is_now_in_utc(text):
    moment = datetime.strptime(text, "%Y-%m-%d %H:%M:%S").replace(tzinfo=timezone.utc)
    return abs(datetime.now(timezone.utc) - moment) < timedelta(minutes=10)


def prefixes(page):
    return [record["prefix"] for record in page["records"]]


def test_create_and_info(api):
    given = {"seqName": "发票", "prefix": "INV", "sequence": 41, "codeLength": 2, "sort": -3,
             "remark": "from the old system"}
    row = api.ok("create", **given)
    assert list(row) == FIELDS
    assert row == {**row, **given, "backend": "main"}
    assert is_now_in_utc(row["createTime"])
    assert api.ok("info", id=row["id"]) == api.ok("info", prefix=" INV ") == row
    assert api.ok("next", prefix="INV") == "INV42"

    drawn = api.ok("info", id=row["id"])
    assert (drawn["sequence"], drawn["version"]) == (42, row["version"] + 1)
    assert is_now_in_utc(drawn["updateTime"])

    plain = api.ok("create", prefix="inv")
    assert plain == {**plain, "seqName": "inv", "sequence": 0, "codeLength": 4, "sort": 0,
                     "remark": None}
    api.refused("duplicate", "create", prefix=" INV", sequence=99)
    api.refused("not_found", "info", id=2**40)
    api.refused("not_found", "info", prefix="NONE")
    api.refused("no_id", "info")
    assert api.ok("page")["total"] == 2


def test_paging(api):
    assert api.ok("page") == {"current": 1, "size": 10, "offset": 0, "total": 0, "count": 0,
                              "records": []}
    names = [f"P{letter}" for letter in "ABCDEFGHIJKL"]
    for name in names:
        api.ok("next", prefix=name)
    names.reverse()
    assert prefixes(api.ok("page")) == names[:10]
    assert api.ok("page", size=0) == api.ok("page", size=-1, current=0) == api.ok("page")
    assert prefixes(api.ok("page", size=1000)) == names

    third = api.ok("page", current=3, size=5)
    assert third == {**third, "current": 3, "size": 5, "offset": 10, "total": 12, "count": 12}
    assert prefixes(third) == names[10:]
    beyond = api.ok("page", current=99)
    assert (beyond["total"], beyond["records"]) == (12, [])


def test_filters(api):
    api.ok("create", prefix="ORD-", seqName="Sales order", sequence=7)
    api.ok("create", prefix="xordx", seqName="订单", codeLength=6)
    api.ok("create", prefix="50%", seqName="a_b", sequence=7, codeLength=6)
    api.ok("create", prefix="É\\", seqName="a!b")
    for filters, expected in [
        ({"prefix": "oRd"}, ["xordx", "ORD-"]),
        ({"seqName": "S ORD"}, ["ORD-"]),
        ({"seqName": "单"}, ["xordx"]),
        ({"prefix": "%"}, ["50%"]),
        ({"seqName": "_"}, ["50%"]),
        ({"seqName": "!"}, ["É\\"]),
        ({"prefix": "\\"}, ["É\\"]),
        ({"prefix": "É"}, ["É\\"]),
        ({"prefix": "é"}, []),
        ({"prefix": "e"}, []),
        ({"sequence": 7}, ["50%", "ORD-"]),
        ({"sequence": 0}, ["É\\", "xordx"]),
        ({"sequence": 7, "codeLength": 6}, ["50%"]),
        ({"prefix": "", "seqName": "", "sequence": "", "codeLength": ""},
         ["É\\", "50%", "xordx", "ORD-"]),
    ]:
        page = api.ok("page", **filters)
        assert (prefixes(page), page["total"]) == (expected, len(expected)), filters


def test_update(api):
    row = api.ok("create", prefix="A", seqName="first", remark="kept", sequence=5)
    edited = api.ok("update", id=row["id"], seqName="second", sort=2, codeLength=6)
    assert edited == {**row, "seqName": "second", "sort": 2, "codeLength": 6,
                      "version": row["version"] + 1, "updateTime": edited["updateTime"]}
    assert is_now_in_utc(edited["updateTime"])
    assert api.ok("info", id=row["id"]) == edited

    api.refused("stale_version", "update", id=row["id"], version=row["version"], remark="late")
    api.refused("no_version", "update", id=row["id"], sequence=50)
    api.refused("no_version", "update", id=row["id"], prefix="B")
    api.ok("update", id=row["id"], version=edited["version"], sequence=50, prefix="A")
    assert api.ok("next", prefix="A") == "A000051"
    assert not api.ok("update", id=row["id"], remark="")["remark"]


def test_edits_that_would_repeat_a_code_need_force(api, database):
    def edit(**changes):
        row = api.ok("info", id=key)
        api.refused("would_repeat", "update", id=key, version=row["version"], **changes)
        api.refused("would_repeat", "update", id=key, version=row["version"], force=False,
                    **changes)
        assert api.ok("info", id=key) == row
        api.ok("update", id=key, version=row["version"], force=True, **changes)

    key = api.ok("create", prefix="A", sequence=20)["id"]
    edit(sequence=10)
    assert api.ok("next", prefix="A") == "A0011"
    edit(prefix="B")
    assert api.ok("next", prefix="B") == "B0012"
    assert api.ok("next", prefix="A") == "A0001"

    assert "force" in api.refused("would_repeat", "delete", id=key)
    assert database.counter("B") == 12
    assert api.ok("delete", id=key, force=True) is None
    assert api.ok("next", prefix="B") == "B0001"


def test_an_unused_row_is_renamed_and_deleted_freely(api, database):
    for _ in range(3):
        row = api.ok("create", prefix="TYPO")
        assert api.ok("update", id=row["id"], version=row["version"], prefix="A")["prefix"] == "A"
        assert api.ok("delete", id=row["id"]) is None
    for operation in ("info", "update", "delete"):
        api.refused("not_found", operation, id=row["id"])
    assert api.ok("page")["total"] == 0
    assert database.sql("SELECT COUNT(*) FROM mdm_sequence WHERE deleted <> '0'") == [(3,)]


def test_edits_check_in_a_fixed_order(api):
    api.ok("create", prefix="TAKEN")
    row = api.ok("create", prefix="A", sequence=9)
    edit = {"prefix": "TAKEN", "sequence": 1}
    api.refused("no_id", "update", **edit)
    api.refused("no_id", "delete")
    api.refused("not_found", "update", id=999, **edit)
    api.refused("no_version", "update", id=row["id"], **edit)
    api.refused("stale_version", "update", id=row["id"], version=row["version"] + 1, **edit)
    api.refused("duplicate", "update", id=row["id"], version=row["version"], **edit)
    api.refused("duplicate", "update", id=row["id"], version=row["version"], force=True, **edit)
    api.refused("would_repeat", "update", id=row["id"], version=row["version"], sequence=1)
    assert api.ok("info", prefix="A") == row


def test_advance_only_raises(api):
    row = api.ok("advance", prefix="B", sequence=317, reason="old system")
    assert (row["prefix"], row["sequence"], row["codeLength"]) == ("B", 317, 4)
    assert api.ok("next", prefix="B") == "B0318"
    before = api.ok("info", prefix="B")
    after = api.ok("advance", prefix="B", sequence=5)
    assert (after["sequence"], after["version"]) == (318, before["version"] + 1)
    assert "sequence" in api.refused("invalid", "advance", prefix="B")
    assert api.ok("next", prefix="B") == "B0319"
