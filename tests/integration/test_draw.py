"""How codes are made, on every database and over both protocols."""

import unicodedata

import pytest

from wires import INT64_MAX, NASTY, WIRES


@pytest.fixture(params=WIRES)
def api(request, server):
    return WIRES[request.param](server)


def test_codes_count_up_and_are_stored(api, database):
    assert api.ok("next", prefix="ORD") == "ORD0001"
    assert api.ok("generate", prefix="ORD", size=3) == ["ORD0002", "ORD0003", "ORD0004"]
    assert api.ok("next", prefix="INV") == "INV0001"
    assert (database.counter("ORD"), database.counter("INV")) == (4, 1)

    assert api.ok("generate", prefix="ORD", size=-5) == ["ORD0005"]
    assert api.ok("generate", prefix="ORD", size=0) == []
    assert api.ok("generate", prefix="NEW", size=0, length=6) == []
    assert (database.counter("ORD"), database.counter("NEW")) == (5, 0)
    assert api.ok("next", prefix="NEW") == "NEW000001"


def test_first_use_sets_name_and_width_for_good(api):
    assert api.ok("next", prefix="A", length=6, seqName="Orders") == "A000001"
    assert api.ok("next", prefix="A", length=9, seqName="Other") == "A000002"
    assert api.ok("info", prefix="A")["seqName"] == "Orders"

    for prefix, length in (("B", 3), ("C", 0), ("D", -1)):
        assert api.ok("next", prefix=prefix, length=length, seqName="") == f"{prefix}0001"
        record = api.ok("info", prefix=prefix)
        assert (record["seqName"], record["codeLength"]) == (prefix, 4)
    assert api.ok("next", prefix="E", length=32) == "E" + "1".zfill(32)


def test_codes_outgrow_their_width_and_never_wrap(api, database):
    api.ok("create", prefix="ORD", sequence=9998)
    assert api.ok("generate", prefix="ORD", size=3) == ["ORD9999", "ORD10000", "ORD10001"]

    for edge in (2**31 - 1, 2**32 - 1, 2**53):
        assert api.ok("advance", prefix="ORD", sequence=edge)["sequence"] == edge
        assert api.ok("next", prefix="ORD") == f"ORD{edge + 1}"
        assert api.ok("page", sequence=edge + 1)["records"][0]["sequence"] == edge + 1

    api.ok("advance", prefix="ORD", sequence=INT64_MAX - 2)
    api.refused("exhausted", "generate", prefix="ORD", size=3)
    assert database.counter("ORD") == INT64_MAX - 2
    assert api.ok("generate", prefix="ORD", size=2) == [f"ORD{INT64_MAX - 1}", f"ORD{INT64_MAX}"]
    api.refused("exhausted", "next", prefix="ORD")
    assert api.ok("generate", prefix="ORD", size=0) == []
    assert api.ok("info", prefix="ORD")["sequence"] == database.counter("ORD") == INT64_MAX


def test_prefixes_are_trimmed_and_otherwise_exact(api):
    for number, spelling in enumerate(["ORD", " ORD ", "\u3000ORD\u00a0", "\u2003 ORD"], 1):
        assert api.ok("next", prefix=spelling) == f"ORD{number:04}"
    for other in ("ord", "Ord", "ÖRD", "O RD", "ＯＲＤ"):
        assert api.ok("next", prefix=other) == f"{other}0001"
    longest = "😀" * 63
    assert api.ok("next", prefix=f"  {longest}  ") == f"{longest}0001"


def test_any_text_is_only_text(api, database):
    for text in NASTY:
        prefix = text.strip()
        if unicodedata.normalize("NFC", prefix) == "\u00e9":  # two that look alike
            api.ok("create", prefix=text, seqName=f"<{text}>")
        assert api.ok("next", prefix=text, seqName=f"<{text}>") == f"{prefix}0001"
        assert api.ok("next", prefix=text) == f"{prefix}0002"
        row = api.ok("info", prefix=text)
        row = api.ok("update", id=row["id"], remark=f"[{text}]")
        assert (row["prefix"], row["seqName"], row["remark"]) == (prefix, f"<{text}>", f"[{text}]")
        assert api.ok("page", seqName=f"<{text}>", prefix=prefix)["records"] == [row]
    assert sorted(database.sql("SELECT prefix, remark FROM mdm_sequence")) \
        == sorted((text.strip(), f"[{text}]") for text in NASTY)


def test_the_largest_draw_is_consecutive(api):
    assert api.ok("generate", prefix="B", size=100_000) == [f"B{n:04}" for n in range(1, 100_001)]
    assert api.ok("next", prefix="B") == "B100001"


def test_the_database_is_the_only_truth(api, database):
    assert api.ok("next", prefix="A") == "A0001"
    database.sql("UPDATE mdm_sequence SET sequence = 500, code_length = 6, version = version + 1")
    assert api.ok("next", prefix="A") == "A000501"

    database.sql("INSERT INTO mdm_sequence (prefix, sequence, deleted) VALUES ('OLD', 70, '1')")
    api.refused("not_found", "info", prefix="OLD")
    assert api.ok("page", prefix="OLD")["total"] == 0
    assert api.ok("next", prefix="OLD") == "OLD0001"
