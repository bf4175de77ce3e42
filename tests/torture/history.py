"""What the clients saw during a run, and what the database held at its end."""

from dataclasses import dataclass, field
from typing import NamedTuple

OK = "ok"
NO_REPLY = "no_reply"
HELD = "held"  # a refusal that came between a restore and the end of its recovery
# The request may or may not have taken effect.
UNKNOWN = {"uncertain", NO_REPLY}
# The server's word that the request spent nothing.
REFUSED = {"unavailable", "busy", "contention", HELD}


@dataclass(slots=True)
class Attempt:
    """One request and its answer. Times come from one monotonic clock."""

    prefix: str
    server: int
    start: float
    end: float
    outcome: str  # OK, NO_REPLY or the server's error
    verb: str = "draw"  # or another of wire.py's
    size: int = 1
    number: int = 0  # a draw's first number, once known; what an advance or void names
    key: str | None = None
    cached: bool = False  # the server may answer from a block that it reserved earlier
    codes: tuple[str, ...] = ()  # kept only where the number does not tell them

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
    # For each restore, from just before its copy was made to the end of its recovery.
    restores: list[tuple[float, float]] = field(default_factory=list)


@dataclass
class Books:
    """A billing application's own record of one ledger row, and what the server said of it."""

    answers: set[tuple[str, int, int]] = field(default_factory=set)  # key, first and last number
    abandoned: set[str] = field(default_factory=set)  # keys whose answer was never learnt
    documents: list[tuple[int, str]] = field(default_factory=list)  # number and ref; not cancelled
    confirmed: set[int] = field(default_factory=set)  # as acknowledged, even if voided later
    voided: set[int] = field(default_factory=set)
    advances: set[int] = field(default_factory=set)  # the numbers advanced to
    audit: dict = field(default_factory=dict)
    listed: list[tuple[str, int, int]] = field(default_factory=list)  # with `open=true`
    refs: dict[int, str] = field(default_factory=dict)  # by number, from the confirm entries


class Invoice(NamedTuple):
    prefix: str
    number: int
    ticket: str


@dataclass
class Journal:
    """One gapless sequence at the end of a run, when no number is open or released."""

    prefix: str
    is_serial: bool
    stored: list[Invoice]  # in the application's table, in the order of their inserts
    acknowledged: list[Invoice]  # whose commits the database acknowledged
    audit: dict
    was_restored: bool


@dataclass(frozen=True)
class Violation:
    rule: str
    detail: str

    def __str__(self):
        return f"VIOLATION {self.rule}: {self.detail}"
