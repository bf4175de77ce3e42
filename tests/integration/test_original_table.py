"""The table that the original Java module made, shared with that module's own transaction."""

import contextlib
import datetime
import re

import pymysql
import pytest

from faults import (LONG, Traffic, Transfer, assert_unbroken, guard_events, outcome, sequence,
                    together)
from harness import cli, in_parallel

INT_MAX = 2**31 - 1
DEADLOCK = 1213
TABLE = """
CREATE TABLE mdm_sequence (
  id bigint NOT NULL AUTO_INCREMENT PRIMARY KEY,
  seq_name varchar(127), prefix varchar(63),
  sequence int DEFAULT 0, code_length int DEFAULT 4, sort int DEFAULT 0,
  create_time datetime DEFAULT CURRENT_TIMESTAMP, create_by varchar(31),
  update_time datetime DEFAULT NULL ON UPDATE CURRENT_TIMESTAMP, update_by varchar(31),
  remark varchar(255), version int DEFAULT 0, deleted {deleted} DEFAULT '0',
  KEY prefix (prefix)
) ENGINE = InnoDB AUTO_INCREMENT = 1000 DEFAULT CHARSET = utf8mb4
"""

any_deleted = pytest.mark.parametrize("original", ["varchar(24)", "bigint", "tinyint"],
                                      indirect=True)


@pytest.fixture
def original(request, new_database):
    """A database with the original's table, whose definition must end as it began."""
    def definition():
        return re.sub(r"AUTO_INCREMENT=\d+", "",
                      database.sql("SHOW CREATE TABLE mdm_sequence")[0][1])

    database = new_database("mysql")
    database.sql(TABLE.format(deleted=getattr(request, "param", "varchar(24)")))
    before = definition()
    yield database
    assert definition() == before
    assert all(name == "mdm_sequence" or name.startswith("micro_seq_")
               for name, in database.sql("SHOW TABLES"))


def insert(database, **columns):
    database.sql(f"INSERT INTO mdm_sequence ({', '.join(columns)}) VALUES %s",
                 [tuple(columns.values())])
    return database.sql("SELECT MAX(id) FROM mdm_sequence")[0][0]


def original_draw(database, prefix):
    """One code by the original's statements, sent again where it would ask its user to."""
    select = "SELECT sequence, code_length, version FROM mdm_sequence" \
             " WHERE deleted = 0 AND prefix = %s"
    with contextlib.closing(database.connect()) as connection:
        cursor = connection.cursor()
        cursor.execute("SET SESSION TRANSACTION ISOLATION LEVEL SERIALIZABLE")
        while True:
            try:
                connection.begin()
                if not cursor.execute(select, [prefix]):
                    cursor.execute("INSERT INTO mdm_sequence (seq_name, prefix) VALUES (%s, %s)",
                                   [prefix, prefix])
                    cursor.execute(select, [prefix])
                (counter, width, version), = cursor.fetchall()
                assert cursor.execute(
                    "UPDATE mdm_sequence SET sequence = %s, version = version + 1"
                    " WHERE deleted = 0 AND prefix = %s AND version = %s",
                    [counter + 1, prefix, version]) == 1
                connection.commit()
                return f"{prefix}{counter + 1:0{width}}"
            except pymysql.OperationalError as error:
                if error.args[0] != DEADLOCK:
                    raise


@any_deleted
def test_the_original_keeps_drawing_alongside(serve, original):
    pair = [serve(original.backend(timeout=LONG)) for _ in range(2)]
    with Traffic(8, lambda number: pair[number % 2].call("next", prefix="ORD").data) as ours:
        theirs = [original_draw(original, "ORD") for _ in range(30)]
        ours.flow()
    assert_unbroken(ours.results + theirs, "ORD", original)


def test_a_new_prefix_gets_one_row_without_a_unique_index(serve, original):
    pair = [serve(original.backend(timeout=LONG)) for _ in range(2)]
    for prefix in ("NEW", "NEWER", "NEWEST", "A", "Z"):
        drawn = in_parallel(21, lambda number: original_draw(original, prefix) if number == 10
                            else pair[number % 2].call("next", prefix=prefix).data)
        assert_unbroken(drawn, prefix, original)


