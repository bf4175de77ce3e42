"""The load generator counts what the server counts, and takes no error for a draw."""

import json
import shlex

import pytest
from harness import cli

from .rig import load_command

PROTOCOLS = ("line", "resp", "http")
FRONTENDS = [{"plugin": plugin, "listen": "127.0.0.1:0"} for plugin in PROTOCOLS]


def load(server, protocol, options):
    program, *arguments = load_command(server.address(protocol)[1], "--protocol", protocol)
    return cli(*arguments, *shlex.split(options), program=program)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_replies_equal_the_counter(serve, sqlite, protocol):
    server = serve(sqlite, frontends=FRONTENDS)
    done = load(server, protocol, "--connections 5 --pipeline 7 --seconds 0.1")
    assert done.returncode == 0, done.stderr
    tally = json.loads(done.stdout)
    assert tally["replies"] == sqlite.counter("ORD")
    assert 0 < tally["p50_ms"] <= tally["p99_ms"] <= tally["seconds"] * 1000


@pytest.mark.parametrize("protocol", ("line", "http"))
def test_prefixes_and_keys_vary(serve, sqlite, protocol):
    options = "--connections 3 --pipeline 7 --requests 100 --seconds 60 --prefixes 20 --in-turn"
    done = load(serve(sqlite), protocol, f"{options} --keys")
    assert json.loads(done.stdout)["replies"] == 100
    assert sqlite.sql("SELECT sequence FROM mdm_sequence") == [(5,)] * 20
    assert sqlite.sql("SELECT COUNT(*) FROM micro_seq_key") == [(100,)]


@pytest.mark.parametrize("protocol", ("line", "resp"))
def test_a_command_gets_numbers_and_keys(serve, sqlite, protocol):
    server = serve(sqlite, frontends=FRONTENDS)
    done = load(server, protocol, "--connections 3 --pipeline 7 --requests 100 --seconds 60 "
                                  "--prefixes 2 --in-turn --command 'NEXT P{number}- key={key}'")
    assert json.loads(done.stdout)["replies"] == 100
    assert sqlite.counter("P0000000-") == sqlite.counter("P0000001-") == 50


def test_rising_keys_go_on_rising_in_the_next_run(serve, sqlite):
    server = serve(sqlite)
    for _ in range(2):
        load(server, "line", "--connections 1 --requests 10 --seconds 60 --keys --rising")
    assert sqlite.sql("SELECT first_number FROM micro_seq_key ORDER BY idem_key") == [
        (number,) for number in range(1, 21)]


def test_a_second_server_gets_half_of_the_connections(serve, new_database):
    databases = new_database("sqlite"), new_database("sqlite")
    first, second = map(serve, databases)
    load(first, "line", "--connections 4 --requests 4 --seconds 60 "
                        f"--second-port {second.address('line')[1]}")
    assert [database.counter("ORD") for database in databases] == [2, 2]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_one_error_among_successes_fails_the_run(serve, sqlite, protocol):
    server = serve(sqlite, frontends=FRONTENDS, rules=[{"match": "*", "overflow": "refuse"}])
    assert server.ask("ADVANCE ORD 9990").startswith("OK")
    done = load(server, protocol, "--connections 1 --pipeline 10 --requests 10 --seconds 60")
    assert (done.returncode, done.stdout) == (1, "")
    assert "exhausted" in done.stderr
