"""`cache: N`: numbers reserved in blocks and handed out from memory."""

import contextlib
import random

import pytest

from harness import Proxy, cli, in_parallel, wait_until, write_config
from harness.callers import caller, refused

BLOCK = 100


@pytest.fixture
def cached(serve):
    def start(backend, rule=None, **config):
        return serve(backend, rules=[{"match": "*", "cache": BLOCK, **(rule or {})}], **config)
    return start


def draw(server, size=1, **params):
    """The numbers of a draw from the prefix C."""
    return [int(code[1:]) for code in server.call("generate", prefix="C", size=size, **params).data]


def hold_two_blocks(server, database):
    """Draws 1 to 95, which is far enough into the first block for the second to be fetched."""
    assert draw(server) + draw(server, 94) == list(range(1, 96))
    wait_until(lambda: database.counter("C") == 2 * BLOCK, "the second block")


def test_one_transaction_serves_a_block(cached, database):
    server = cached(database)
    line = server.line()
    assert [line.ask("NEXT C") for _ in range(450)] == [f"OK C{n:04}" for n in range(1, 451)]
    row = server.call("info", prefix="C").data
    assert row["sequence"] in (500, 600) and row["version"] <= 6


def test_the_next_block_is_in_hand_before_it_is_needed(cached, sqlite):
    server = cached(sqlite.backend(timeout="300ms"))
    hold_two_blocks(server, sqlite)
    with contextlib.closing(sqlite.connect()) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert draw(server, 10) == list(range(96, 106))  # across the seam of adjoining blocks
        assert draw(server, 95) == list(range(106, 201))
        assert server.call("next", prefix="C").error == "unavailable"
    assert draw(server) == [201]


@pytest.mark.threads
def test_codes_are_unique_and_rise_on_each_server(cached, serve, database):
    servers = [cached(database), cached(database, {"cache": 7}), serve(database)]

    def work(index):
        sizes = random.Random(index).choices([1, 1, 1, 2, 9, 130], k=100)
        with servers[index % 3].line() as line:
            line.send("".join(f"NEXT C size={size}\n" for size in sizes))
            draws = [[int(code[1:]) for code in line.reply().split()[1:]] for _ in sizes]
        assert draws == [list(range(run[0], run[0] + size)) for run, size in zip(draws, sizes)]
        numbers = sum(draws, [])
        assert numbers == sorted(numbers)
        return numbers

    numbers = sum(in_parallel(9, work), [])
    assert len(set(numbers)) == len(numbers) and max(numbers) <= database.counter("C")


def test_a_keyed_draw_bypasses_the_block(cached, database):
    server = cached(database)
    assert draw(server) == [1]
    keyed = draw(server, 2, key="k")
    assert keyed[0] > BLOCK and database.counter("C") >= keyed[1]
    assert draw(server) == [2]
    server.kill()
    server.start()
    assert draw(server, 2, key="k") == keyed


def test_a_block_ends_at_the_width(cached, sqlite):
    server = cached(sqlite, {"overflow": "refuse"})
    server.call("advance", prefix="C", sequence=9994)
    assert draw(server) == [9995]
    assert sqlite.counter("C") == 9999
    assert server.call("generate", prefix="C", size=5).error == "exhausted"
    assert draw(server, 4) == [9996, 9997, 9998, 9999]
    assert server.call("next", prefix="C").error == "exhausted"


def test_a_block_ends_at_the_column(cached, sqlite):
    server = cached(sqlite)
    server.call("advance", prefix="C", sequence=2 ** 63 - 3)
    assert draw(server) + draw(server) == [2 ** 63 - 2, 2 ** 63 - 1]
    assert server.call("next", prefix="C").error == "exhausted"


def test_a_block_ends_before_another_prefixs_codes(cached, database):
    call = caller(cached(database))
    assert call("next", prefix="C1") == "C10001"
    call("advance", prefix="C", sequence=9997)
    assert [call("next", prefix="C") for _ in range(3)] == ["C9998", "C9999", "C10000"]
    assert database.counter("C") == 10000
    with refused("overlap", "C1"):
        call("next", prefix="C")


def test_a_draw_skips_a_remainder_that_the_next_block_does_not_adjoin(cached, serve, sqlite):
    server = cached(sqlite)
    assert draw(server) == [1]
    taken = draw(serve(sqlite))[0]
    big = draw(server, 250)
    assert big == list(range(big[0], big[0] + 250)) and big[0] > taken
    assert draw(server) == [big[-1] + 1]


def test_a_draw_larger_than_a_block_leaves_no_gap_on_a_lone_server(cached, sqlite):
    server = cached(sqlite)
    assert draw(server) + draw(server, 1000) + draw(server) == list(range(1, 1003))


def test_a_crash_skips_at_most_two_blocks(cached, database):
    server = cached(database)
    last = 0
    for size in (1, 95, 100, 450):
        numbers = draw(server) + draw(server, size)
        assert 0 <= numbers[0] - last - 1 <= 2 * BLOCK
        last = numbers[-1]
        server.kill()
        server.start()
    assert 0 < draw(server)[0] - last - 1 <= 2 * BLOCK


def test_a_clean_stop_gives_back_what_is_unused(cached, database):
    server = cached(database)
    hold_two_blocks(server, database)
    assert server.ask("NEXT D") == "OK D0001"
    server.restart()
    assert (database.counter("C"), database.counter("D")) == (95, 1)
    assert draw(server) == [96]


def test_only_the_unbroken_run_at_the_top_is_given_back(cached, serve, sqlite):
    server = cached(sqlite)
    assert draw(server) == [1]
    taken = draw(serve(sqlite))[0]
    assert draw(server, 94)[-1] == 95
    wait_until(lambda: sqlite.counter("C") > taken, "the next block")
    server.stop()
    assert sqlite.counter("C") == taken