@any_deleted
def test_deleted_means_the_same_to_both(serve, original):
    insert(original, prefix="A", sequence=70, deleted=1)
    insert(original, prefix="A", sequence=80, deleted=None)
    server = serve(original)
    for _ in range(2):
        assert server.ask("NEXT A") == "OK A0001"
        assert original_draw(original, "A") == "A0002"
        server.call("delete", id=server.call("info", prefix="A").data["id"], force=True).data
        assert original.sql("SELECT id FROM mdm_sequence WHERE deleted = 0") == []
    assert server.call("page").data["total"] == 0


def test_text_in_deleted_is_not_zero(serve, original):
    insert(original, prefix="A", sequence=70, deleted="x")
    assert serve(original).ask("NEXT A") == "OK A0001"


def test_nulls(serve, original, sqlite, tmp_path):
    nulls = dict.fromkeys(["sequence", "code_length", "sort", "version", "create_time"])
    for prefix in ("A", "B", "C1", None):
        insert(original, prefix=prefix, **nulls)
    server = serve(original)
    row = server.call("info", prefix="B").data
    assert (row["sequence"], row["codeLength"], row["version"]) == (0, 4, 0)
    assert (row["remark"], row["createTime"], row["updateTime"]) == (None, None, None)
    assert server.call("page", sequence=0, codeLength=4, prefix="B").data["total"] == 1
    assert server.call("page").data["total"] == 4

    assert server.call("update", id=row["id"], version=0, sequence=5).data["version"] == 1
    original.sql("UPDATE mdm_sequence SET sequence = 1 WHERE prefix = 'C1'")
    replies = together(server, "NEXT A", "NEXT B", "ADVANCE C 10000", "NEXT C")
    assert replies[:2] == ["OK A0001", "OK B0006"] and outcome(replies[3]) == "overlap"

    Transfer(tmp_path, sqlite.backend()).load(Transfer(tmp_path, original.backend()).records())
    assert [sqlite.counter(prefix) for prefix in ("A", "B", "C1")] == [1, 6, 1]


def test_the_counter_stops_at_32_bits(serve, original, tmp_path):
    insert(original, prefix="A", sequence=INT_MAX - 1)
    server = serve(original)
    replies = together(server, "NEXT A size=2", "NEXT A", "NEXT A", "NEXT B",
                       f"ADVANCE B {INT_MAX + 1}", f"CREATE C sequence={INT_MAX + 1}")
    assert [outcome(line) for line in replies] == [
        "exhausted", f"A{INT_MAX}", "exhausted", "B0001", "exhausted", "exhausted"]
    report = Transfer(tmp_path, original.backend()).load(
        [sequence("B", 5), sequence("C", INT_MAX + 1)], status=1)
    assert re.search(r"(line |:)2\b", report)
    assert [original.counter(prefix) for prefix in "ABC"] == [INT_MAX, 1, None]


def test_the_version_wraps_to_0(serve, original):
    insert(original, prefix="A", version=INT_MAX - 1)
    pair = serve(original), serve(original)
    for number, version in enumerate([INT_MAX, 0, 1, 2], 1):
        assert pair[number % 2].ask("NEXT A") == f"OK A000{number}"
        assert original.sql("SELECT version FROM mdm_sequence") == [(version,)]
    assert original_draw(original, "A") == "A0005"
    assert [guard_events(server, "went_back") for server in pair] == [0, 0]


def test_twins_are_named_and_can_be_mended(serve, original):
    low, high = insert(original, prefix="A", sequence=3), insert(original, prefix="a", sequence=9)
    server = serve(original)
    twin, neighbour = together(server, "NEXT A", "NEXT B")
    assert outcome(twin) == "internal" and str(low) in twin and str(high) in twin
    assert neighbour == "OK B0001"
    server.call("delete", id=low, force=True).data
    assert server.ask("NEXT A") == "OK A0010"


def test_equal_spellings_share_a_row_and_print_as_asked(serve, original):
    server = serve(original)
    assert together(server, "NEXT ORD", "NEXT ord", "NEXT Örd", "NEXT ORD") == [
        "OK ORD0001", "OK ord0002", "OK Örd0003", "OK ORD0004"]
    assert original_draw(original, "oRd") == "oRd0005"
    assert together(server, "NEXT ord key=k", "NEXT ORD", "NEXT ord key=k", "PEEK Ord") == [
        "OK ord0006", "OK ORD0007", "OK ord0006", "OK Ord0008"]
    assert original.sql("SELECT prefix FROM mdm_sequence") == [("ORD",)]

    assert server.call("create", prefix="ord").error == "duplicate"
    other = server.call("create", prefix="X").data
    assert server.call("update", id=other["id"], version=0, prefix="ord").error == "duplicate"
    exported = cli("export", "-c", server.config_path)
    assert exported.returncode == 0 and "spelling" in exported.stderr


