"""The workload of an application that shares the database, and draws with tickets."""

import time
from itertools import chain

from client import Client
from cluster import GAPLESS
from harness import wait_until
from harness.application import DATABASE_ERRORS, Application
from history import OK, REFUSED, UNKNOWN, Invoice, Journal

MIXED_CALLERS = 8  # more would only wait for their turns at the serial sequences
TRIES = 3  # of one ticket, before its transaction gives up


def _insert(invoices):
    rows = ", ".join(["(%s, %s, %s)"] * len(invoices))
    return f"INSERT INTO invoice (prefix, number, ticket) VALUES {rows}", *chain(*invoices)


class Invoicer(Client):
    prefixes = list(GAPLESS)
    ends = ["commit"] * 24 + ["rollback"] * 7 + ["close"]
    patience = 0.02  # seconds before it connects again

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.application = None
        self.spare_ticket = None  # in the open transaction, and yet to be drawn with
        self.transactions = 0  # that drew, and ended as planned
        self.acknowledged = []  # the Invoices whose commits were

    def step(self):
        """One transaction. If its connection breaks, the next one takes a new connection."""
        try:
            self.application = self.application or Application(self.cluster.database)
            self._transact(self.random.choice(self.prefixes), self.random.choice(self.ends))
        except DATABASE_ERRORS:
            self.finish()
            time.sleep(self.patience)

    def finish(self):
        if self.application:
            self.application.close()
        self.application = self.spare_ticket = None

    def _transact(self, prefix, end):
        application = self.application
        plan = self.random.choice(["one"] * 6 + ["two", "undo the second"])
        sizes = [self.random.choice([1, 1, 1, 3]) for _ in range(2)]
        pause = self.random.choice([0] * 19 + [0.03])
        invoices = self.issue(prefix, sizes[0])
        if invoices and plan != "one":
            application.sql("SAVEPOINT second")
            second = self.issue(prefix, sizes[1])
            if second and plan == "two":
                invoices += second
            else:
                application.sql("ROLLBACK TO SAVEPOINT second")
        if not invoices:
            application.rollback()
            return
        if pause:
            time.sleep(pause)
        if end == "commit":
            application.commit()
            self.acknowledged += invoices
        elif end == "rollback":
            application.rollback()
        else:
            self.finish()
        self.transactions += 1

    def issue(self, prefix, size):
        """Draws with a new ticket and writes the invoices. Without any, the caller rolls back."""
        invoices = self._draw(prefix, size)
        if invoices:
            self.application.sql(*_insert(invoices))
        return invoices

    def _draw(self, prefix, size):
        ticket, self.spare_ticket = self.spare_ticket or self.application.ticket(), None
        for earlier_tries in range(TRIES):
            draw, codes = self.send("draw", prefix,
                                    {"prefix": prefix, "size": size, "ticket": ticket})
            if draw.outcome not in UNKNOWN | REFUSED - {"contention"}:
                break
        follows_restore = self.cluster.recovery[0] <= draw.end
        if draw.outcome == "key_reused" and earlier_tries > 0 and follows_restore:
            # A hold between two tries voids the ticket's claim, so the caller must roll back.
            draw.outcome = "unavailable"
        if draw.outcome == "invalid":
            # That is right only if the database has ended the transaction, and then this raises.
            draw.outcome = "unavailable"
            self.application.sql("SELECT 1")
            draw.outcome = "invalid"
        if draw.outcome != OK:
            return []
        self.count(size)
        return [Invoice(prefix, int(code.removeprefix(prefix)), ticket) for code in codes]


class ParallelInvoicer(Invoicer):
    """Adds volume: most of its transactions take one draw and one round trip to the database."""

    prefixes = [prefix for prefix, mode in GAPLESS.items() if mode == "parallel"]
    ends = ["chain"] * 440 + ["commit"] * 20 + ["rollback"] * 39 + ["close"]
    patience = 0.2  # or a crowd of them slows the database's recovery

    def _transact(self, prefix, end):
        if end != "chain":
            super()._transact(prefix, end)
        elif invoices := self._draw(prefix, 1):
            self.spare_ticket = self.application.commit_and_chain(*_insert(invoices))
            self.acknowledged += invoices
            self.transactions += 1
        else:
            self.application.rollback()


def open_journals(invoicer):
    """Makes the table and the sequences, before any fault or backup."""
    for prefix in GAPLESS:
        attempt, message = invoicer.insist("draw", prefix,
                                           {"prefix": prefix, "size": 0, "confirm": "true"})
        assert attempt.outcome == OK, message
    # No column but `id` is unique, so that a repeated code shows.
    invoicer.cluster.database.sql("CREATE TABLE invoice (id SERIAL PRIMARY KEY,"
                                  " prefix VARCHAR(20), number BIGINT, ticket VARCHAR(64))")


def _settled_audit(server, prefix):
    def settled():
        reply = server.call("ledger/audit", prefix=prefix)
        return reply.status != 503 and reply.data["open"] == 0 and reply.data

    return wait_until(settled, f"every draw of {prefix} to be settled", timeout=600)


def close_journals(invoicers):
    """Uses up the numbers that are still released, and then reads each sequence's Journal."""
    last, cluster = invoicers[0], invoicers[0].cluster
    for server in cluster.servers:
        server.restart()  # so that no abandoned draw is still on its way
    last.application = Application(cluster.database)

    def use_one(prefix):
        invoices = last.issue(prefix, 1)
        last.application.commit() if invoices else last.application.rollback()
        return invoices

    for prefix, mode in GAPLESS.items():
        audit = _settled_audit(cluster.servers[0], prefix)
        for _ in range(audit["released"]):
            wait_until(lambda: use_one(prefix), f"a draw of {prefix}")
        stored = cluster.database.sql(
            "SELECT prefix, number, ticket FROM invoice WHERE prefix = %s ORDER BY id", [prefix])
        yield Journal(prefix, mode == "serial", [Invoice(*row) for row in stored],
                      [invoice for each in invoicers for invoice in each.acknowledged
                       if invoice.prefix == prefix],
                      _settled_audit(cluster.servers[1], prefix), bool(cluster.restores))
    last.finish()
    last.disconnect()
