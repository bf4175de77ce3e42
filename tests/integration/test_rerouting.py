"""Editing `rules` alone does not start a prefix again on another backend."""

import pytest

from faults import (LONG, NETWORKED, SHORT, Transfer, backend_state, guard_events, in_time, outcome,
                    sequence, together)
from harness import cli, wait_until

MOVED = [{"match": "CN*", "backend": "shanghai"}]


@pytest.fixture
def backends(new_database, tmp_path):
    """Makes `frankfurt`, where CN-A stands at 3, and an empty `shanghai`."""
    def make(old_driver="sqlite", new_driver="sqlite"):
        old, new = new_database(old_driver), new_database(new_driver)
        Transfer(tmp_path, old.backend()).load([sequence("CN-A", 3)])
        return old, new, [old.backend("frankfurt", timeout=LONG),
                          new.backend("shanghai", timeout=LONG)]
    return make


def assert_held_back(line):
    assert outcome(line) == "would_repeat"
    assert all(word in line for word in ("frankfurt", "shanghai", "export", "import")), line


@pytest.mark.parametrize("drivers", [("sqlite", "pgsql"), ("pgsql", "mysql"), ("mysql", "sqlite")],
                         ids="-to-".join)
def test_a_prefix_moves_by_export_and_import(serve, backends, drivers):
    old, new, both = backends(*drivers)
    server = serve(*both)
    assert together(server, "NEXT CN-A key=k", "NEXT DE-A") == ["OK CN-A0004", "OK DE-A0001"]

    server.restart({"backends": both, "rules": MOVED})
    held, fresh, unmoved = together(server, "NEXT CN-A", "NEXT CN-NEW", "NEXT DE-A")
    assert_held_back(held)
    assert (fresh, unmoved) == ("OK CN-NEW0001", "OK DE-A0002")
    assert guard_events(server, "rerouted", "shanghai") == 1
    assert not new.counter("CN-A")

    server.stop()
    exported = cli("export", "-c", server.config_path)
    assert cli("import", "-c", server.config_path, input=exported.stdout).returncode == 0
    server.start()
    assert together(server, "NEXT CN-A", "NEXT CN-A key=k", "NEXT CN-NEW", "NEXT DE-A") == [
        "OK CN-A0005", "OK CN-A0004", "OK CN-NEW0002", "OK DE-A0003"]
    assert (old.counter("CN-A"), new.counter("CN-A")) == (4, 5)

    server.restart({"backends": both})  # taking the rule out again is a move as well
    assert_held_back(server.ask("NEXT CN-A"))


def test_only_a_backend_that_is_behind_is_held_back(serve, backends, tmp_path):
    old, new, both = backends()
    Transfer(tmp_path, old.backend()).load(
        [sequence(prefix, 5) for prefix in ("CN-BEHIND", "CN-LEVEL", "CN-AHEAD", "CN-DELETED")]
        + [sequence("CN-UNUSED", 0)])
    old.sql("UPDATE mdm_sequence SET deleted = 1 WHERE prefix = 'CN-DELETED'")
    Transfer(tmp_path, new.backend()).load(
        [sequence("CN-BEHIND", 4), sequence("CN-LEVEL", 5), sequence("CN-AHEAD", 6)])
    replies = together(serve(*both, rules=MOVED), *(
        f"NEXT CN-{name}" for name in ("BEHIND", "LEVEL", "AHEAD", "DELETED", "UNUSED")))
    assert [outcome(line) for line in replies] == [
        "would_repeat", "CN-LEVEL0006", "CN-AHEAD0007", "CN-DELETED0001", "CN-UNUSED0001"]


def test_only_catching_up_ends_the_refusal(serve, backends):
    server = serve(*backends()[2], rules=MOVED)
    for command in ("CREATE CN-A", "ADVANCE CN-A 2"):
        server.ask(command)
        assert_held_back(server.ask("NEXT CN-A key=k"))
    server.line().ok("ADVANCE CN-A 3")
    assert server.ask("NEXT CN-A key=k") == "OK CN-A0004"


def test_a_new_default_backend_is_a_move_too(serve, backends):
    assert_held_back(serve(*reversed(backends()[2])).ask("NEXT CN-A"))


def test_the_first_draw_waits_for_the_check_of_a_large_table(serve, backends, tmp_path):
    old, _, both = backends()
    Transfer(tmp_path, old.backend()).load([sequence(f"CN-{n}-", 1) for n in range(5000)])
    for line in together(serve(*both, rules=MOVED), "NEXT CN-4999-", "NEXT CN-0-", "NEXT CN-2500-"):
        assert_held_back(line)


@pytest.mark.parametrize("driver", NETWORKED)
def test_a_backend_that_connects_late_is_checked_then(serve, backends, driver):
    _, new, both = backends("sqlite", driver)
    new.server.stop()
    server = serve(*both, rules=MOVED)
    assert outcome(server.ask("NEXT CN-A")) == "unavailable"
    new.server.start()
    wait_until(lambda: backend_state(server, "shanghai")["up"], "the backend to connect")
    assert_held_back(server.ask("NEXT CN-A"))


@pytest.mark.parametrize("fault", ["stop", "freeze"])
def test_a_backend_that_cannot_be_asked_is_warned_of_and_asked_later(serve, backends, fault):
    old, _, both = backends("pgsql", "sqlite")
    both[0]["timeout"] = SHORT
    getattr(old.server, fault)()
    server = serve(*both, rules=MOVED)
    with in_time():
        assert server.ask("NEXT CN-B") == "OK CN-B0001"
    server.wait_log(r"warn .*frankfurt.*(ask|check)|warn .*(ask|check).*frankfurt")

    old.server.start()
    wait_until(lambda: outcome(server.ask("PEEK CN-A")) == "would_repeat", "the late check")
    assert_held_back(server.ask("NEXT CN-A"))
