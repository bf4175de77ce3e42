"""A client that retries with its key sees no duplicate and no gap."""

import contextlib
import uuid

import pytest

from faults import LONG, Traffic, assert_unbroken, codes, insist, outcome, together
from harness import in_parallel, wait_until
from harness.clients import quote, words

pytestmark = pytest.mark.threads


def test_a_lost_reply_is_repeated_by_another_server(serve, database):
    first, second = serve(database), serve(database)
    assert first.ask("NEXT PO") == "OK PO0001"
    with first.line() as client:
        client.send("NEXT PO key=a1\n")
        wait_until(lambda: database.counter("PO") == 2, "the draw")
    first.kill()
    assert second.ask("NEXT PO key=a1") == "OK PO0002"
    assert database.counter("PO") == 2

    second.restart()
    assert second.ask("NEXT PO") == "OK PO0003"
    assert second.call("next", prefix=" PO ", key="a1").data == "PO0002"
    assert second.call("next", prefix="PO", headers={"Idempotency-Key": "a1"}).data == "PO0002"


def test_one_key_sent_many_times_at_once_draws_once(serve, database):
    pair = [serve(database.backend(timeout=LONG)) for _ in range(2)]
    commands = [f"NEXT A size=2 key={key}" for key in range(10) for _ in range(2)]
    replies = in_parallel(8, lambda number: together(pair[number % 2], *commands))
    assert replies == [replies[0]] * 8
    assert replies[0][::2] == replies[0][1::2]
    assert_unbroken([code for line in replies[0][::2] for code in line.split()[1:]], "A", database)


def test_a_key_is_tied_to_its_size_and_token(serve, database):
    server = serve(database, tokens=[{"name": name, "secret": name * 8, "role": "generate"}
                                     for name in ("shop", "till")])
    shop, till = server.http(token="shop" * 8), server.http(token="till" * 8)
    assert shop.call("generate", prefix="A", size=3, key="k").data == codes("A", 1, 3)
    for client, size in ((shop, 2), (shop, 4), (shop, 0), (till, 3)):
        reply = client.call("generate", prefix="A", size=size, key="k")
        assert (reply.status, reply.error) == (422, "key_reused")
        assert "A0001" not in reply.text
    assert shop.call("generate", prefix="A", size=3, key="k").data == codes("A", 1, 3)
    assert database.counter("A") == 3


def test_keys_compare_byte_for_byte_within_a_prefix(server):
    keys = ["k", "K", "k ", " k", "é", "e", "e\u0301", "😀", "😁", "1", "01", "%", "_", "a'b",
            "a\\b", 'a"b', "a from (", "😀" * 255, "😀" * 254 + "😁"]
    client = server.http()
    for _ in range(2):
        assert [client.call("next", prefix="A", key=key).data for key in keys] \
            == codes("A", 1, len(keys))
        assert [client.call("next", prefix=prefix, key=key).data
                for prefix, key in (("a", "k"), ("B", "Ck"), ("BC", "k"))] \
            == ["a0001", "B0001", "BC0001"]


def test_a_blank_or_overlong_key_is_invalid(serve, sqlite):
    server = serve(sqlite)
    for key in ("", " ", "\u3000", "k" * 256):
        reply = server.call("next", prefix="A", key=key)
        assert reply.error == "invalid" and "key" in reply.msg
    assert server.call("next", prefix="A", headers={"Idempotency-Key": ""}).error == "invalid"
    assert server.ask('NEXT A key=""').startswith("ERR invalid key")
    assert server.ask("NEXT A") == "OK A0001"


def test_a_refused_draw_does_not_use_up_its_key(serve, database):
    server = serve(database, rules=[{"match": "*", "overflow": "refuse"}])
    server.call("create", prefix="A", sequence=9998).data
    replies = together(server, "NEXT A size=2 key=k", "NEXT A key=k", "NEXT A key=k",
                       "NEXT A size=2 key=k", "NEXT A key=other")
    assert [outcome(line) for line in replies] == [
        "exhausted", "A9999", "A9999", "key_reused", "exhausted"]
    assert server.ask("NEXT A key=k") == "OK A9999"


