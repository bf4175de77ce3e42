"""The system under test: several servers that share one database."""

import contextlib
import json
import threading
import time
from math import inf

from harness import Mysql, Postgres, Server, Sqlite, cli, free_port
from harness.postgres import HBA
from harness.templates import from_template
from history import Entry, History, Violation
from proxies import Proxies

SERVERS = 3
BLOCK = 500
KINDS = ("PLAIN", "KEYED", "LEDGER", "CACHED", "PARTLY")  # of prefix
NEW_ROWS_EVERY = 2  # seconds; all clients then race to create the same rows
GAPLESS = {"SERIAL-A": "serial", "SERIAL-B": "serial", "PARALLEL-A": "parallel",
           "PARALLEL-B": "parallel"}
# Each crash wipes the statistics that start autovacuum, so it has to look more often than that.
HOSTS = {"pgsql": (Postgres, {"autovacuum_naptime": "2s"}),
         "mysql": (Mysql, {"innodb-buffer-pool-size": "256M"})}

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

    def start(self, driver, folder, options):
        self.folder, self.off, self.timeout = folder, options.off, options.timeout
        self.period = None  # once set, new rows begin only when it is raised, not by the clock
        self.restores = []  # as in History
        self.recovery = (inf, inf)  # when the latest copy began to go back, and its recovery ended
        self.recoveries = []  # the same, for each restore that is over
        # A restore can give a row's id to another row, so none comes while this lock is held.
        self.stable_ids = threading.Lock()
        self.may_delete = True
        if driver == "sqlite":
            self.database, self.proxies = Sqlite(folder / "torture.db"), None
            backends = [self.database.backend()] * SERVERS
        else:
            self.database = self._start_database(driver, "database", options.callers)
            self.proxies = self.enter_context(Proxies(self.database.server.port, SERVERS))
            backends = [self.database.backend(port=port) for port in self.proxies.ports]
        self.witness = self._start_database("pgsql", "witness") if options.shared_witness else None
        self.servers = [
            self.enter_context(Server(self._config(index, backend), folder,
                                      program=options.program))
            for index, backend in enumerate(backends)]

    def _start_database(self, driver, role, callers=0):
        kind, settings = HOSTS[driver]
        settings = {**settings, "max_connections": 60 + callers}
        host = self.enter_context(from_template(kind, settings))
        if driver == "pgsql":  # checking a password costs as much as ten transactions
            (host.data / "pg_hba.conf").write_text(HBA.replace("scram-sha-256", "trust"))
            host.sql("SELECT pg_reload_conf()")
        self.callback(lambda: (self.folder / f"{role}.log").write_text(host.log))
        return host.database()

    def _config(self, index, backend):
        rules = [{"match": "LEDGER*", "ledger": True},
                 *({"match": f"{kind}*", "cache": BLOCK} for kind in KINDS
                   if has_cache(kind, index))]
        if backend["driver"] != "sqlite":
            rules += [{"match": prefix, "gapless": mode} for prefix, mode in GAPLESS.items()]
        if "overlap" in self.off:
            rules.append({"match": "*", "overlap": "allow"})
        config = {"backends": [{**backend, "timeout": f"{self.timeout * 1000:.0f}ms"}],
                  "frontends": [{"plugin": plugin, "listen": f"127.0.0.1:{free_port()}"}
                                for plugin in ("http", "line")],
                  "rules": rules, "series": SERIES}
        if "witness" in self.off:
            config["witness"] = "off"
        elif self.witness:
            config["witness"] = self.witness.backend()
            del config["witness"]["name"]
        return config

    def counters(self):
        rows = self.database.sql("SELECT prefix, sequence FROM mdm_sequence WHERE deleted = '0'")
        assert len(dict(rows)) == len(rows), f"a prefix has several live rows: {sorted(rows)}"
        return dict(rows)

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
        stored = self.counters()
        counters = {prefix: stored.get(prefix, 0) for prefix in prefixes}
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
