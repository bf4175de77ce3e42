"""Bad input gets its error, in English or Chinese, spends nothing and keeps the connection."""

import pytest

from wires import INT64_MAX, WIRES, HttpWire

BAD_PREFIXES = ["", "   ", "\u3000\u00a0", "x" * 64, "订" * 64, "A\x01B", "A\x7fB", "A\x85B",
                "A\tB"]
BAD_NUMBERS = ["abc", "1.5", "1e3x", "0x10", "12 3", "١٢", str(2**63), str(-2**63 - 1), "9" * 40]

# operation, the parameter at fault, its values, and the rest of the request
BAD_INPUT = [
    ("next", "prefix", BAD_PREFIXES, {}),
    ("create", "prefix", BAD_PREFIXES, {}),
    ("advance", "prefix", BAD_PREFIXES, {"sequence": 1}),
    ("update", "prefix", BAD_PREFIXES, {"id": 1, "version": 0}),
    ("next", "length", [33, *BAD_NUMBERS], {"prefix": "A"}),
    ("next", "seqName", ["x" * 128], {"prefix": "A"}),
    ("next", "key", ["k" * 256, " "], {"prefix": "A"}),
    ("next", "sise", [2], {"prefix": "A"}),
    ("generate", "size", [100_001, INT64_MAX, *BAD_NUMBERS], {"prefix": "A"}),
    ("generate", "count", [2], {"prefix": "A", "size": 2}),
    ("create", "codeLength", [0, -1, 33], {"prefix": "B"}),
    ("create", "sequence", [-1, *BAD_NUMBERS], {"prefix": "B"}),
    ("create", "sort", [2**63, "first"], {"prefix": "B"}),
    ("create", "remark", ["x" * 256], {"prefix": "B"}),
    ("create", "lenght", [6], {"prefix": "B"}),
    ("update", "codeLength", [0, 33], {"id": 1}),
    ("update", "seqName", ["名" * 128], {"id": 1}),
    ("update", "sequence", [-1], {"id": 1, "version": 0, "force": True}),
    ("update", "version", ["new"], {"id": 1}),
    ("advance", "sequence", [-1, *BAD_NUMBERS], {"prefix": "A"}),
    ("advance", "reason", ["x" * 256], {"prefix": "A", "sequence": 9}),
    ("delete", "force", ["perhaps"], {"id": 1}),
    ("delete", "id", BAD_NUMBERS, {}),
    ("page", "size", [1001, "ten"], {}),
    ("page", "current", ["last"], {}),
    ("page", "backend", ["nowhere"], {}),
]

# operation, parameters, error, HTTP status, code, Chinese message; row 1 is A, in use
ERRORS = [
    ("next", {"prefix": " "}, "invalid", 400, 400, "prefix 不能为空"),
    ("next", {}, "invalid", 400, 400, "prefix 不能为空"),
    ("update", {"id": 1, "sequence": 9}, "no_version", 400, 40001, "操作需要带数据版本号！"),
    ("update", {"remark": "x"}, "no_id", 400, 40004, "ID 不存在！"),
    ("info", {"id": 77}, "not_found", 404, 40003, "数据不存在！"),
    ("update", {"id": 1, "version": 77}, "stale_version", 409, 40002, "数据不存在或已不是最新的！"),
    ("create", {"prefix": "A"}, "duplicate", 409, 40006, "数据重复，唯一性校验失败！"),
    ("delete", {"id": 1}, "would_repeat", 409, 409, None),
    ("generate", {"prefix": "A", "size": 9}, "exhausted", 409, 409, None),
]


def start_with_a_used_row(serve, database, **config):
    server = serve(database, **config)
    assert server.call("create", prefix="A", sequence=INT64_MAX - 5).data["id"] == 1
    return server


@pytest.mark.parametrize("wire", WIRES)
def test_bad_input_is_named_and_changes_nothing(serve, sqlite, wire):
    api = WIRES[wire](serve(sqlite))
    row = api.ok("create", prefix="A")
    for operation, name, values, rest in BAD_INPUT:
        for value in values:
            assert name in api.refused("invalid", operation, **{name: value}, **rest)
    assert api.ok("page")["records"] == [row]


def test_values_at_their_limits_fit_every_database(server):
    api = HttpWire(server)
    given = {"prefix": "😀" * 63, "seqName": "😀" * 127, "remark": "😀" * 255, "codeLength": 32,
             "sequence": INT64_MAX - 9, "sort": 2**31 - 1}
    row = api.ok("create", **given)
    assert api.ok("info", id=row["id"]) == {**row, **given}
    api.ok("advance", prefix=given["prefix"], sequence=1, reason="😀" * 255)
    assert api.ok("next", prefix=given["prefix"], key="😀" * 255) \
        == given["prefix"] + str(INT64_MAX - 8).zfill(32)


def test_huge_numbers_are_never_cut(server):
    api = HttpWire(server)
    api.ok("next", prefix="A")
    for sort in (2**31, -2**31 - 1, INT64_MAX, -2**63):
        assert "sort" in api.refused("invalid", "update", id=1, sort=sort)
    assert api.ok("update", id=1, sort=-2**31)["sort"] == -2**31
    assert "current" in api.refused("invalid", "page", current=INT64_MAX, size=1000)
    assert api.ok("page", current=INT64_MAX // 1000, size=1000)["records"] == []
    api.refused("not_found", "info", id=2**32 + 1)
    api.refused("stale_version", "update", id=1, version=2**32 + api.ok("info", id=1)["version"])


def test_statuses_codes_and_languages(serve, sqlite):
    client = start_with_a_used_row(serve, sqlite).http()
    for operation, params, error, status, code, chinese in ERRORS:
        reply = client.call(operation, **params)
        assert (reply.status, reply.json) \
            == (status, {"code": code, "error": error, "msg": reply.msg})
        assert reply.msg and reply.msg.isascii()
        translated = client.call(operation, {"Accept-Language": "zh-CN,zh;q=0.9"}, **params)
        assert translated.json == {**reply.json, "msg": chinese or reply.msg}


def test_language_zh_applies_to_both_protocols(serve, sqlite):
    server = start_with_a_used_row(serve, sqlite, language="zh")
    for wire in WIRES.values():
        api = wire(server)
        for operation, params, error, _, _, chinese in ERRORS:
            message = api.refused(error, operation, **params)
            assert message == chinese if chinese else message.isascii()
        assert "size" in api.refused("invalid", "generate", prefix="A", size="many")


def test_accept_language_is_weighed(serve, sqlite):
    client = serve(sqlite).http()
    for header, chinese in [("zh", True), ("ZH-tw", True), ("en;q=0.5, zh;q=0.8", True),
                            ("en-US,en;q=0.9,zh;q=0.8", False), ("zh;q=0", False), ("*", False),
                            ("zha", False), (";;,,q=", False)]:
        reply = client.call("info", {"Accept-Language": header}, id=1)
        assert (reply.msg == "数据不存在！") == chinese, header
