"""A real PostgreSQL server."""

import os
import pwd
import signal
from pathlib import Path

import psycopg2

from .database import PASSWORD, USER, Database, DatabaseServer
from .process import PATIENCE, find_program

HBA = """\
local all postgres trust
local replication postgres trust
host replication postgres 127.0.0.1/32 trust
host all postgres 127.0.0.1/32 trust
local all all scram-sha-256
host all all 127.0.0.1/32 scram-sha-256
"""


class Postgres(DatabaseServer):
    """With `standby_of`, a streaming replica of that server."""

    driver = "pgsql"
    stop_signal = signal.SIGINT
    Error = psycopg2.Error

    def __init__(self, options=None, standby_of=None, template=None):
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            nobody = pwd.getpwnam("nobody")
            self.run_as = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        self.standby_of = standby_of
        super().__init__(options, template)

    @staticmethod
    def program(name):
        versions = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        return find_program(name, *versions)

    @property
    def socket(self):
        """What a backend's `host` is, to connect through the Unix socket."""
        return str(self.folder)

    def initialise(self):
        if self.standby_of:
            self.run(self.program("pg_basebackup"), "-D", self.data, "-h", "127.0.0.1",
                     "-p", self.standby_of.port, "-U", "postgres", "-R", "-c", "fast", "--no-sync")
            self.start()
            return
        self.run(self.program("initdb"), "-D", self.data, "-U", "postgres", "-E", "UTF8",
                 "--locale=C.UTF-8", "--no-sync")
        (self.data / "pg_hba.conf").write_text(HBA)
        self.start()
        self.sql(f"CREATE ROLE {USER} LOGIN PASSWORD '{PASSWORD}'")
        # As in MySQL, the service account may use whatever tables the administrator makes.
        Database(self, "template1").script(
            f"ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO {USER};"
            f"ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO {USER}")

    def command(self):
        settings = {"port": self.port, "listen_addresses": "127.0.0.1",
                    "unix_socket_directories": self.folder, "shared_buffers": "32MB",
                    "dynamic_shared_memory_type": "mmap", "jit": "off", **self.options}
        return [self.program("postgres"), "-D", self.data,
                *(f"--{name}={value}" for name, value in settings.items())]

    def connect(self, name="postgres"):
        connection = psycopg2.connect(host=self.socket, port=self.port, user="postgres",
                                      dbname=name, client_encoding="utf8")
        connection.autocommit = True
        return connection

    def create_database(self, name):
        self.sql(f"CREATE DATABASE {name} OWNER {USER}")

    def drop_database(self, name):
        self.sql(f"DROP DATABASE IF EXISTS {name} WITH (FORCE)")

    def discard(self):
        self.thaw()
        self.process.send_signal(signal.SIGQUIT)  # unlike SIGKILL, frees the shared memory
        self.process.wait(PATIENCE)
