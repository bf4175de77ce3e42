"""A change of `rules` starts no prefix again, and `move` or `import` carries it over."""

import pytest

from backups import assert_refused, back_up, command, entries, resumed
from faults import (LONG, SHORT, Traffic, Transfer, backend_state, guard_events, in_time, insist,
                    outcome, sequence, together)
from harness import cli, wait_until

KEPT = [{"match": "*", "ledger": True}]
MOVED = [{"match": "CN*", "backend": "shanghai", "ledger": True}, *KEPT]


@pytest.fixture
def backends(new_database):
    """Makes two empty databases, and their entries as `frankfurt` and `shanghai`."""
    def make(old_driver="sqlite", new_driver="sqlite"):
        old, new = new_database(old_driver), new_database(new_driver)
        return old, new, [old.backend("frankfurt", timeout=LONG),
                          new.backend("shanghai", timeout=LONG)]
    return make


def assert_held_back(line):
    assert_refused(line, "would_repeat", "micro-seq move")


@pytest.mark.parametrize("drivers", [("sqlite", "pgsql"), ("pgsql", "mysql"), ("mysql", "sqlite")],
                         ids="-to-".join)
def test_move_carries_a_sequence_with_its_keys_and_ledger(serve, backends, drivers):
    old, new, both = backends(*drivers)
    stale = serve(*both, rules=KEPT)
    together(stale, "NEXT CN-A size=3 length=6", "NEXT CN-A key=k", "LIMIT CN-A max=6",
             "NEXT CN-A tenant=acme", "NEXT DE-A")
    head = stale.call("ledger/audit", prefix="CN-A").data["head"]
    server = serve(*both, rules=MOVED)
    held, fresh, unmoved = together(server, "NEXT CN-A", "NEXT CN-NEW", "NEXT DE-A")
    assert_held_back(held)
    assert (fresh, unmoved) == ("OK CN-NEW0001", "OK DE-A0002")
    assert guard_events(server, "rerouted", "shanghai") == 1

    assert "would move CN-A from frankfurt to shanghai" in command(server, "move", "--dry-run")
    assert new.counter("CN-A") is None
    assert stale.ask("NEXT CN-A") == "OK CN-A000005"

    assert "moving CN-A from frankfurt to shanghai" in command(server, "move")
    assert together(server, "NEXT CN-A", "NEXT CN-A key=k", "NEXT CN-A tenant=acme") == [
        "OK CN-A000006", "OK CN-A000004", "OK CN-A0002"]
    assert_refused(server.ask("NEXT CN-A"), "exhausted")
    audit = server.call("ledger/audit", prefix="CN-A", head=head).data
    assert (audit["intact"], audit["complete"], audit["open"]) == (True, True, 6)
    assert "moving" not in command(server, "move")

    assert_held_back(stale.ask("NEXT CN-A"))
    stale.restart()
    assert_held_back(stale.ask("NEXT CN-A"))
    assert (old.counter("CN-A"), new.counter("CN-A")) == (5, 6)


def test_a_sequence_can_be_moved_back(serve, backends):
    both = backends()[2]
    server = serve(*both, rules=KEPT)
    assert server.ask("NEXT CN-A") == "OK CN-A0001"
    for number, rules in enumerate([MOVED, KEPT, MOVED], 2):
        server.restart({"backends": both, "rules": rules})
        assert_held_back(server.ask("NEXT CN-A"))
        command(server, "move")
        assert server.ask("NEXT CN-A") == f"OK CN-A{number:04}"
    assert entries(server, "CN-A") == [("draw", number, number) for number in range(1, 5)]


def test_moving_back_carries_changes_that_left_the_counter_alone(serve, backends):
    both = backends()[2]
    server = serve(*both, rules=KEPT)
    assert server.ask("NEXT CN-A key=k") == "OK CN-A0001"
    server.restart({"backends": both, "rules": MOVED})
    command(server, "move")
    assert server.call("ledger/void", prefix="CN-A", key="k", reason="spoilt").data
    assert server.call("limit", prefix="CN-A", closed=True).data
    expected = [outcome(line) for line in together(server, "NEXT CN-A key=k", "NEXT CN-A")]
    assert not any(result.startswith("CN-A") for result in expected)

    server.restart({"backends": both, "rules": KEPT})
    assert server.ask("NEXT CN-NEW") == "OK CN-NEW0001"  # so it has compared the backends
    assert_held_back(server.ask("NEXT CN-A"))
    assert "moving CN-A from shanghai to frankfurt" in command(server, "move")
    assert [outcome(server.ask(line)) for line in ("NEXT CN-A key=k", "NEXT CN-A")] == expected
    assert entries(server, "CN-A")[:2] == [("draw", 1, 1), ("void", 1, 1)]


