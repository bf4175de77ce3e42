"""What the clients saw during a run, and what the database held at its end."""

from dataclasses import dataclass, field

OK = "ok"
NO_REPLY = "no_reply"
# The request may or may not have taken effect.
UNKNOWN = {"uncertain", NO_REPLY}
# The server's word that the request spent nothing.
REFUSED = {"unavailable", "busy", "contention"}


@dataclass(slots=True)
class Attempt:
    """One request and its answer. Times come from one monotonic clock."""

    prefix: str
    server: int
    start: float
    end: float
    outcome: str  # OK, NO_REPLY or the server's error
    verb: str = "draw"  # or "advance", "void"
    size: int = 1
    number: int = 0  # a draw's first number, once known; what an advance or void names
    key: str | None = None
    cached: bool = False  # the server may answer from a block that it reserved earlier

    @property
    def last(self):
        return self.number + self.size - 1


@dataclass(slots=True)
class Entry:
    """A ledger entry."""

    kind: str
    first: int
    last: int
    key: str | None = None


@dataclass
class History:
    attempts: list[Attempt] = field(default_factory=list)
    counters: dict[str, int] = field(default_factory=dict)
    # In the order written. Every prefix with `ledger: true` is a key here, even with no entry.
    ledgers: dict[str, list[Entry]] = field(default_factory=dict)


@dataclass(frozen=True)
class Violation:
    rule: str
    detail: str

    def __str__(self):
        return f"VIOLATION {self.rule}: {self.detail}"
