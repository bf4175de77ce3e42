"""The workloads: each makes its clients, and judges what they saw once the faults have ended."""

from collections import Counter

from billing import Biller, close_books
from billing_checker import check_books
from checker import check, check_edits, check_outcomes, check_series
from edits import Editor
from gapless import MIXED_CALLERS, Invoicer, ParallelInvoicer, close_journals, open_journals
from gapless_checker import check_journal
from history import OK, Books
from prefixes import Drawer
from series import SeriesDrawer


class Workload:
    needs = ()  # each (verb, outcome) must have occurred, or the run has shown too little

    def __init__(self, cluster, options):
        self.cluster, self.clients = cluster, self.make_clients(cluster, options)

    @property
    def attempts(self):
        return [attempt for client in self.clients for attempt in client.attempts]

    def did_enough(self):
        return all(any((each.verb, each.outcome) == need for each in self.attempts)
                   for need in self.needs)

    def summary(self):
        return Counter(f"{each.verb} {each.outcome}" for each in self.attempts)


def _several(count, name, make):
    return [make(f"{name}{index}", ("line", "http")[index % 2]) for index in range(count)]


class Billing(Workload):
    needs = [("confirm", OK), ("void", OK), ("advance", OK)]

    def make_clients(self, cluster, options):
        books = Books()
        return _several(3, "b", lambda *identity: Biller(books, cluster, *identity, options))

    def judge(self):
        return [*check_books(*close_books(self.clients[0])), *check_outcomes(self.attempts)]


class Gapless(Workload):
    def make_clients(self, cluster, options):
        self.goal = options.transactions
        clients = [
            *_several(min(options.callers, MIXED_CALLERS), "g",
                      lambda *identity: Invoicer(cluster, *identity, options)),
            *_several(options.callers - MIXED_CALLERS, "p",
                      lambda *identity: ParallelInvoicer(cluster, *identity, options))]
        open_journals(clients[0])
        return clients

    @property
    def transactions(self):
        return sum(client.transactions for client in self.clients)

    def did_enough(self):
        return self.transactions >= self.goal

    def summary(self):
        return super().summary() + Counter(transactions=self.transactions)

    def judge(self):
        return [*(violation for journal in close_journals(self.clients)
                  for violation in check_journal(journal)), *check_outcomes(self.attempts)]


class Series(Workload):
    needs = [("draw", OK), ("draw", "overlap"), ("advance", OK)]

    def make_clients(self, cluster, options):
        if "overlap" in options.off:
            self.needs = [("draw", OK)]
        return _several(3, "s", lambda *identity: SeriesDrawer(cluster, *identity, options))

    def judge(self):
        return list(check_series(self.attempts))


class Edits(Workload):
    needs = [("update", OK), ("delete", OK), ("rewind", OK)]

    def make_clients(self, cluster, options):
        return [Editor(cluster, "e", "http", options)]

    def judge(self):
        return list(check_edits(self.attempts, self.cluster.recoveries))


class Prefixes(Workload):
    def make_clients(self, cluster, options):
        return _several(12, "c", lambda *identity: Drawer(cluster, *identity, options))

    def judge(self):
        return check(self.cluster.conclude(self.attempts))


# In the order of judging: the first two need the servers, and prefixes stops them.
WORKLOADS = {"billing": Billing, "gapless": Gapless, "series": Series, "edits": Edits,
             "prefixes": Prefixes}
# Billing leans on keys and entries, which a restore loses.
SURVIVE_RESTORES = ["gapless", "series", "edits", "prefixes"]