def test_the_guards_see_through_spellings(serve, original):
    insert(original, prefix="web1", sequence=1)
    insert(original, prefix="WEB", sequence=10000)
    insert(original, prefix="app", sequence=10001)
    server = serve(original)
    assert [outcome(line) for line in together(server, "NEXT WEB", "NEXT APP1")] == ["overlap"] * 2

    together(server, "NEXT SO", "NEXT so size=249")
    original.sql("UPDATE mdm_sequence SET sequence = 0, version = 0 WHERE prefix = 'SO'")
    assert server.ask("NEXT So") == "OK So0251"


def test_a_spelling_cannot_turn_a_mask_into_text(serve, original):
    server = serve(original, series=[{"name": "plate", "pattern": "P{n:A#}"}])
    assert server.ask("NEXT series=plate") == "OK PA1"
    assert "prints other codes" in server.call("next", prefix="P{N:a#}").msg
    assert server.ask("NEXT series=plate") == "OK PA2"


def test_rules_and_tokens_apply_to_the_stored_spelling_too(serve, original):
    insert(original, prefix="FULL", sequence=9999)
    insert(original, prefix="INV")
    server = serve(original, rules=[{"match": "FULL", "overflow": "refuse"},
                                    {"match": "INV", "ledger": True}],
                   tokens=[{"name": "all", "secret": "all" * 8, "role": "admin"},
                           {"name": "lower", "secret": "low" * 8, "role": "admin", "match": "i*"}])
    admin = server.http(token="all" * 8)
    assert admin.call("next", prefix="full").error == "exhausted"
    assert admin.call("next", prefix="inv").data == "inv0001"
    assert admin.call("ledger/page", prefix="INV").data["total"] == 1
    for command in ("NEXT inv", "PEEK inv", "SHOW inv", "ADVANCE inv 5"):
        assert outcome(server.ask(command, token="low" * 8)) == "forbidden", command
    assert original.counter("INV") == 1


def test_import_merges_spellings_at_the_higher_counter(original, tmp_path):
    Transfer(tmp_path, original.backend()).load(
        [sequence("ORD", 5), sequence("ord", 9), sequence("Ord", 7)])
    assert original.sql("SELECT prefix, sequence FROM mdm_sequence") == [("ORD", 9)]


def test_times_are_the_databases_own(serve, original):
    original.sql("SET GLOBAL time_zone = '+08:00'")
    try:
        server = serve(original)
        row = server.call("create", prefix="A").data
        (now,), = original.sql("SELECT NOW()")
        assert abs(datetime.datetime.fromisoformat(row["createTime"]) - now).total_seconds() < 600
        assert row["updateTime"] is None
        server.line().ok("NEXT A")
        (created, updated), = original.sql("SELECT create_time, update_time FROM mdm_sequence")
        row = server.call("info", prefix="A").data
        assert (row["createTime"], row["updateTime"]) == (str(created), str(updated))
        assert abs(updated - now).total_seconds() < 600
    finally:
        original.sql("SET GLOBAL time_zone = SYSTEM")


def test_a_table_without_transactions_is_refused(serve, new_database):
    database = new_database("mysql")
    database.sql(TABLE.format(deleted="bigint").replace("InnoDB", "MyISAM"))
    reply = serve(database).call("next", prefix="A")
    assert reply.error == "unavailable" and "SERIALIZABLE" in reply.msg
    assert database.counter("A") is None


def test_the_originals_draws_are_jumps_in_the_ledger(serve, original):
    server = serve(original, rules=[{"match": "*", "ledger": True}])
    assert [server.call("next", prefix="A").data, original_draw(original, "A"),
            server.call("next", prefix="A").data] == ["A0001", "A0002", "A0003"]
    assert [entry["kind"] for entry in server.call("ledger/page", prefix="A").data["records"]] == [
        "draw", "jump", "draw"]
