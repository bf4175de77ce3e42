"""What every client does: sends requests to any server, one at a time, and records each."""

import itertools
import random
import time

from cluster import SERVERS
from harness import wait_until
from history import HELD, OK, REFUSED, UNKNOWN, Attempt
from wire import Wire


class Client:
    """A workload adds step(), and finish() if it has something to do after the last fault."""

    def __init__(self, cluster, name, plugin, options):
        self.cluster, self.name, self.plugin, self.options = cluster, name, plugin, options
        self.random = random.Random(f"{options.seed} {name}")
        # Failures consume these numbers, and so leave the seeded requests as they are.
        self.routing = random.Random(f"{options.seed} {name} routing")
        self.choices = range(SERVERS)  # the servers that it may use
        self.server, self.wire = None, None
        self.keys = (f"{name}-{number}" for number in itertools.count())
        self.attempts = []
        self.draws = self.codes = 0  # successes, without replays

    def run(self, done):
        while not done.wait(self.options.pause):
            self.step()
        self.finish()
        self.disconnect()

    def finish(self):
        pass

    def count(self, size):
        self.draws += 1
        self.codes += size

    def send(self, verb, label, params, how=Wire.ask):
        """Returns the Attempt, which has `label` for its prefix, and what the wire returned."""
        wait_until(self._connect, "a server to accept a connection")
        start = time.monotonic()
        outcome, result = how(self.wire, verb, params)
        end = time.monotonic()
        # Until its marks are back, a restored row may not have reached the code that is voided.
        if ((outcome == "would_repeat" or (verb, outcome) == ("void", "not_found"))
                and self.cluster.may_have_held(start, end)):
            outcome = HELD
        attempt = Attempt(label, self.server, start, end, outcome, verb)
        self.attempts.append(attempt)
        if outcome in REFUSED:
            time.sleep(0.02)  # or an outage fills the history with refusals
        if outcome != OK or self.routing.random() < 0.05:
            self.disconnect()
        return attempt, result

    def insist(self, verb, label, params):
        """Repeats the request until its answer is neither a refusal nor in doubt."""
        def settled():
            attempt, result = self.send(verb, label, params)
            return attempt.outcome not in UNKNOWN | REFUSED and (attempt, result)

        return wait_until(settled, f"an answer to {verb} {params}")

    def disconnect(self):
        if self.wire:
            self.wire.close()

    def _connect(self):
        if self.wire and self.wire.usable:
            return True
        self.disconnect()
        self.server = self.routing.choice(self.choices)
        try:
            self.wire = Wire(self.cluster.servers[self.server], self.plugin)
        except ConnectionError:
            return False
        return True
