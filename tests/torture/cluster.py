"""The system under test: several servers that share one database."""

import contextlib
import json
import time
from math import inf

from harness import Mysql, Postgres, Proxy, Server, Sqlite, cli, free_port
from history import Entry, History, Violation

SERVERS = 3
TIMEOUT = 0.5  # seconds; short, so that a brief freeze outlasts it
BLOCK = 500
KINDS = ("PLAIN", "KEYED", "LEDGER", "CACHED", "PARTLY")  # of prefix
NEW_ROWS_EVERY = 2  # seconds; all clients then race to create the same rows
GAPLESS = {"SERIAL-A": "serial", "SERIAL-B": "serial", "PARALLEL-A": "parallel",
           "PARALLEL-B": "parallel"}

ANY_LOT = {"lot": "*"}
# No kind of prefix starts as a series does, or that series would lend it its width.
SERIES = [
    {"name": "monthly", "pattern": "M{lot}-{yy}{MM}-{n:3}", "vars": ANY_LOT},
    {"name": "yearly", "pattern": "M{lot}-{yy}{MM}-{n:3}", "vars": ANY_LOT, "restart": "yearly"},
    {"name": "till", "pattern": "T{lot}-{till}{n:1}/{yy}", "vars": {**ANY_LOT, "till": "1*"}},
    {"name": "invoice", "pattern": "INV-{yyyy}-{n:5}", "ledger": True},
]


def kind_of(prefix):
    return prefix.partition("-")[0]


def has_cache(kind, server):
    return kind == "CACHED" or (kind == "PARTLY" and server > 0)


class Cluster(contextlib.ExitStack):
    """Each server reaches a database server through a proxy of its own."""

    def start(self, driver, folder, program=None, off=()):
        """`off` names the guards to do without."""
        self.folder, self.off = folder, off
        self.period = None  # once set, new rows begin only when it is raised, not by the clock
        self.restores = []
        self.recovery = (inf, inf)  # when the latest restore began, and when its recovery ended
        if driver == "sqlite":
            self.database, self.proxies = Sqlite(folder / "torture.db"), []
            backends = [self.database.backend()] * SERVERS
        else:
            host = self.enter_context(Postgres() if driver == "pgsql" else Mysql())
            self.callback(lambda: (folder / "database.log").write_text(host.log))
            self.database = host.database()
            self.proxies = [self.enter_context(Proxy(host.port)) for _ in range(SERVERS)]
            backends = [self.database.backend(port=proxy.port) for proxy in self.proxies]
        self.servers = [
            self.enter_context(Server(_config(index, backend, off), folder, program=program))
            for index, backend in enumerate(backends)]

    def current_period(self):
        return int(time.monotonic() / NEW_ROWS_EVERY) if self.period is None else self.period

    def may_have_held(self, start, end):
        return self.recovery[0] <= end and start <= self.recovery[1]

    def conclude(self, attempts):
        """Stops the servers, crashes the database once more, and reads what it has kept."""
        for server in self.servers:
            server.stop()
        if self.database.server:
            self.database.server.crash()
            self.database.server.start()
        prefixes = {attempt.prefix for attempt in attempts}
        counters = {prefix: self.database.counter(prefix) or 0 for prefix in prefixes}
        ledgers = {prefix: [] for prefix in prefixes if kind_of(prefix) == "LEDGER"}
        for record in self._export():
            if record["type"] == "entry" and record["prefix"] in ledgers:
                ledgers[record["prefix"]].append(
                    Entry(record["kind"], record["first"], record["last"], record["key"]))
        return History(attempts, counters, ledgers, self.restores)

    def _export(self):
        config = self.servers[0].config
        self.servers[0].configure({**config, "backends": [self.database.backend()]})
        done = cli("export", "-c", self.servers[0].config_path)
        assert done.returncode == 0, done.stderr
        return map(json.loads, done.stdout.splitlines())

    def false_alarms(self):
        """Without a restore, a server that raised a counter either hid a lost commit or took an
        edit for one."""
        return [Violation("alarm", line) for server in self.servers if not self.restores
                for line in server.log_path.read_text(errors="replace").splitlines()
                if "went back" in line or "is held" in line]


def _config(index, backend, off):
    rules = [{"match": "LEDGER*", "ledger": True},
             *({"match": f"{kind}*", "cache": BLOCK} for kind in KINDS if has_cache(kind, index))]
    if backend["driver"] != "sqlite":
        rules += [{"match": prefix, "gapless": mode} for prefix, mode in GAPLESS.items()]
    if "overlap" in off:
        rules.append({"match": "*", "overlap": "allow"})
    return {"backends": [{**backend, "timeout": f"{TIMEOUT * 1000:.0f}ms"}],
            "frontends": [{"plugin": plugin, "listen": f"127.0.0.1:{free_port()}"}
                          for plugin in ("http", "line")],
            "rules": rules, "series": SERIES, **({"witness": "off"} if "witness" in off else {})}
