"""Two prefixes never print the same code."""

import random
import re
import threading

from faults import LONG, guard_events, outcome, together
from harness import in_parallel
from harness.docs import run_page


def assert_overlap(line, other):
    assert outcome(line) == "overlap"
    assert re.search(rf"\b{other}\b", line) and "advance" in line.lower(), line


def test_the_shorter_prefix_is_refused_until_advanced(server, database):
    assert server.ask("NEXT WEB1 size=3") == "OK WEB10001 WEB10002 WEB10003"
    server.call("advance", prefix="WEB", sequence=10000).data
    reply = server.call("next", prefix="WEB")
    assert (reply.status, reply.error) == (409, "overlap")
    assert_overlap(server.ask("NEXT WEB"), "WEB1")
    assert re.search(r"\b10003\b", reply.msg)
    assert database.counter("WEB") == 10000
    assert guard_events(server, "overlap") == 2

    server.call("advance", prefix="WEB", sequence=10003).data
    assert server.ask("NEXT WEB") == "OK WEB10004"


def test_the_longer_prefix_is_refused_until_advanced(server):
    server.call("create", prefix="订单", sequence=10007).data
    line = server.ask("NEXT 订单1")
    assert_overlap(line, "订单")
    assert re.search(r"\b7\b", line)
    server.call("advance", prefix="订单1", sequence=7).data
    assert server.ask("NEXT 订单1") == "OK 订单10008"


def test_a_large_draw_is_refused_whole_for_one_code_in_its_middle(server):
    together(server, "NEXT A3", "NEXT A")
    assert_overlap(server.ask("NEXT A size=50000"), "A3")
    assert len(server.line().ok("NEXT A size=29999")) == 29999
    assert_overlap(server.ask("NEXT A"), "A3")


def test_earlier_draws_of_the_same_transaction_count(server):
    together(server, "ADVANCE A 10000", "ADVANCE B 10000")
    replies = together(server, "NEXT A1", "NEXT A", "NEXT B", "NEXT B1", "NEXT C")
    assert [outcome(line) for line in replies] == [
        "A10001", "overlap", "B10001", "overlap", "C0001"]


def test_a_race_between_servers_has_one_winner(serve, database):
    pair = [serve(database.backend(timeout=LONG)) for _ in range(2)]
    prefixes = [f"R{letter}" for letter in "ABCDEFGHIJKLMNOPQRST"]
    together(pair[0], *(f"ADVANCE {prefix} 10000" for prefix in prefixes),
             *(f"CREATE {prefix}1" for prefix in prefixes[::2]))
    barrier = threading.Barrier(2)

    def work(number):
        with pair[number].line() as client:
            for prefix in prefixes:
                barrier.wait()
                yield outcome(client.ask(f"NEXT {prefix}{'1' * number}"))

    for prefix, *results in zip(prefixes, *in_parallel(2, lambda number: list(work(number)))):
        assert sorted(results) == [f"{prefix}10001", "overlap"]


def test_prefixes_that_merely_resemble_each_other_work(server):
    together(server, "ADVANCE A 10000", "CREATE A1", "NEXT A2", "NEXT A0", "NEXT A10", "NEXT a1",
             "NEXT A1-", "NEXT A١", "NEXT _1", "NEXT %1", "ADVANCE _ 20000", "ADVANCE % 0")
    assert together(server, "NEXT A size=2", "NEXT A0", "NEXT A10", "NEXT A2") == [
        "OK A10001 A10002", "OK A00002", "OK A100002", "OK A20002"]


def test_what_is_not_covered(serve, database, sqlite):
    server = serve(database.backend(), sqlite.backend("other"),
                   rules=[{"match": "FAR1", "backend": "other"},
                          {"match": "FREE*", "overlap": "allow"}],
                   series=[{"name": "suffixed", "pattern": "S1{n:4}-X"}])
    together(server, "NEXT GONE1", "NEXT MOVED1", "NEXT FAR1", "NEXT FREE1", "NEXT series=suffixed")
    gone, moved = (server.call("info", prefix=prefix).data for prefix in ("GONE1", "MOVED1"))
    server.call("delete", id=gone["id"], force=True).data
    server.call("update", id=moved["id"], version=moved["version"], prefix="Z", force=True).data
    for prefix in ("GONE", "MOVED", "FAR", "FREE", "S"):
        server.call("advance", prefix=prefix, sequence=10000).data
        assert server.ask(f"NEXT {prefix}") == f"OK {prefix}10001"


def test_a_width_change_beside_a_relative_needs_no_force_and_keeps_keys(server):
    assert together(server, "NEXT A key=k", "NEXT A0 size=2") == ["OK A0001", "OK A00001 A00002"]
    server.call("update", id=server.call("info", prefix="A").data["id"], codeLength=5).data
    assert server.ask("NEXT A key=k") == "OK A0001"
    assert server.call("next", prefix="A").error == "overlap"
    server.call("advance", prefix="A", sequence=2).data
    assert server.ask("NEXT A") == "OK A00003"


def test_the_largest_counters_are_compared_without_wrapping(server):
    top = 2**63 - 1
    together(server, f"ADVANCE A {top - 2}", f"ADVANCE A9 {int(str(top)[1:]) - 1}",
             f"ADVANCE B {top}", f"ADVANCE B1 {top - 1}")
    assert_overlap(server.ask("NEXT A"), "A9")
    assert server.ask("NEXT B1") == f"OK B1{top}"


def test_random_draws_agree_with_a_list_of_every_code(server):
    """Narrow widths and a family of similar prefixes make overlaps common."""
    chance = random.Random(3)
    commands, expected = [], []
    for family in "ABCDEF":
        widths = {family + digits: chance.randint(1, 3)
                  for digits in chance.sample(["", "0", "1", "2", "00", "01", "10", "11", "12"], 6)}
        together(server, *(f"CREATE {prefix} codeLength={n}" for prefix, n in widths.items()))
        passed = {prefix: set() for prefix in widths}
        for _ in range(80):
            prefix, size = chance.choice(sorted(widths)), chance.choice([1, 1, 2, 9, 40, 300])
            counter = len(passed[prefix])
            wanted = [f"{prefix}{counter + step + 1:0{widths[prefix]}}" for step in range(size)]
            if chance.random() < 0.15:
                commands.append(f"ADVANCE {prefix} {counter + size}")
                expected.append("OK id=")
            else:
                commands.append(f"NEXT {prefix} size={size}")
                if any(other.intersection(wanted) for other in passed.values()):
                    expected.append("ERR overlap")
                    continue
                expected.append("OK " + " ".join(wanted))
            passed[prefix].update(wanted)

    assert 50 < expected.count("ERR overlap") < len(expected) - 150
    replies = []
    while len(replies) < len(commands):
        replies += together(server, *commands[len(replies):][:chance.choice([1, 1, 3, 20])])
    for command, reply, start in zip(commands, replies, expected):
        assert reply.startswith(start), command


def test_the_examples_of_the_manual(serve, sqlite):
    run_page("docs/guarantees.md", serve(sqlite))
