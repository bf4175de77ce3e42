"""The ledger: which entries are written, and how they are found."""

import random
from datetime import datetime, timezone

import pytest

from harness import Proxy, cli, in_parallel, wait_until
from harness.callers import ALL_FRONTENDS, PLUGINS, caller, refused

RULES = [{"match": "INV*", "ledger": True}]


@pytest.fixture
def call(serve, database):
    return caller(serve(database, rules=RULES))


def spans(call, **query):
    """The entries, oldest first, as (kind, first, last)."""
    return [(entry["kind"], int(entry["first"]), int(entry["last"]))
            for entry in call("ledger", **{"prefix": "INV", "after": 0, "size": 1000, **query})]


@pytest.mark.parametrize("plugin", PLUGINS)
def test_draw_jump_and_void_are_recorded(serve, database, plugin):
    secret = "secret-of-billing"
    server = serve(database, rules=RULES, frontends=ALL_FRONTENDS, env={"TZ": "Asia/Tokyo"},
                   tokens=[{"name": "billing", "secret": secret, "role": "admin"}])
    call = caller(server, plugin, secret)
    started = datetime.now(timezone.utc).replace(microsecond=0)
    call("generate", prefix="INV", size=41, key="order 7")
    call("advance", prefix="INV", sequence=100, reason="paper forms")
    void = call("void", prefix="INV", code="INV0041", reason='客户取消 "late"')
    entries = call("ledger", prefix="INV")
    assert entries[0] == void
    assert list(void) == ["id", "kind", "prefix", "first", "last", "firstCode", "lastCode", "key",
                          "by", "reason", "time", "tenant", "date", "ref", "hash", "open",
                          "openRanges"]
    assert [list(entry.values())[1:10] for entry in entries] == [
        ["void", "INV", "41", "41", "INV0041", "INV0041", "", "billing", '客户取消 "late"'],
        ["jump", "INV", "42", "100", "INV0042", "INV0100", "", "billing", "paper forms"],
        ["draw", "INV", "1", "41", "INV0001", "INV0041", "order 7", "billing", ""]]
    for entry in entries:
        assert started <= datetime.fromisoformat(entry["time"]) <= datetime.now(timezone.utc)
    assert call("ledger", prefix="INV", code="INV0041") == [entries[0], entries[2]]
    assert call("ledger", prefix="INV", key="order 7") == [entries[2]]
    assert call("next", prefix="INV") == "INV0101"


def test_what_spends_no_number_leaves_no_entry(serve, sqlite):
    call = caller(serve(sqlite, rules=[{**RULES[0], "overflow": "refuse"}]))
    call("generate", prefix="INV", size=0)
    for _ in range(2):
        call("generate", prefix="INV", size=5, key="k")
    call("advance", prefix="INV", sequence=5)
    call("advance", prefix="INV", sequence=2)
    call("update", id=call("info", prefix="INV")["id"], remark="checked")
    with refused("exhausted"):
        call("generate", prefix="INV", size=10000)
    call("next", prefix="ORD")
    assert spans(call) == [("draw", 1, 5)]
    assert sqlite.sql("SELECT COUNT(*) FROM micro_seq_ledger") == [(1,)]


def test_every_edit_that_passes_over_numbers_is_a_jump(call):
    row = call("create", prefix="INV", sequence=10)
    call("update", id=row["id"], version=row["version"], sequence=2 ** 40)
    call("advance", prefix="INVB", sequence=3)
    assert spans(call) == [("jump", 1, 10), ("jump", 11, 2 ** 40)]
    assert spans(call, code=f"INV{2 ** 35}") == [("jump", 11, 2 ** 40)]
    assert spans(call, prefix="INVB") == [("jump", 1, 3)]


def test_numbers_drawn_without_an_entry_become_a_jump(serve, database, call):
    unaware = caller(serve(database))
    unaware("generate", prefix="INV", size=7)
    call("next", prefix="INV")
    unaware("generate", prefix="INV", size=3)
    call("next", prefix="INV")
    assert spans(call) == [("jump", 1, 7), ("draw", 8, 8), ("jump", 9, 11), ("draw", 12, 12)]
    database.sql("UPDATE mdm_sequence SET sequence = 20")
    call("void", prefix="INV", code="INV0015", reason="lost")
    call("next", prefix="INV")
    assert spans(call)[4:] == [("void", 15, 15), ("jump", 13, 20), ("draw", 21, 21)]


def test_a_row_with_entries_is_never_lowered_renamed_or_deleted(serve, database, call):
    call("generate", prefix="INV", size=3)
    row = call("info", prefix="INV")
    for each in (call, caller(serve(database))):  # the entries protect it, with or without the rule
        for change in ({"sequence": 2}, {"prefix": "INVX"}):
            with refused("would_repeat", "ledger"):
                each("update", id=row["id"], version=row["version"], force=True, **change)
        with refused("would_repeat", "ledger"):
            each("delete", id=row["id"], force=True)
    assert call("info", prefix="INV") == row