def test_a_replay_prints_the_first_codes_after_harmless_edits(server):
    assert server.ask("NEXT A key=k") == "OK A0001"
    row = server.call("advance", prefix="A", sequence=50).data
    server.call("update", id=row["id"], codeLength=6, force=True).data  # needless force
    assert together(server, "NEXT A key=k", "NEXT A") == ["OK A0001", "OK A000051"]


@pytest.mark.parametrize("edit", ["UPDATE id={id} version={version} sequence=0", "DELETE id={id}",
                                  "UPDATE id={id} version={version} prefix=B"],
                         ids=["lower", "delete", "rename"])
def test_a_forced_edit_forgets_the_keys_of_that_row(server, edit):
    together(server, "NEXT A key=k", "NEXT OTHER key=k")
    server.line().ok(edit.format(**server.call("info", prefix="A").data) + " force=true")
    assert together(server, "NEXT A", "NEXT A key=k", "NEXT OTHER key=k") == [
        "OK A0001", "OK A0002", "OK OTHER0001"]


def test_a_series_key_outlasts_the_period(serve, database):
    server = serve(database, series=[
        {"name": name, "pattern": name + "-{branch}-{yyyy}-{n:3}", "vars": {"branch": ["X", "Y"]}}
        for name in ("in", "out")])
    replies = together(server, *(f"NEXT series={name} vars.branch={branch} date={date} key=k"
                                 for name, branch, date in (("in", "X", "2026-12-31"),
                                                            ("in", "X", "2027-01-01"),
                                                            ("in", "Y", "2027-01-01"),
                                                            ("out", "X", "2027-01-01"))))
    assert [outcome(line) for line in replies] == [
        "in-X-2026-001", "in-X-2026-001", "in-Y-2027-001", "out-X-2027-001"]
    assert server.ask("NEXT series=in vars.branch=X date=2027-01-01 key=k") == "OK in-X-2026-001"
    assert database.counter("in-X-2027-") is None


def test_expired_keys_are_removed_unless_the_ledger_is_on(serve, database):
    server = serve(database, key_ttl="1s", rules=[{"match": "KEPT", "ledger": True}])
    together(server, "NEXT KEPT key=k", *(f"NEXT A key={key}" for key in range(50)))
    wait_until(lambda: database.sql("SELECT COUNT(*) FROM micro_seq_key") == [(1,)],
               "the keys to be removed")
    assert together(server, "NEXT A key=0", "NEXT KEPT key=k") == ["OK A0051", "OK KEPT0001"]


def test_keys_belong_to_one_backend(serve, new_database):
    server = serve(new_database("sqlite"))
    assert together(server, "NEXT A", "NEXT A key=k")[1] == "OK A0002"
    assert serve(new_database("sqlite")).ask("NEXT A key=k") == "OK A0001"


def test_retrying_clients_ride_out_crashes(serve, database):
    pair = [serve(database.backend(timeout=LONG)) for _ in range(2)]

    def draw(number):
        key = uuid.uuid4()

        def attempt():
            for server in (pair[number % 2], pair[1 - number % 2]):
                with contextlib.suppress(ConnectionError):
                    return insist(server, "A", key)
        return wait_until(attempt, "a server that is up")

    with Traffic(8, draw) as traffic:
        for server in pair * 2:
            traffic.flow()
            server.kill()
            server.start()
        if database.server:
            traffic.flow()
            database.server.crash()
            database.server.start()
        traffic.flow()
    assert_unbroken(traffic.results, "A", database)


def test_a_group_keeps_text_that_means_something_in_sql_or_in_an_array(server, database):
    texts = ["NULL", "a,b", "{c}", 'd"e', "f\\", "g'h", "i?", "$1-", "j k", '\\"', "订单"]

    def draw_all(key):
        with server.line() as client:
            client.send("".join(f"NEXT prefix={quote(text)} key={quote(key + text)}\n"
                                for text in texts))
            return [words(client.reply())[1] for _ in texts]

    for key, number in ("", 1), ("second ", 2), ("", 1):
        assert draw_all(key) == [f"{text}000{number}" for text in texts]
    assert [database.counter(text) for text in texts] == [2] * len(texts)
