"""The workload of edits that lower a counter on purpose, which no witness may undo."""

from client import Client
from history import OK

FORCED, REWOUND = "FORCED-", "LEDGER-REWOUND-"


class Editor(Client):
    """There is one, and only it uses these rows. It speaks HTTP, to get records as JSON."""

    def step(self):
        verb = self.random.choice(["update", "delete", "rewind"])
        if verb == "rewind" or not self.cluster.stable_ids.acquire(blocking=False):
            prefix = self._lower("rewind")
        else:
            try:
                prefix = self._lower(verb if self.cluster.may_delete else "update")
            finally:
                self.cluster.stable_ids.release()
        if prefix:
            self._draw(prefix)

    def _lower(self, verb):
        """Draws, advances, and tries to lower the row. Returns its prefix if it got that far."""
        prefix = REWOUND if verb == "rewind" else FORCED
        draw = self._draw(prefix)
        if draw.outcome != OK:
            return None
        advance, record = self._edit("advance", prefix, draw.last + 100, prefix=prefix,
                                     sequence=draw.last + 100)
        if advance.outcome != OK:
            return None
        if verb == "update":
            lower = self.random.randrange(draw.last)
            self._edit(verb, prefix, lower, id=record["id"], version=record["version"],
                       sequence=lower, force=True)
        elif verb == "delete":
            self._edit(verb, prefix, 0, id=record["id"], force=True)
        else:
            self._edit(verb, prefix, draw.last, prefix=prefix, sequence=draw.last, reason="typo")
        return prefix

    def _draw(self, prefix):
        size = self.random.randint(1, 20)
        draw, codes = self.send("draw", prefix, {"prefix": prefix, "size": size})
        if draw.outcome == OK:
            draw.number, draw.size = int(codes[0].removeprefix(prefix)), size
        return draw

    def _edit(self, verb, label, number, **params):
        """Goes to any server, so that it often lowers what another's witness has marked."""
        self.disconnect()
        edit, result = self.send(verb, label, params)
        edit.number = number
        self.disconnect()
        return edit, result
