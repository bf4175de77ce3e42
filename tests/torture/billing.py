"""The workload of a billing application, whose own transactions roll back and which crashes.

Its clients share one Books, as they would share the application's database.
"""

from copy import deepcopy
from urllib.parse import urlencode

from client import Client
from harness import wait_until
from history import OK, REFUSED
from wire import Wire

ROW = {"tenant": "acme", "series": "invoice", "date": "2026-03-04"}
PREFIX = "INV-2026-"


def code(number):
    return f"{PREFIX}{number:05}"


def ref(key, number):
    return f"{key}/{number}"


class Biller(Client):
    def __init__(self, books, *arguments):
        super().__init__(*arguments)
        self.books = books

    def step(self):
        """One order. A return before the end is a crash: nothing more is done about that order."""
        key, size = next(self.keys), self.random.choice([1, 1, 1, 5])
        used = self.random.randint(1, size)
        fate = self.random.choice(["commit"] * 4 + [
            "crash before the reply", "crash after the reply", "crash after the commit",
            "roll back and retry", "roll back and void", "cancel", "paper forms"])
        if fate == "crash before the reply":
            how = Wire.hang_up if self.plugin == "line" else Wire.ask
            draw, _ = self.send("draw", PREFIX, {**ROW, "size": size, "key": key}, how)
            if draw.outcome not in REFUSED:
                self.books.abandoned.add(key)
            return
        numbers = self._draw(key, size)
        if fate == "roll back and retry":
            numbers = self._draw(key, size)
        if not numbers or fate == "crash after the reply":
            return
        if fate == "roll back and void":
            self._withdraw(key, numbers)
            return
        documents = [(number, ref(key, number)) for number in numbers[:used]]
        if fate != "cancel":
            self.books.documents.extend(documents)
        if fate != "crash after the commit":
            self.settle(key, numbers, used)
        if fate == "cancel":
            self._withdraw(key, numbers, used)
        if fate == "paper forms":
            self.books.advances.add(numbers[-1] + 10)
            self.insist("advance", PREFIX, {**ROW, "sequence": numbers[-1] + 10, "reason": "paper"})

    def settle(self, key, numbers, used):
        """Confirms the first `used` numbers of a draw, and voids the rest."""
        for number in numbers[:used]:
            which = {"key": key} if len(numbers) == 1 else {"code": code(number)}
            confirm, _ = self.insist("confirm", PREFIX, {**ROW, **which, "ref": ref(key, number)})
            if confirm.outcome == OK:
                self.books.confirmed.add(number)
        if numbers[used:]:
            self._void(numbers[used:], code=code(numbers[used]), lastCode=code(numbers[-1]))

    def _draw(self, key, size):
        draw, codes = self.insist("draw", PREFIX, {**ROW, "size": size, "key": key})
        if draw.outcome != OK:
            return None
        first = int(codes[0].removeprefix(PREFIX))
        if (key, first, first + size - 1) not in self.books.answers:
            self.books.answers.add((key, first, first + size - 1))
            self.count(size)
        return range(first, first + size)

    def _void(self, numbers, **which):
        void, _ = self.insist("void", PREFIX, {**ROW, **which, "reason": "unused"})
        if void.outcome == OK:
            self.books.voided.update(numbers)

    def _withdraw(self, key, numbers, used=None):
        """Voids all of a draw, or its first `used`. Neither its key nor a confirm may revive it."""
        if used:
            self._void(numbers[:used], code=code(numbers[0]), lastCode=code(numbers[used - 1]),
                       force="true")  # they have been confirmed
        else:
            self._void(numbers, key=key)
        for verb, params in (("draw", {"size": len(numbers), "key": key}),
                             ("confirm", {"code": code(numbers[0])})):
            attempt, _ = self.insist(verb, PREFIX, {**ROW, **params})
            attempt.outcome = OK if attempt.outcome == "withdrawn" else (
                f"{attempt.outcome} in place of withdrawn")


def _read(server, route, **params):
    def answered():
        with server.http() as client:
            reply = client.get(f"/micro-seq/ledger/{route}?{urlencode({**ROW, **params})}")
        return reply.status != 503 and reply  # the backend's timeout is short

    return wait_until(answered, f"an answer to {route}").data


def _entries(server, **filters):
    after = 0
    while page := _read(server, "page", after=after, size=1000, **filters)["records"]:
        yield from page
        after = page[-1]["id"]


def _consult(server, books, **params):
    books.audit = _read(server, "audit", **params)
    books.listed = [(entry["key"], entry["first"], entry["last"])
                    for entry in _entries(server, open="true")]
    books.refs = {entry["first"]: entry["ref"] for entry in _entries(server, kind="confirm")}


def close_books(biller):
    """Settles what the crashes left open, as the application's nightly job would.

    Returns the books before and after that.
    """
    books, servers = biller.books, biller.cluster.servers
    for server in servers:
        server.restart()  # so that no abandoned draw is still on its way
    _consult(servers[0], books)
    before = deepcopy(books)
    documents = set(books.documents)
    for key, first, last in before.listed:
        numbers = range(first, last + 1)
        biller.settle(key, numbers, sum((each, ref(key, each)) in documents for each in numbers))
    biller.disconnect()
    _consult(servers[1], books, head=before.audit["head"])
    return before, books
