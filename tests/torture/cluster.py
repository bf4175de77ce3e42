"""The system under test: several servers that share one database."""

import contextlib
import json

from harness import Mysql, Postgres, Proxy, Server, Sqlite, cli, free_port
from history import Entry, History, Violation

SERVERS = 3
TIMEOUT = 0.5  # seconds; short, so that a brief freeze outlasts it
BLOCK = 500
WORKLOADS = ("PLAIN", "KEYED", "LEDGER", "CACHED", "MIXED")


def workload_of(prefix):
    return prefix.partition("-")[0]


def has_cache(workload, server):
    return workload == "CACHED" or (workload == "MIXED" and server > 0)


class Cluster(contextlib.ExitStack):
    """Each server reaches a database server through a proxy of its own."""

    def start(self, driver, folder, program=None):
        if driver == "sqlite":
            self.database, self.proxies = Sqlite(folder / "torture.db"), []
            backends = [self.database.backend()] * SERVERS
        else:
            host = self.enter_context(Postgres() if driver == "pgsql" else Mysql())
            self.database = host.database()
            self.proxies = [self.enter_context(Proxy(host.port)) for _ in range(SERVERS)]
            backends = [self.database.backend(port=proxy.port) for proxy in self.proxies]
        self.servers = [self.enter_context(Server(_config(index, backend), folder, program=program))
                        for index, backend in enumerate(backends)]

    def conclude(self, attempts):
        """Stops the servers, crashes the database once more, and reads what it has kept."""
        for server in self.servers:
            server.stop()
        if self.database.server:
            self.database.server.crash()
            self.database.server.start()
        prefixes = {attempt.prefix for attempt in attempts}
        counters = {prefix: self.database.counter(prefix) or 0 for prefix in prefixes}
        ledgers = {prefix: [] for prefix in prefixes if workload_of(prefix) == "LEDGER"}
        for record in self._export():
            if record["type"] == "entry":
                ledgers[record["prefix"]].append(
                    Entry(record["kind"], record["first"], record["last"], record["key"]))
        return History(attempts, counters, ledgers)

    def _export(self):
        config = self.servers[0].config
        self.servers[0].configure({**config, "backends": [self.database.backend()]})
        done = cli("export", "-c", self.servers[0].config_path)
        assert done.returncode == 0, done.stderr
        return map(json.loads, done.stdout.splitlines())

    def rewinds(self):
        """Nothing here restores a backup, so a server that healed a rewind hid a lost commit."""
        return [Violation("rewind", line) for server in self.servers
                for line in server.log_path.read_text(errors="replace").splitlines()
                if "went back" in line]


def _config(index, backend):
    rules = [{"match": f"{workload}*", "cache": BLOCK}
             for workload in WORKLOADS if has_cache(workload, index)]
    return {"backends": [{**backend, "timeout": f"{TIMEOUT * 1000:.0f}ms"}],
            "frontends": [{"plugin": plugin, "listen": f"127.0.0.1:{free_port()}"}
                          for plugin in ("http", "line")],
            "rules": [{"match": "LEDGER*", "ledger": True}, *rules]}
