"""The faults. Each takes the cluster and a random generator, and mends what it broke.

A fault that finds nothing to hit returns False, and is not counted.
"""

import contextlib
import random
import time
from collections import Counter
from functools import partial

from cluster import SERVERS
from harness import wait_until

DRAWS_BETWEEN_FAULTS = 20


def _hold(cluster, rng):
    """Mostly a hiccup; at times long enough for requests to run out of time."""
    time.sleep(rng.uniform(0, rng.choice([0.2, 0.2, 3]) * cluster.timeout))


def _kill(servers):
    for server in servers:
        assert server.running, f"a server ended by itself:\n{server.log}"
        server.kill()
    for server in servers:
        server.start()


def kill_server(cluster, rng):
    _kill([rng.choice(cluster.servers)])


def kill_all_servers(cluster, _):
    """On SQLite this is the database's crash: the next server to start recovers the file."""
    _kill(cluster.servers)


def stop_server(cluster, rng):
    rng.choice(cluster.servers).restart()


def _freeze(cluster, process, rng):
    process.freeze()
    _hold(cluster, rng)
    process.thaw()


def freeze_server(cluster, rng):
    _freeze(cluster, rng.choice(cluster.servers), rng)


def freeze_database(cluster, rng):
    _freeze(cluster, cluster.database.server, rng)


def crash_database(cluster, _):
    cluster.database.server.crash()
    cluster.database.server.start()


def freeze_witness(cluster, rng):
    _freeze(cluster, cluster.witness.server, rng)


def crash_witness(cluster, _):
    cluster.witness.server.crash()
    cluster.witness.server.start()


def lock_database(cluster, rng):
    with contextlib.closing(cluster.database.connect()) as connection:
        connection.execute("BEGIN IMMEDIATE")
        _hold(cluster, rng)


def cut_commit(when, silent, cluster, rng):
    return cluster.proxies.cut(rng.randrange(SERVERS), when, silent, 2 * cluster.timeout)


SERVER_FAULTS = {"kill-server": kill_server, "kill-all-servers": kill_all_servers,
                 "stop-server": stop_server, "freeze-server": freeze_server}
FILE_FAULTS = {"lock-database": lock_database}
NETWORK_FAULTS = {
    "crash-database": crash_database, "freeze-database": freeze_database,
    **{f"cut-{when}-commit": partial(cut_commit, when, False)
       for when in ("before", "during", "after")},
    **{f"silence-{when}-commit": partial(cut_commit, when, True) for when in ("before", "after")},
}
WITNESS_FAULTS = {"crash-witness": crash_witness, "freeze-witness": freeze_witness}
FAULTS = {**SERVER_FAULTS, **FILE_FAULTS, **NETWORK_FAULTS, **WITNESS_FAULTS}


class Nemesis:
    """Deals its faults one at a time, like a deck of cards that is shuffled whenever it ends."""

    def __init__(self, cluster, names, seed):
        self.cluster = cluster
        self.dealt = Counter(dict.fromkeys(names, 0))
        self.random = random.Random(f"{seed} {names}")

    def run(self, done, calm, draws):
        """`draws()` counts the successes. Waiting for some lets a slow machine recover."""
        while self.dealt:
            for name in self.random.sample(list(self.dealt), len(self.dealt)):
                goal = draws() + DRAWS_BETWEEN_FAULTS
                done.wait(self.random.uniform(0, 2 * calm))
                wait_until(lambda: done.is_set() or draws() >= goal, "service to resume")
                if done.is_set():
                    return
                if FAULTS[name](self.cluster, self.random) is not False:
                    self.dealt[name] += 1


def decks(cluster, only):
    """The names of the servers' faults, with those of a shared witness, and of the database's."""
    return [[name for name in deck if not only or name in only]
            for deck in ([*SERVER_FAULTS, *(WITNESS_FAULTS if cluster.witness else ())],
                         NETWORK_FAULTS if cluster.proxies else FILE_FAULTS)]