def test_entries_keep_the_codes_as_they_were_printed(call):
    call("generate", prefix="INV", size=2)
    before = call("ledger", prefix="INV")
    call("update", id=call("info", prefix="INV")["id"], codeLength=6)
    assert call("next", prefix="INV") == "INV000003"
    assert call("void", prefix="INV", code="INV0002", reason="r")["firstCode"] == "INV0002"
    after = call("ledger", prefix="INV")[2:]
    assert after == [{**before[0], "open": "1", "openRanges": after[0]["openRanges"]}]
    assert spans(call, code="INV0001") == [("draw", 1, 2)]


def test_a_code_with_its_month_and_a_suffix_is_found_and_voided(serve, database):
    call = caller(serve(database, rules=RULES, series=[
        {"name": "s", "pattern": "INV{yy}{MM}{n:3}-{dd}", "restart": "yearly"}]))
    call("generate", series="s", date="2026-01-20", size=3)
    call("next", series="s", date="2026-02-05")
    for row in ({"series": "s", "date": "2026-11-11"}, {"prefix": "INV26{MM}{n}-{dd}"}):
        void = call("void", code="INV2601002-20", reason="r", **row)
        assert (void["first"], void["firstCode"]) == ("2", "INV2601002-20")
        assert [(e["kind"], e["lastCode"]) for e in call("ledger", code="INV2601002-20", **row)] \
            == [("void", "INV2601002-20"), ("draw", "INV2601003-20")]
        with refused("not_found"):  # number 2 was never printed with February
            call("void", code="INV2602002-05", reason="r", **row)


def test_voiding_twice_returns_the_first_entry(call):
    call("generate", prefix="INV", size=2, key="k")
    voids = in_parallel(4, lambda i: call("void", prefix="INV", code="INV0001", reason=f"r{i}"))
    assert voids == voids[:1] * 4
    assert spans(call) == [("draw", 1, 2), ("void", 1, 1)]
    assert call("generate", prefix="INV", size=2, key="k") == ["INV0001", "INV0002"]


@pytest.mark.parametrize("plugin", PLUGINS)
def test_only_an_issued_code_can_be_voided(serve, sqlite, plugin):
    call = caller(serve(sqlite, rules=RULES, frontends=ALL_FRONTENDS), plugin)
    call("generate", prefix="INV", size=2)
    call("next", prefix="ORD")
    for code in ("INV0003", "INV0000", "INV1", "INV00001", "INV", "ORD0001", "INV" + "9" * 30):
        with refused("not_found"):
            call("void", prefix="INV", code=code, reason="r")
        assert spans(call, code=code) == []
    with refused("not_found"):
        call("void", prefix="INVX", code="INVX0001", reason="r")
    with refused("invalid", "ledger"):
        call("void", prefix="ORD", code="ORD0001", reason="r")
    with refused("invalid", "code"):
        call("void", prefix="INV", reason="r")
    with refused("invalid", "reason"):
        call("void", prefix="INV", code="INV0001", reason="长" * 256)
    assert spans(call) == [("draw", 1, 2)]
    assert len(call("page")) == 2


def test_paging(serve, database):
    server = serve(database, rules=RULES)
    line = server.line()
    line.send("NEXT INV\nNEXT INVB\n" * 25)
    assert all(line.reply().startswith("OK") for _ in range(50))

    def numbers(**query):
        page = server.call("ledger/page", prefix="INV", **query).data
        return [entry["first"] for entry in page["records"]]

    assert numbers() == list(range(25, 15, -1))
    assert numbers(current=3) == [5, 4, 3, 2, 1]
    assert numbers(current=4) == []
    page = server.call("ledger/page", prefix="INV", current=2, size=4).data
    assert [page[name] for name in ("current", "size", "offset", "total")] == [2, 4, 4, 25]
    assert numbers(after=0, size=3) == [1, 2, 3]
    assert numbers(after=page["records"][0]["id"]) == [22, 23, 24, 25]
    for name, value in [("size", 1001), ("after", "x")]:
        reply = server.call("ledger/page", prefix="INV", **{name: value})
        assert reply.error == "invalid" and name in reply.msg


def test_keys_and_reasons_are_stored_exactly(call):
    texts = ["k", "K", "k%", "k_", "a from (", "x'); --", "\\", "😀" * 255]
    for text in texts:
        call("void", prefix="INV", code=call("next", prefix="INV", key=text), reason=text)
    for number, text in enumerate(texts, 1):
        assert spans(call, key=text) == [("draw", number, number)]
    assert [entry["reason"] for entry in call("ledger", prefix="INV", after=0, size=99)][1::2] \
        == texts