def test_a_move_under_traffic_repeats_and_skips_nothing(serve, backends):
    both = backends()[2]
    stale = serve(*both, rules=KEPT)
    stale.line().ok("NEXT CN-A")
    servers = stale, serve(*both, rules=MOVED)
    with Traffic(2, lambda number: outcome(servers[number].ask("NEXT CN-A"))) as traffic:
        traffic.flow()
        command(servers[1], "move")
        traffic.flow()
    drawn = sorted(int(code[4:]) for code in traffic.results if code != "would_repeat")
    assert drawn == list(range(2, len(drawn) + 2))
    assert servers[1].ask("NEXT CN-A") == f"OK CN-A{len(drawn) + 2:04}"


def test_stored_series_follow_a_new_first_backend(serve, backends):
    both = backends()[2]
    server = serve(*both)
    together(server, "DEFINE late pattern=L{n:2}", "DEFINE theirs pattern=T{n:2} tenant=acme")
    assert server.ask("NEXT series=late") == "OK L01"
    server.restart({"backends": both[::-1]})
    assert "2 stored series" in command(server, "move")
    assert together(server, "NEXT series=late", "NEXT series=theirs tenant=acme") == [
        "OK L02", "OK T01"]
    assert "moving" not in command(server, "move")


def test_stored_series_follow_their_tenant(serve, backends):
    both = backends()[2]
    server = serve(*both)
    server.line().ok("DEFINE theirs pattern=T{n:2} tenant=acme")
    assert server.ask("NEXT series=theirs tenant=acme") == "OK T01"
    server.restart({"backends": both, "tenants": [{"match": "acme", "backend": "shanghai"}]})
    command(server, "move")
    assert server.ask("NEXT series=theirs tenant=acme") == "OK T02"
    assert "moving" not in command(server, "move")
    assert server.ask("NEXT series=theirs tenant=acme") == "OK T03"


@pytest.mark.parametrize("cut", [
    "INSERT ON mdm_sequence", "UPDATE ON micro_seq_meta WHEN NEW.kind = 'fence'"],
    ids=["before it is carried", "before it is freed"])
def test_an_interrupted_move_can_be_repeated(serve, backends, cut):
    _, new, both = backends()
    stale = serve(*both, rules=KEPT)
    stale.line().ok("NEXT CN-A size=3 key=k")
    server = serve(*both, rules=MOVED)
    assert_held_back(server.ask("NEXT CN-A"))
    new.sql(f"CREATE TRIGGER cut BEFORE {cut} BEGIN SELECT RAISE(ABORT, 'cut off'); END")
    assert "run this again" in command(server, "move", status=1)
    new.sql("DROP TRIGGER cut")
    assert_held_back(stale.ask("NEXT CN-A"))
    command(server, "move")
    assert server.ask("NEXT CN-A") == "OK CN-A0004"
    assert entries(server, "CN-A") == [("draw", 1, 3), ("draw", 4, 4)]


def test_a_restore_of_the_old_backend_does_not_reopen_what_has_moved(serve, backends):
    old, _, both = backends()
    server = serve(*both, rules=KEPT)
    server.line().ok("NEXT CN-A")
    restore = back_up(old, server)
    server.restart({"backends": both, "rules": MOVED})
    command(server, "move")
    assert server.ask("NEXT CN-A") == "OK CN-A0002"
    server.stop()
    restore()
    server.configure({"backends": both, "rules": KEPT})
    server.start()
    assert_held_back(server.ask("NEXT CN-A"))


def test_export_and_import_move_a_sequence_too(serve, backends):
    both = backends()[2]
    server = serve(*both, rules=KEPT)
    server.line().ok("NEXT CN-A key=k")
    server.stop()
    server.configure({"backends": both, "rules": MOVED})
    command(server, "import", input=cli("export", "-c", server.config_path).stdout)
    server.start()
    assert together(server, "NEXT CN-A", "NEXT CN-A key=k") == ["OK CN-A0002", "OK CN-A0001"]
    server.restart({"backends": both, "rules": KEPT})
    assert_held_back(server.ask("NEXT CN-A"))


