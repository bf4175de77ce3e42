"""The workload of plain prefixes: with and without keys, a ledger or a cache."""

from client import Client
from cluster import KINDS, has_cache, kind_of
from harness import wait_until
from history import OK, REFUSED, UNKNOWN

FINAL_REPLAYS = 20


def code(prefix, number):
    return f"{prefix}{number:04}"


def prefixes_of(kind, period):
    """One that lasts, and one that is new in each period."""
    return [f"{kind}-", f"{kind}-{period}-"]


class Drawer(Client):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.keyed = []

    def step(self):
        kind = self.random.choice(KINDS)
        prefix = self.random.choice(prefixes_of(kind, self.cluster.current_period()))
        size = self.random.randint(1, self.random.choice([1, 20, self.options.batch]))
        dice, past = self.random.random(), self.random.random()
        if dice < 0.05 and self.keyed:
            self._replay(self.keyed[int(past * len(self.keyed))])
            return
        key = next(self.keys) if kind == "KEYED" or dice < 0.3 else None
        # Some keyed draws are given up, for the ledger to show what became of them.
        draw = self.draw(prefix, size, key, retry=key is not None and kind != "LEDGER")
        if kind == "LEDGER" and draw.outcome == OK:
            if dice > 0.9:
                self._edit("void", prefix, draw.number, code=code(prefix, draw.number),
                           reason="torture")
            elif dice > 0.8:
                self._edit("advance", prefix, draw.last + size, sequence=draw.last + size)

    def finish(self):
        """Demands that the service is back, and has kept the keys."""
        for kind in KINDS:
            self.draw(f"{kind}-", 1, next(self.keys), retry=True)
        for draw in self.random.sample(self.keyed, min(FINAL_REPLAYS, len(self.keyed))):
            self._replay(draw)

    def draw(self, prefix, size, key, retry):
        def settled():
            draw = self.draw_once(prefix, size, key)
            return None if retry and draw.outcome in UNKNOWN | REFUSED else draw

        draw = wait_until(settled, f"an answer to key {key}")
        if draw.outcome == OK:
            self.count(size)
            if key:
                self.keyed.append(draw)
        return draw

    def draw_once(self, prefix, size, key):
        draw, codes = self.send("draw", prefix,
                                {"prefix": prefix, "size": size, **({"key": key} if key else {})})
        draw.size, draw.key = size, key
        draw.cached = not key and has_cache(kind_of(prefix), draw.server)
        if draw.outcome == OK:
            draw.number = int(codes[0].removeprefix(prefix))
            if codes != [code(prefix, number) for number in range(draw.number, draw.last + 1)]:
                draw.outcome = f"wrong codes: {codes}"
        return draw

    def _replay(self, draw):
        self.draw_once(draw.prefix, draw.size, draw.key)

    def _edit(self, verb, prefix, number, **params):
        edit, _ = self.send(verb, prefix, {"prefix": prefix, **params})
        edit.number = number
