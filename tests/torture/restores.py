"""Puts an earlier copy of the database back under the clients, and recovers as the manual says."""

import contextlib
import fcntl
import random
import shutil
import sqlite3
import subprocess
import time
from collections import Counter
from math import inf

from client import Client
from cluster import BLOCK, KINDS, SERVERS
from faults import FAULTS, decks
from harness import cli, wait_until
from history import HELD, OK, REFUSED, UNKNOWN, Violation
from prefixes import Drawer, prefixes_of
from series import rows_of

# What each server is doing when the copy goes back. "down" is killed until after the recovery.
PLANS = {"running": ["running"] * SERVERS, "stopped": ["stopped"] * SERVERS,
         "killed": ["killed"] * SERVERS, "mixed": ["running", "stopped", "killed"],
         "margin": ["running", "stopped", "down"]}
DRAWS_TO_LOSE = 40


def make_copy(database, copy):
    if database.server:
        database.server.crash()  # its folder then holds what a snapshot of the volume would
        shutil.rmtree(copy, ignore_errors=True)
        subprocess.run(["cp", "-a", database.server.data, copy], check=True)
        database.server.start()
    else:
        with contextlib.closing(database.connect()) as source, \
                contextlib.closing(sqlite3.connect(copy)) as target:
            source.backup(target)


def put_back(database, copy, in_place):
    if database.server:
        database.server.crash()
        # The folder itself stays: PostgreSQL finds the shared memory of a crash by its inode.
        subprocess.run(["find", database.server.data, "-mindepth", "1", "-delete"], check=True)
        subprocess.run(["cp", "-a", f"{copy}/.", database.server.data], check=True)
        database.server.start()
    elif in_place:
        with open(f"{database.path}-lock") as lock, \
                contextlib.closing(sqlite3.connect(copy)) as source, \
                contextlib.closing(database.connect()) as target:
            fcntl.flock(lock, fcntl.LOCK_EX)  # as the manual demands of any other writer
            source.backup(target)
    else:
        database.drop()
        shutil.copy(copy, database.path)


class Restorer:
    """Deals restores as a Nemesis deals faults, with one such fault between copy and restore."""

    def __init__(self, cluster, options):
        self.cluster = cluster
        # Even without a witness, a server that runs on notices a restore, and holds the backend.
        self.plans = ["killed"] if "witness" in cluster.off else list(PLANS)
        self.dealt = Counter({f"restore-{plan}": 0 for plan in self.plans})
        self.faults = [name for deck in decks(cluster, options.only) for name in deck]
        self.random = random.Random(f"{options.seed} restores")
        self.drawer = Drawer(cluster, "operator", "line", options)
        self.creator = Client(cluster, "creator", "line", options)
        self.violations = []
        cluster.period = 0

    def run(self, done, _, draws):
        while True:
            for plan in self.random.sample(self.plans, len(self.plans)):
                if done.is_set():
                    return
                self._restore(self.random.sample(PLANS[plan], SERVERS), done, draws)
                self.dealt[f"restore-{plan}"] += 1

    def _restore(self, states, done, draws):
        cluster, copy = self.cluster, self.cluster.folder / "copy"
        servers = dict(enumerate(cluster.servers))
        down = servers.pop(states.index("down")) if "down" in states else None
        self._draw_on_each(range(SERVERS), OK)
        if down:
            self._create_rows()  # a margin cannot raise a row that only the absent witness knows
        copied, counters = time.monotonic(), self._counters()
        make_copy(cluster.database, copy)
        if not down:
            cluster.period += 1

        FAULTS[self.random.choice(self.faults)](cluster, self.random)
        self._draw_on_each(range(SERVERS), OK)
        goal = draws() + DRAWS_TO_LOSE
        wait_until(lambda: done.is_set() or draws() >= goal, "draws after the copy")

        for server, state in zip(cluster.servers, states):
            if state == "stopped":
                server.stop()
            elif state != "running":
                server.kill()
        # The counters were read before the copy, and a cache may have given a block back between.
        margin = BLOCK + max(now - counters.get(row, 0) for row, now in self._counters().items())
        cluster.recovery = (time.monotonic(), inf)
        # A new SQLite file knows that it is a copy, which would hide the lack of a witness.
        put_back(cluster.database, copy, "running" in states or "witness" in cluster.off)
        for server in servers.values():
            if not server.running:
                server.start()
        if down:
            self._recover(servers, margin)
            down.start()
            self._await_resumption([states.index("down")])  # its marks may hold the others again
        self._await_resumption(range(SERVERS))
        cluster.recovery = (cluster.recovery[0], time.monotonic())
        cluster.restores.append((copied, cluster.recovery[1]))

    def _recover(self, servers, margin):
        """While a witness is silent, the hold must last until `recover` is given a margin."""
        self._draw_on_each(servers, HELD)
        config = self.random.choice(list(servers.values())).config_path
        done = cli("recover", "-c", config)
        if done.returncode != 1 or "--margin" not in done.stderr:
            self.violations.append(Violation("hold", f"no margin was demanded: {done}"))
        done = cli("recover", "-c", config, "--margin", margin)
        assert done.returncode == 0, f"recover failed: {done}"

    def _await_resumption(self, indexes):
        """A hold ends by itself once every witness has added its marks."""
        self._draw_on_each(indexes, OK, passing=UNKNOWN | REFUSED)

    def _draw_on_each(self, indexes, expected, passing=UNKNOWN | REFUSED - {HELD}):
        """With a key, so that the draw passes any cache and is a write of that server's."""
        def answered():
            draw = self.drawer.draw_once("KEYED-", 1, next(self.drawer.keys))
            return draw.outcome not in passing and draw

        for index in indexes:
            self.drawer.choices = [index]
            draw = wait_until(answered, f"server {index} to answer")
            self.drawer.disconnect()
            if draw.outcome != expected:
                self.violations.append(Violation("hold", f"expected {expected}: {draw}"))

    def _create_rows(self):
        period = self.cluster.period
        for row in [*({"prefix": each} for kind in KINDS for each in prefixes_of(kind, period)),
                    *(row for family in rows_of(period) for row in family)]:
            attempt, message = self.creator.insist("draw", "", {**row, "size": 0})
            assert attempt.outcome == OK, message
        self.creator.disconnect()

    def _counters(self):
        return dict(self.cluster.database.sql("SELECT prefix, sequence FROM mdm_sequence"))
