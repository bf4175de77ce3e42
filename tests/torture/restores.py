"""Puts an earlier copy of the database back under the clients, and recovers as the manual says."""

import random
import time
from collections import Counter
from math import inf

from client import Client
from cluster import BLOCK, KINDS, SERVERS
from copies import COPIES
from edits import FORCED, REWOUND
from faults import FAULTS, decks
from harness import cli, wait_until
from history import HELD, OK, REFUSED, UNKNOWN, Violation
from prefixes import Drawer, prefixes_of
from series import rows_of

# What each server is doing when the copy goes back. "down" is killed until after the recovery.
PLANS = {"running": ["running"] * SERVERS, "stopped": ["stopped"] * SERVERS,
         "killed": ["killed"] * SERVERS, "mixed": ["running", "stopped", "killed"],
         "one-down": ["running", "stopped", "down"]}
DRAWS_TO_LOSE = 40


class Restorer:
    """Deals restores as a Nemesis deals faults, with one such fault between copy and restore."""

    def __init__(self, cluster, options):
        self.cluster, self.goal = cluster, options.restores
        # Even without a witness, a server that runs on notices a restore, and holds the backend.
        self.plans = ["killed"] if "witness" in cluster.off else list(PLANS)
        self.dealt = Counter({f"restore-{plan}": 0 for plan in self.plans})
        self.copies = Counter()  # how many of each kind went back
        self.faults = [name for deck in decks(cluster, options.only) for name in deck]
        self.random = random.Random(f"{options.seed} restores")
        self.drawer = Drawer(cluster, "operator", "line", options)
        self.creator = Client(cluster, "creator", "line", options)
        self.violations = []
        cluster.period = 0

    def run(self, done, _, draws):
        while True:
            for plan in self.random.sample(self.plans, len(self.plans)):
                # Once there are enough, the run gets a moment to end before another round begins.
                if done.wait(0.2 if self.dealt.total() >= self.goal else 0):
                    return
                self._restore(self.random.sample(PLANS[plan], SERVERS), done, draws)
                self.dealt[f"restore-{plan}"] += 1

    def _restore(self, states, done, draws):
        cluster = self.cluster
        servers = dict(enumerate(cluster.servers))
        down = servers.pop(states.index("down")) if "down" in states else None
        needs_margin = down and not cluster.witness
        self._draw_on_each(range(SERVERS), OK)
        if needs_margin:
            self._create_rows()  # a margin cannot raise a row that only the absent witness knows
        kind = self._choose_copy(states)
        copied, counters = time.monotonic(), cluster.counters()
        put_back = COPIES[cluster.database.driver][kind](cluster.database, cluster.folder / "copy")
        if not needs_margin:
            cluster.period += 1

        FAULTS[self.random.choice(self.faults)](cluster, self.random)
        self._draw_on_each(range(SERVERS), OK)
        goal = draws() + DRAWS_TO_LOSE
        wait_until(lambda: done.is_set() or draws() >= goal, "draws after the copy")

        with cluster.stable_ids:
            for server, state in zip(cluster.servers, states):
                if state == "stopped":
                    server.stop()
                elif state != "running":
                    server.kill()
            # The counters were read before the copy. In between, a cache may have given a block
            # back, and a forced edit may have lowered its row to 0.
            counters[FORCED] = 0
            margin = BLOCK + max(now - counters.get(row, 0)
                                 for row, now in cluster.counters().items())
            cluster.recovery = (time.monotonic(), inf)
            put_back()
        for server in servers.values():
            if not server.running:
                server.start()
        if needs_margin:
            self._recover(servers, margin)
        elif down:
            self._await_resumption(servers)  # the shared witness has the absent server's marks
        if down:
            down.start()
            self._await_resumption([states.index("down")])  # its marks may hold the others again
        self._await_resumption(range(SERVERS))
        cluster.recovery = (cluster.recovery[0], time.monotonic())
        cluster.recoveries.append(cluster.recovery)
        cluster.restores.append((copied, cluster.recovery[1]))
        cluster.may_delete = True
        self.copies[kind] += 1

    def _choose_copy(self, states):
        if self.cluster.database.server:
            return min(COPIES[self.cluster.database.driver], key=self.copies.__getitem__)
        # A new SQLite file knows that it is a copy, which would hide the lack of a witness.
        return "pages" if "running" in states or "witness" in self.cluster.off else "new-file"

    def _recover(self, servers, margin):
        """While a witness is silent, the hold must last until `recover` is given a margin."""
        self._draw_on_each(servers, HELD)
        config = self.random.choice(list(servers.values())).config_path
        # Each `recover` waits five seconds for that witness, so not every round tries it without.
        if self.dealt["restore-one-down"] % 3 == 0:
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
        with self.cluster.stable_ids:
            self.cluster.may_delete = False
        period = self.cluster.period
        for row in [{"prefix": FORCED}, {"prefix": REWOUND},
                    *({"prefix": each} for kind in KINDS for each in prefixes_of(kind, period)),
                    *(row for family in rows_of(period) for row in family)]:
            attempt, message = self.creator.insist("draw", "", {**row, "size": 0})
            assert attempt.outcome == OK, message
        self.creator.disconnect()
