"""One client: sends requests to any server, one at a time, and records each."""

import itertools
import random
import time
from collections import Counter

from cluster import BLOCK, SERVERS, WORKLOADS, has_cache, workload_of
from harness import wait_until
from history import OK, REFUSED, UNKNOWN, Attempt
from wire import Wire

NEW_PREFIX_EVERY = 2  # seconds; all clients then race to create the same rows
FINAL_REPLAYS = 20


def code(prefix, number):
    return f"{prefix}{number:04}"


class Client:
    def __init__(self, servers, name, plugin, seed):
        self.servers, self.name, self.plugin = servers, name, plugin
        self.random = random.Random(f"{seed} {name}")
        # Failures consume these numbers, and so leave the seeded requests as they are.
        self.routing = random.Random(f"{seed} {name} routing")
        self.server, self.wire = self.routing.randrange(SERVERS), None
        self.keys = (f"{name}-{number}" for number in itertools.count())
        self.attempts, self.keyed = [], []
        self.draws, self.codes = 0, Counter()  # successes without replays; codes by workload

    def run(self, done, pause):
        """Works until `done` is set, then demands that the service is back and kept the keys."""
        while not done.wait(pause):
            self._step()
        for workload in WORKLOADS:
            self._draw(f"{workload}-", 1, next(self.keys), retry=True)
        for draw in self.random.sample(self.keyed, min(FINAL_REPLAYS, len(self.keyed))):
            self._replay(draw)
        self.wire.close()

    def _step(self):
        workload = self.random.choice(WORKLOADS)
        period = int(time.monotonic() / NEW_PREFIX_EVERY)
        prefix = self.random.choice([f"{workload}-", f"{workload}-{period}-"])
        size = self.random.randint(1, self.random.choice([1, 20, BLOCK + 100]))
        dice, past = self.random.random(), self.random.random()
        if dice < 0.05 and self.keyed:
            self._replay(self.keyed[int(past * len(self.keyed))])
            return
        key = next(self.keys) if workload == "KEYED" or dice < 0.3 else None
        # Some keyed draws are given up, for the ledger to show what became of them.
        draw = self._draw(prefix, size, key, retry=key is not None and workload != "LEDGER")
        if workload == "LEDGER" and draw.outcome == OK:
            if dice > 0.9:
                self._edit("void", prefix, draw.number, code=code(prefix, draw.number),
                           reason="torture")
            elif dice > 0.8:
                self._edit("advance", prefix, draw.last + size, sequence=draw.last + size)

    def _draw(self, prefix, size, key, retry):
        def settled():
            draw = self._draw_once(prefix, size, key)
            return None if retry and draw.outcome in UNKNOWN | REFUSED else draw

        draw = wait_until(settled, f"an answer to key {key}")
        if draw.outcome == OK:
            self.draws += 1
            self.codes[workload_of(prefix)] += size
            if key:
                self.keyed.append(draw)
        return draw

    def _replay(self, draw):
        self._draw_once(draw.prefix, draw.size, draw.key)

    def _draw_once(self, prefix, size, key):
        draw, codes = self._send("draw", prefix, {"size": size, **({"key": key} if key else {})})
        draw.size, draw.key = size, key
        draw.cached = not key and has_cache(workload_of(prefix), draw.server)
        if draw.outcome == OK:
            draw.number = int(codes[0].removeprefix(prefix))
            if codes != [code(prefix, number) for number in range(draw.number, draw.last + 1)]:
                draw.outcome = f"wrong codes: {codes}"
        return draw

    def _edit(self, verb, prefix, number, **params):
        edit, _ = self._send(verb, prefix, params)
        edit.number = number

    def _send(self, verb, prefix, params):
        wait_until(self._connect, "a server to accept a connection")
        start = time.monotonic()
        outcome, result = self.wire.ask(verb, {"prefix": prefix, **params})
        attempt = Attempt(prefix, self.server, start, time.monotonic(), outcome, verb)
        self.attempts.append(attempt)
        if outcome in REFUSED:
            time.sleep(0.02)  # or an outage fills the history with refusals
        if outcome != OK or self.routing.random() < 0.05:
            self.wire.close()
        return attempt, result

    def _connect(self):
        if self.wire and self.wire.usable:
            return True
        if self.wire:
            self.wire.close()
        self.server = self.routing.randrange(SERVERS)
        try:
            self.wire = Wire(self.servers[self.server], self.plugin)
        except ConnectionError:
            return False
        return True