def test_a_give_back_is_no_rewind_to_a_server_that_saw_the_row(cached, serve, sqlite):
    one, two = cached(sqlite), serve(sqlite)
    assert draw(two) + draw(one) == [1, 2]
    assert draw(two, 0) == []
    one.stop()
    assert draw(two) == [3]
    assert "went back" not in two.log


@pytest.mark.parametrize("command", [
    "NEXT C", "ADVANCE C 200", "ADVANCE C 5", "UPDATE id=1 remark=seen"])
def test_nothing_is_given_back_once_another_server_touched_the_row(cached, serve, database,
                                                                   command):
    server = cached(database)
    hold_two_blocks(server, database)
    serve(database).line().ok(command)
    counter = database.counter("C")
    server.stop()
    assert database.counter("C") == counter >= 200


def test_nothing_is_given_back_over_a_keyed_draw_or_a_change_by_hand(cached, sqlite):
    server = cached(sqlite)
    hold_two_blocks(server, sqlite)
    assert draw(server, key="k") == [201]
    assert server.ask("NEXT D") == "OK D0001"
    sqlite.sql("UPDATE mdm_sequence SET sequence = 777 WHERE prefix = 'D'")
    server.stop()
    assert (sqlite.counter("C"), sqlite.counter("D")) == (201, 777)


@pytest.mark.parametrize("command, following", [
    ("ADVANCE C 5000", "C5001"), ("ADVANCE C 150", "C0201"),
    ("UPDATE id=1 remark=seen", "C0201"), ("UPDATE id=1 codeLength=6", "C000201"),
    ("DELETE id=1 force=true", "C0001")])
def test_the_server_that_edits_drops_its_blocks(cached, sqlite, command, following):
    server = cached(sqlite)
    hold_two_blocks(server, sqlite)
    line = server.line()
    line.send(f"{command}\nNEXT C\n")
    assert line.reply().startswith("OK")
    assert line.reply() == f"OK {following}"


def test_a_rename_drops_the_blocks_of_the_old_name(cached, sqlite):
    server = cached(sqlite, {"auto_create": False})
    call = caller(server)
    call("create", prefix="C")
    hold_two_blocks(server, sqlite)
    call("update", id=1, version=call("info", id=1)["version"], prefix="D", force=True)
    with refused("not_found"):
        call("next", prefix="C")
    assert call("next", prefix="D") == "D0201"


@pytest.mark.parametrize("command, following", [
    ("advance C 5000", "C5001"), ("update id=1 codeLength=6", "C000201"),
    ("delete id=1 force=true", "C0001")])
@pytest.mark.parametrize("rules", [[], [{"match": "*", "cache": BLOCK}]], ids=["plain", "cached"])
def test_an_edit_by_another_process_reaches_every_server(cached, sqlite, tmp_path, rules, command,
                                                         following):
    server = cached(sqlite)
    hold_two_blocks(server, sqlite)
    path = write_config(tmp_path / "c.yaml", {"backends": [sqlite.backend()], "rules": rules})
    assert cli(*command.split(), "-c", path).returncode == 0
    wait_until(lambda: server.ask("PEEK C") != "OK C0096", "the blocks to be dropped")
    assert server.ask("NEXT C") == f"OK {following}"


def test_preview_looks_into_the_block(cached, sqlite):
    server = cached(sqlite)
    assert server.ask("PEEK C") == "OK C0001"
    assert sqlite.counter("C") is None
    assert draw(server, 2) == [1, 2]
    assert server.ask("PEEK C") == server.ask("NEXT C") == "OK C0003"


def test_a_cached_row_prints_each_draws_own_date_and_the_stored_width(cached, sqlite):
    call = caller(cached(sqlite, series=[
        {"name": "s", "pattern": "L{yy}{MM}-{n:2}x", "restart": "yearly"}]))
    assert [call("next", series="s", date=f"2026-0{month}-01") for month in (1, 2, 1)] \
        == ["L2601-01x", "L2602-02x", "L2601-03x"]
    assert [call("next", prefix="C", length=length) for length in (6, 9)] == ["C000001", "C000002"]


@pytest.mark.parametrize("driver", ["pgsql", "mysql"])
def test_no_code_comes_from_a_block_whose_commit_went_unanswered(cached, new_database, driver):
    database = new_database(driver)
    with Proxy(database.server.port) as proxy:
        server = cached(database.backend(port=proxy.port))
        server.call("create", prefix="C")
        proxy.cut("after")
        assert server.call("next", prefix="C").error == "uncertain"
        assert draw(server) == [BLOCK + 1]
        server.stop()


def test_a_stop_does_not_wait_for_a_database_that_is_gone(cached, new_database):
    database = new_database("pgsql")
    with Proxy(database.server.port) as proxy:
        server = cached(database.backend(port=proxy.port, timeout="300ms"))
        hold_two_blocks(server, database)
    assert draw(server) == [96]
    server.stop()
    assert database.counter("C") == 2 * BLOCK


@pytest.mark.parametrize("rule, named", [
    ({"cache": 10, "ledger": True}, "ledger"), ({"cache": -1}, "cache"), ({"cache": "x"}, "cache")])
def test_a_bad_rule_is_refused(tmp_path, sqlite, rule, named):
    done = cli("check", "-c", write_config(tmp_path / "seq.yaml", {
        "backends": [sqlite.backend()], "rules": [{"match": "*", **rule}]}))
    assert done.returncode == 2 and named in done.stderr.split("seq.yaml")[1]
