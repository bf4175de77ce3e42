"""Several servers on one database behave as one."""

import random
import threading

import pytest

from faults import LONG, Traffic, assert_unbroken, codes, outcome, together
from harness import in_parallel

pytestmark = pytest.mark.threads


@pytest.fixture
def pair(serve, database):
    """Two servers, started at once, so that they also race to create the tables."""
    return in_parallel(2, lambda _: serve(database.backend(timeout=LONG)))


def race(pair, clients, command):
    """Every client sends command(its number) at the same moment. Returns the replies."""
    barrier = threading.Barrier(clients)

    def work(number):
        with pair[number % 2].line() as client:
            barrier.wait()
            return client.ask(command(number))
    return in_parallel(clients, work)


def test_64_clients_on_one_prefix_see_no_contention(pair, database):
    def work(number):
        with pair[number % 2].line() as client:
            return [client.ok(f"NEXT ORD size={1 + number % 3}") for _ in range(20)]

    drawn = []
    for replies in in_parallel(64, work):
        for reply in replies:
            first = int(reply[0][3:])
            assert reply == codes("ORD", first, first + len(reply) - 1)
        mine = sum(replies, [])
        assert mine == sorted(mine)
        drawn += mine
    assert_unbroken(drawn, "ORD", database)


def test_a_later_request_gets_a_higher_number_on_either_server(pair):
    assert [pair[turn % 2].call("next", prefix="A").data for turn in range(10)] == codes("A", 1, 10)


def test_twenty_clients_create_a_prefix_once(pair, database):
    for prefix in ("NEW", "NEWER", "NEWEST", "A", "Z"):
        replies = race(pair, 20, lambda _: f"NEXT {prefix}")
        assert sorted(replies) == [f"OK {code}" for code in codes(prefix, 1, 20)]
        assert database.sql("SELECT sequence FROM mdm_sequence WHERE prefix = %s",
                            [prefix]) == [(20,)]


def test_neighbouring_prefixes_are_created_side_by_side(pair):
    replies = race(pair, 40, lambda number: f"NEXT N{number}-")
    assert replies == [f"OK N{number}-0001" for number in range(40)]


def test_rows_taken_in_any_order_do_not_deadlock(pair, database):
    prefixes = [f"P{letter}" for letter in "ABCDEFGH"]

    def work(number):
        shuffler = random.Random(number)
        return [outcome(line) for _ in range(10) for line in together(
            pair[number % 2], *(f"NEXT {prefix}" for prefix in shuffler.sample(prefixes, 4)))]

    drawn = sum(in_parallel(8, work), [])
    assert {code[:2] for code in drawn} == set(prefixes)
    for prefix in prefixes:
        assert_unbroken([code for code in drawn if code.startswith(prefix)], prefix, database)


def test_racing_edits_have_one_winner(pair):
    def losers(replies):
        return [outcome(line) for line in replies if not line.startswith("OK")]

    assert losers(race(pair, 8, lambda _: "CREATE ONE")) == ["duplicate"] * 7
    row = pair[0].call("info", prefix="ONE").data
    assert losers(race(pair, 8, lambda number: f"UPDATE id={row['id']} version={row['version']} "
                                               f"sequence={number + 1}")) == ["stale_version"] * 7
    ids = [pair[0].call("create", prefix=f"OLD{number}-").data["id"] for number in range(8)]
    assert losers(race(pair, 8, lambda number: f"UPDATE id={ids[number]} version=0 "
                                               "prefix=TAKEN")) == ["duplicate"] * 7


def test_edits_beside_draws_never_lower_the_counter(pair):
    row = pair[0].call("create", prefix="A").data
    with Traffic(4, lambda _: pair[0].call("next", prefix="A").data) as traffic:
        for step in range(1, 11):
            traffic.flow(4)
            assert pair[1].call("advance", prefix="A", sequence=step * 7).data["sequence"] \
                >= step * 7
            assert pair[1].call("update", id=row["id"], remark=f"edit {step}").status == 200
    assert len(set(traffic.results)) == len(traffic.results)