@pytest.mark.parametrize("exists", [False, True], ids=["a new database", "one that is in use"])
def test_export_and_import_replace_the_database_of_a_backend(serve, sqlite, new_database, exists):
    server, other = serve(sqlite, rules=KEPT), new_database("pgsql")
    if exists:
        with serve(other, witness="off") as maker:
            maker.line().ok("NEXT OTHER")
    together(server, "NEXT SO size=5", "NEXT SO key=k", "ADVANCE SO 9000", "REWIND SO 6 reason=x")
    server.stop()
    exported = cli("export", "-c", server.config_path).stdout
    server.configure({"backends": [other.backend()], "rules": KEPT})
    command(server, "import", input=exported)
    server.start()
    assert together(server, "NEXT SO", "NEXT SO key=k") == ["OK SO0007", "OK SO0006"]
    assert "went back" not in server.log


@pytest.mark.parametrize("way", ["move", "recover"])
def test_the_sequences_of_a_backend_that_has_left_the_file(serve, backends, way):
    both = backends()[2]
    server = serve(*both, rules=MOVED)
    assert together(server, "NEXT CN-A", "NEXT DE-A") == ["OK CN-A0001", "OK DE-A0001"]
    exported = cli("export", "-c", server.config_path).stdout
    server.restart({"backends": both[:1], "rules": KEPT})
    assert_held_back(server.ask("NEXT CN-A"))
    assert server.ask("NEXT DE-A") == "OK DE-A0002"
    assert "recover --margin 0" in command(server, "move", status=1)
    command(server, "import", input=exported)
    assert_held_back(server.ask("NEXT CN-A"))

    if way == "move":
        server.configure({"backends": both, "rules": KEPT})
        command(server, "move")
        server.restart({"backends": both[:1], "rules": KEPT})
    else:
        command(server, "recover", "--margin", 0)
    assert together(server, "NEXT CN-A", "NEXT CN-NEW") == ["OK CN-A0002", "OK CN-NEW0001"]


def test_only_a_sequence_that_is_behind_its_old_backend_is_held_back(serve, backends, tmp_path):
    old, new, both = backends()
    Transfer(tmp_path, old.backend()).load(
        [sequence(f"CN-{name}", 5) for name in ("BEHIND", "LEVEL", "AHEAD", "DELETED")])
    old.sql("UPDATE mdm_sequence SET deleted = 1 WHERE prefix = 'CN-DELETED'")
    Transfer(tmp_path, new.backend()).load(
        [sequence("CN-BEHIND", 4), sequence("CN-LEVEL", 5), sequence("CN-AHEAD", 6)])
    replies = together(serve(*both, rules=MOVED), *(
        f"NEXT CN-{name}" for name in ("BEHIND", "LEVEL", "AHEAD", "DELETED")))
    assert [outcome(line) for line in replies] == [
        "would_repeat", "CN-LEVEL0006", "CN-AHEAD0007", "CN-DELETED0001"]


def test_a_large_table_is_checked_and_moved_whole(serve, backends, tmp_path):
    old, new, both = backends()
    Transfer(tmp_path, old.backend()).load([sequence(f"CN-{n}-", 1) for n in range(2100)])
    server, draws = serve(*both, rules=MOVED), [f"NEXT CN-{n}-" for n in (2099, 0, 1000, 999)]
    for line in together(server, *draws):
        assert_held_back(line)
    command(server, "move")
    assert new.sql("SELECT count(*) FROM mdm_sequence") == [(2100,)]
    assert together(server, *draws) == [f"OK {draw.split()[1]}0002" for draw in draws]


def test_nothing_is_taken_from_a_backend_that_is_frozen(serve, backends):
    old, _, both = backends("pgsql", "sqlite")
    both[0]["timeout"] = SHORT
    server = serve(*both)
    assert insist(server, "CN-A") == "CN-A0001"
    server.stop()
    old.server.freeze()
    server.configure({"backends": both, "rules": MOVED})
    server.start()
    with in_time():
        assert_held_back(server.ask("NEXT CN-A"))
    assert "frankfurt" in command(server, "move", status=1)

    old.server.thaw()
    wait_until(lambda: backend_state(server, "frankfurt")["up"], "the backend to connect")
    assert resumed(server, "CN-NEW") == "CN-NEW0001"
    assert_held_back(server.ask("NEXT CN-A"))
