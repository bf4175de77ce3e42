"""The connection to the database breaks at the worst moments of a transaction."""

import pytest

from faults import LONG, NETWORKED, SHORT, in_time, insist, outcome, together
from harness import wait_until

pytestmark = [pytest.mark.threads,
              pytest.mark.parametrize("database", NETWORKED, indirect=True)]

SEARCH = rb"BEGIN"  # the writes travel with COMMIT


@pytest.fixture
def serve_through(proxy, serve, database):
    """A server behind the proxy that has drawn A0001."""
    def start(timeout=LONG, **config):
        server = serve(database.backend(port=proxy.port, timeout=timeout), **config)
        assert insist(server, "A") == "A0001"
        return server
    return start


@pytest.mark.parametrize("when, spent", [("before", {0}), ("during", {0, 1}), ("after", {1})])
def test_a_cut_at_commit_is_uncertain(serve_through, proxy, database, when, spent):
    server = serve_through()
    proxy.cut(when)
    reply = server.call("next", prefix="A")
    assert (reply.status, reply.error) == (504, "uncertain")
    assert "A0002" not in reply.text
    assert int(insist(server, "A")[1:]) - 2 in spent
    assert "went back" not in server.log


@pytest.mark.parametrize("when", ["before", "during", "after"])
def test_a_key_makes_a_cut_at_commit_harmless(serve_through, serve, proxy, database, when):
    server = serve_through(rules=[{"match": "*", "ledger": True}])
    other = serve(database, rules=server.config["rules"])
    for number, retry_on in ((2, server), (3, other)):
        proxy.cut(when)
        assert outcome(server.ask(f"NEXT A key=k{number}")) == "uncertain"
        assert insist(retry_on, "A", f"k{number}") == f"A000{number}"
        assert insist(server, "A", f"k{number}") == f"A000{number}"
    assert insist(server, "A") == "A0004"
    entries = server.call("ledger/page", prefix="A").data["records"]
    assert [(entry["kind"], entry["first"]) for entry in entries] == [
        ("draw", number) for number in (4, 3, 2, 1)]


def test_a_commit_that_is_never_answered_is_uncertain_at_the_timeout(serve_through, proxy):
    server = serve_through(SHORT)
    proxy.cut("after", silent=True)
    with in_time():
        assert outcome(server.ask("NEXT A key=k")) == "uncertain"
    assert insist(server, "A", "k") == "A0002"
    assert insist(server, "A") == "A0003"


def test_a_lost_commit_of_an_edit_is_uncertain_too(serve_through, proxy, database):
    server = serve_through()
    proxy.cut("after")
    assert outcome(server.ask("ADVANCE A 50")) == "uncertain"
    assert insist(server, "A") == "A0051"


def test_a_refusal_that_rests_on_an_uncertain_draw_is_not_given(serve_through, proxy):
    server = serve_through(rules=[{"match": "*", "overflow": "refuse"}])
    server.call("advance", prefix="A", sequence=9998).data
    proxy.cut("before")
    replies = [outcome(line) for line in together(server, "NEXT A", "NEXT A")]
    assert replies in (["uncertain", "uncertain"], ["uncertain", "unavailable"],
                       ["uncertain", "A9999"])


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_cut_ahead_of_commit_is_retried_inside_the_server(serve_through, proxy, when):
    server = serve_through()
    cut = proxy.cut(when, SEARCH)
    assert server.ask("NEXT A") == "OK A0002"
    assert cut.is_set()
    proxy.cut_all()
    assert server.ask("NEXT A") == "OK A0003"


def test_silence_ahead_of_commit_is_unavailable_and_spends_nothing(serve_through, proxy, database):
    server = serve_through(SHORT)
    cut = proxy.cut("after", SEARCH, silent=True)
    with in_time():
        assert outcome(server.ask("NEXT A")) == "unavailable"
    wait_until(cut.is_set, "the cut")
    assert insist(server, "A") == "A0002"
