"""PostgreSQL with a standby, reached through a host list."""

import pytest

from faults import LONG, SHORT, Traffic, assert_unbroken, in_time, insist, outcome
from harness import Database, Postgres, wait_until
from harness.templates import from_template


class Cluster:
    def __init__(self, primary, standby, name):
        self.primary, self.standby = primary, standby
        self.old, self.new = Database(primary, name), Database(standby, name)

    def backend(self, *order):
        return self.old.backend(host=",".join(["127.0.0.1"] * len(order)), timeout=SHORT,
                                port=",".join(str(server.port) for server in order))

    def make_synchronous(self):
        self.primary.sql("ALTER SYSTEM SET synchronous_standby_names = '*'")
        self.primary.sql("SELECT pg_reload_conf()")
        wait_until(lambda: self.primary.sql("SELECT sync_state FROM pg_stat_replication")
                   == [("sync",)], "the standby to be synchronous")

    def promote(self):
        assert self.standby.sql("SELECT pg_promote()") == [(True,)]


@pytest.fixture
def cluster():
    with from_template(Postgres) as primary:
        name = primary.database().name
        with Postgres(standby_of=primary) as standby:
            yield Cluster(primary, standby, name)


@pytest.mark.parametrize("fault", ["crash", "freeze"])
def test_promoting_a_synchronous_standby_loses_nothing(cluster, serve, fault):
    cluster.make_synchronous()
    servers = [serve(cluster.backend(cluster.primary, cluster.standby)),
               serve(cluster.backend(cluster.standby, cluster.primary))]
    drawn = [insist(server, "A") for server in servers]
    with Traffic(8, lambda number: insist(servers[number % 2], "A")) as traffic:
        traffic.flow()
        getattr(cluster.primary, fault)()
        for server in servers:
            with in_time():
                assert outcome(server.ask("NEXT A")) == "unavailable"
        cluster.promote()
        traffic.flow()
    assert_unbroken(drawn + traffic.results, "A", cluster.new)
    assert not any("went back" in server.log for server in servers)


def test_a_replay_does_not_reveal_a_draw_that_the_standby_lacks(cluster, serve):
    cluster.make_synchronous()
    backend = cluster.backend(cluster.primary, cluster.standby)
    other = serve({**backend, "timeout": "3s"})
    assert insist(other, "A") == "A0001"
    assert insist(other, "B") == "B0001"
    server = serve(backend)
    assert [insist(each, "B") for each in (server, other)] == ["B0002", "B0003"]
    # A server that has waited for the lock goes on to try a write, which would hang in its turn.
    other.freeze()
    cluster.standby.stop()
    with in_time():
        assert outcome(server.ask("NEXT A key=k")) == "uncertain"
    server.kill()  # or its attempts to reconnect would hold the lock
    # Ending the session that waits for the standby makes its commit visible, on the primary only.
    cluster.primary.sql("SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                        " WHERE wait_event = 'SyncRep'")
    wait_until(lambda: cluster.old.counter("A") == 2, "the local commit to show")
    other.thaw()
    assert outcome(other.ask("NEXT A key=k")) == "uncertain"

    cluster.primary.crash()
    cluster.standby.start()
    cluster.promote()
    assert insist(other, "A", "another") == "A0002"
    assert insist(other, "A", "k") == "A0003"


def test_a_cancelled_wait_for_the_standby_is_uncertain(cluster, serve):
    """PostgreSQL then reports a success, with only a warning that this setting would hide."""
    cluster.primary.sql(f"ALTER DATABASE {cluster.old.name} SET client_min_messages = error")
    cluster.make_synchronous()
    server = serve({**cluster.backend(cluster.primary), "timeout": LONG})
    assert insist(server, "A") == "A0001"
    cluster.standby.stop()
    with server.line() as client:
        client.send("NEXT A\n")
        wait_until(lambda: cluster.primary.sql("SELECT pg_cancel_backend(pid) FROM pg_stat_activity"
                                               " WHERE wait_event = 'SyncRep'"), "the commit")
        assert outcome(client.reply()) == "uncertain"


def test_promoting_a_lagging_replica_is_noticed(cluster, serve):
    server = serve(cluster.backend(cluster.primary, cluster.standby))
    assert insist(server, "A") == "A0001"
    (position,), = cluster.primary.sql("SELECT pg_current_wal_lsn()")
    wait_until(lambda: cluster.standby.sql("SELECT pg_last_wal_replay_lsn() >= %s", [position])
               == [(True,)], "the replica to catch up")
    cluster.standby.stop()
    assert [insist(server, "A") for _ in range(2)] == ["A0002", "A0003"]
    cluster.primary.crash()
    cluster.standby.start()
    cluster.promote()
    assert cluster.new.counter("A") == 1
    assert insist(server, "A") == "A0004"
    assert "went back" in server.log
