"""The manual's table of commands that back up and restore each database."""

import os
import re
from pathlib import Path

import pytest

from backups import command
from harness import ROOT, Mysql, cli
from harness.templates import from_template


@pytest.fixture(scope="module")
def mysql_server():
    """With a binary log and GTIDs, which a dump must not try to set again."""
    with from_template(Mysql) as server:
        server.stop()
        server.options = {"log-bin": "binlog", "server-id": 1, "sync-binlog": 1}
        server.options |= ({"gtid-strict-mode": "ON"} if server.is_mariadb
                           else {"gtid-mode": "ON", "enforce-gtid-consistency": "ON"})
        server.start()
        assert server.sql("SELECT @@log_bin") == [(1,)]
        yield server


class Manual:
    """Runs the row of one database. The table calls the file micro-seq.db, and the database seq."""

    def __init__(self, database, folder):
        self.database, self.folder, self.env = database, folder, {}
        host = database.server
        title = {"sqlite": "SQLite", "pgsql": "PostgreSQL", "mysql": "MySQL"}[database.driver]
        if database.driver == "pgsql":
            self.env = {"PGHOST": host.socket, "PGPORT": str(host.port), "PGUSER": "postgres"}
        elif database.driver == "mysql":
            title = "MariaDB" if host.is_mariadb else title
            self.env = {"PATH": f"{Path(host.mysqld).parent}{os.pathsep}{os.environ['PATH']}"}
        self.save, self.restore = re.search(rf"(?m)^\| {title} \| `(.*)` \| `(.*)` \|$",
                                            (ROOT / "docs/backup.md").read_text()).groups()

    def run(self, text, name=None):
        name = name or self.database.name
        if self.database.driver == "mysql":
            text = text.replace(" ", f" --no-defaults -u root -S {self.database.server.socket} ", 1)
        text = text.replace("micro-seq.db", f"{name}.db").replace(" seq ", f" {name} ")
        return cli("-c", text, program="sh", cwd=self.folder, env=self.env)

    def ok(self, text):
        done = self.run(text)
        assert done.returncode == 0, done.stderr


def test_the_latest_backup_that_succeeded_is_restored(serve, database, tmp_path):
    manual, server = Manual(database, tmp_path), serve(database)
    for _ in range(2):
        server.line().ok("NEXT SO size=50")
        manual.ok(manual.save)
    assert manual.run(manual.save, name="absent").returncode != 0
    server.line().ok("NEXT SO size=150")
    server.kill()
    manual.ok(manual.restore)
    assert database.counter("SO") == 100
    command(server, "recover")
    assert database.counter("SO") == 250


def test_the_remains_of_an_interrupted_backup_do_not_stop_the_next(serve, database, tmp_path):
    manual, server = Manual(database, tmp_path), serve(database)
    server.line().ok("NEXT SO")
    (tmp_path / "backup.new").write_text("half a backup")
    manual.ok(manual.save)
    assert not (tmp_path / "backup.new").exists()
