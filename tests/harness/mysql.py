"""A real MariaDB or MySQL server."""

import contextlib
import os
import subprocess
from pathlib import Path

import pymysql
from pymysql.constants import CLIENT

from .database import PASSWORD, USER, DatabaseServer
from .process import find_program


class Mysql(DatabaseServer):
    """Runs `mysqld`, else the program that SEQ_TEST_MYSQLD names, else the installed MariaDB."""

    driver = "mysql"
    Error = pymysql.Error

    def __init__(self, options=None, mysqld=None, template=None):
        self.mysqld = mysqld or os.environ.get("SEQ_TEST_MYSQLD") or find_program("mariadbd")
        self.is_mariadb = b"MariaDB" in subprocess.check_output([self.mysqld, "--version"])
        super().__init__(options, template)

    @property
    def socket(self):
        """What a backend's `host` is, to connect through the Unix socket."""
        return str(self.folder / "socket")

    def _storage(self):
        # A private tmpdir, because a starting server deletes the temporary tables it finds there.
        return ["--no-defaults", f"--datadir={self.data}", f"--tmpdir={self.folder}",
                "--innodb-buffer-pool-size=32M", "--loose-innodb-log-file-size=16M",
                *(["--user=root"] if os.geteuid() == 0 else [])]

    def initialise(self):
        if self.is_mariadb:
            installer = find_program("mariadb-install-db", Path(self.mysqld).parents[1] / "bin")
            self.run(installer, *self._storage(), "--auth-root-authentication-method=normal",
                     "--skip-test-db", "--skip-name-resolve")
        else:
            self.run(self.mysqld, *self._storage(), "--initialize-insecure")
        self.start()
        self.sql(f"CREATE USER {USER} IDENTIFIED BY '{PASSWORD}'")
        self.sql(f"GRANT ALL ON `test%`.* TO {USER}")

    def command(self):
        settings = {"port": self.port, "bind-address": "127.0.0.1", "socket": self.socket,
                    "pid-file": self.folder / "pid", "skip-name-resolve": None,
                    "character-set-server": "utf8mb4", "performance-schema": "OFF",
                    "loose-mysqlx": "OFF", "skip-log-bin": None, **self.options}
        # A MySQL 5.7 that is installed outside its built-in prefix does not find its error texts.
        messages = Path(self.mysqld).parents[1] / "share/mysql"
        if not self.is_mariadb and (messages / "english").is_dir():
            settings.setdefault("lc-messages-dir", messages)
        return [self.mysqld, *self._storage(),
                *(f"--{name}" if value is None else f"--{name}={value}"
                  for name, value in settings.items())]

    def connect(self, name=None):
        return pymysql.connect(unix_socket=self.socket, user="root", database=name,
                               charset="utf8mb4", autocommit=True,
                               client_flag=CLIENT.MULTI_STATEMENTS)

    def finish_script(self, connection):
        connection.commit()

    def create_database(self, name):
        self.sql(f"CREATE DATABASE {name}")

    def drop_database(self, name):
        # A transaction that a test left open would block the DROP.
        for (session,) in self.sql("SELECT id FROM information_schema.processlist WHERE db = %s",
                                   [name]):
            with contextlib.suppress(pymysql.Error):
                self.sql(f"KILL {session}")
        self.sql(f"DROP DATABASE IF EXISTS {name}")