def test_the_keys_of_a_ledger_never_expire(serve, database):
    call = caller(serve(database, rules=RULES, key_ttl="1s"))
    assert [call("next", prefix=prefix, key="k") for prefix in ("INV", "ORD")] \
        == ["INV0001", "ORD0001"]
    wait_until(lambda: database.sql("SELECT COUNT(*) FROM micro_seq_key") == [(1,)],
               "the ordinary key to go")
    assert [call("next", prefix=prefix, key="k") for prefix in ("INV", "ORD")] \
        == ["INV0001", "ORD0002"]


def test_the_counter_does_not_move_when_its_entry_cannot_be_written(call, database):
    call("next", prefix="INV")
    database.sql("ALTER TABLE micro_seq_ledger RENAME COLUMN first_code TO aside")
    with refused("internal"):
        call("next", prefix="INV")
    assert database.counter("INV") == 1
    database.sql("ALTER TABLE micro_seq_ledger RENAME COLUMN aside TO first_code")
    assert call("next", prefix="INV") == "INV0002"


@pytest.mark.parametrize("driver", ["pgsql", "mysql"])
def test_a_draw_whose_commit_went_unanswered_is_in_the_ledger(serve, new_database, driver):
    database = new_database(driver)
    with Proxy(database.server.port) as proxy:
        server = serve(database.backend(port=proxy.port), rules=RULES)
        call = caller(server)
        call("next", prefix="INV")
        proxy.cut("after")
        with refused("uncertain"):
            call("next", prefix="INV")
        assert call("next", prefix="INV") == "INV0003"
        assert spans(call) == [("draw", n, n) for n in (1, 2, 3)]


@pytest.mark.threads
def test_entries_account_for_every_number_with_two_servers_at_work(serve, database):
    calls = [caller(serve(database, rules=RULES)) for _ in range(2)]

    def work(index):
        call, dice, drawn = calls[index % 2], random.Random(index), []
        for _ in range(12):
            codes = call("generate", prefix="INV", size=dice.randint(1, 4))
            drawn.append(("draw", int(codes[0][3:]), int(codes[-1][3:])))
            if dice.random() < 0.3:
                call("advance", prefix="INV", sequence=drawn[-1][2] + 30)
        return drawn

    drawn = sorted(sum(in_parallel(6, work), []))
    entries = spans(calls[0])
    assert [entry for entry in entries if entry[0] == "draw"] == drawn
    assert [n for _, first, last in entries for n in range(first, last + 1)] \
        == list(range(1, database.counter("INV") + 1))


def test_a_token_reads_and_voids_within_its_role_and_match(serve, sqlite):
    server = serve(sqlite, rules=RULES, tokens=[
        {"name": role, "secret": f"secret-of-the-{role}", "role": role, "match": match}
        for role, match in [("admin", "*"), ("generate", "INVA"), ("read", "INVA")]])
    admin, till, auditor = (caller(server, token=f"secret-of-the-{role}")
                            for role in ("admin", "generate", "read"))
    admin("next", prefix="INVA")
    admin("next", prefix="INVB")
    assert till("void", prefix="INVA", code="INVA0001", reason="r")["by"] == "generate"
    assert spans(auditor, prefix="INVA") == [("draw", 1, 1), ("void", 1, 1)]
    for call, prefix in [(auditor, "INVA"), (till, "INVB")]:
        with refused("forbidden"):
            call("void", prefix=prefix, code=f"{prefix}0001", reason="r")
    for call, prefix in [(auditor, "INVB"), (till, "INVA")]:
        with refused("forbidden"):
            call("ledger", prefix=prefix)
    assert server.call("ledger/export", "secret-of-the-read", prefix="INVB").status == 403


def test_export_and_import_carry_the_entries(serve, sqlite, database):
    source, target = serve(sqlite, rules=RULES), serve(database, rules=RULES)
    old, new = caller(source), caller(target)
    old("generate", prefix="INV", size=3, key="k")
    old("advance", prefix="INV", sequence=9, reason="纸质")
    old("void", prefix="INV", code="INV0002", reason="typo")
    dump = cli("export", "-c", source.config_path).stdout
    for _ in range(2):
        done = cli("import", "-c", target.config_path, input=dump)
        assert done.returncode == 0, done.stderr
        assert [{**entry, "id": 0} for entry in new("ledger", prefix="INV")] \
            == [{**entry, "id": 0} for entry in old("ledger", prefix="INV")]
    assert new("generate", prefix="INV", size=3, key="k")[0] == "INV0001"
    assert new("next", prefix="INV") == "INV0010"
    assert spans(new)[3:] == [("draw", 10, 10)]
