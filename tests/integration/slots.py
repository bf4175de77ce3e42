"""Calls a driver's slots with no core above them, through tests/driver/slots.c."""

import contextlib
import json
import re
import signal
import subprocess
from types import SimpleNamespace

from harness import ROOT, build_dir
from harness.database import USER
from harness.process import PATIENCE

TIME = "2026-03-01T10:00:00Z"


def command(database):
    (module,) = build_dir().glob(f"lib*/**/micro-seq/driver-{database.driver}.so")
    return [build_dir() / "tests/driver/driver-slots", module]


def script(database):
    """What `micro-seq schema` prints for this kind of database."""
    reply = subprocess.check_output(command(database), input=b'{"slot": "schema"}')
    return json.loads(reply)["script"]


class Store:
    """One connection, in a process of its own. store.SLOT(arguments) must end in `done`.

    `wrapper` is a command to run that process under.
    """

    def __init__(self, database, may_create=True, may_migrate=True, defers_flush=False,
                 timeout_ms=20000, wrapper=(), **options):
        self.process = subprocess.Popen([*wrapper, *command(database)], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, text=True)
        settings = {name: str(value) for name, value in database.backend(**options).items()}
        self.connected = self.attempt("open", settings=settings, may_create=may_create,
                                      may_migrate=may_migrate, defers_flush=defers_flush,
                                      timeout_ms=timeout_ms)

    def send(self, slot, **arguments):
        print(json.dumps({"slot": slot, **arguments}), file=self.process.stdin, flush=True)

    def reply(self):
        return SimpleNamespace(**json.loads(self.process.stdout.readline()))

    def attempt(self, slot, **arguments):
        assert slot == "open" or self.connected.outcome == "done", self.connected
        self.send(slot, **arguments)
        return self.reply()

    def __getattr__(self, slot):
        def call(**arguments):
            reply = self.attempt(slot, **arguments)
            assert reply.outcome == "done", reply
            return reply
        return call

    @contextlib.contextmanager
    def writing(self):
        self.begin()
        yield
        self.commit()

    def interrupt(self):
        self.process.send_signal(signal.SIGUSR1)

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def close(self):
        if self.process.returncode is None:
            self.process.communicate(timeout=PATIENCE)
            assert self.process.returncode == 0

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.kill() if failure else self.close()


@contextlib.contextmanager
def inspected(database, **options):
    with Store(database, **options) as store:
        store.traits = store.inspect()
        yield store


def entry(kind, first, last, prefix="A", **fields):
    return {"kind": kind, "prefix": prefix, "first": first, "last": last, "key": None, "time": TIME,
            "date": None, "ref": None, "hash": None,
            "open": last - first + 1 if kind == "draw" else 0, **fields}


def update(row_id, sequence, read_version=0, prefix="A"):
    return {"id": row_id, "prefix": prefix, "sequence": sequence, "version": read_version}


def meta(kind, name, value=None, read_version=0):
    return {"kind": kind, "name": name, "value": value, "version": read_version + 1,
            "read_version": read_version}


def run_as_owner(database, text):
    """Runs a script so that the service account may change the tables that it makes."""
    database.script(f"SET ROLE {USER}; {text}" if database.driver == "pgsql" else text)


def load_release(database, release):
    """Restores the tables and some data as that release left them, over any of the same names."""
    dump = (ROOT / "tests/install/fixtures" / release / f"{database.driver}.sql").read_text("utf-8")
    if database.driver == "mysql" and not database.server.is_mariadb:
        dump = without_generated_values(dump)
    tables = re.findall(r"CREATE TABLE (?:IF NOT EXISTS )?([^\s(]+)", dump)
    database.script("".join(f"DROP TABLE IF EXISTS {table};" for table in tables))
    run_as_owner(database, dump)


def without_generated_values(dump):
    """MariaDB dumps the values of the ledger's generated columns, and MySQL refuses them."""
    dump = dump.replace(" INVISIBLE", " /*!80023 INVISIBLE */")
    return re.sub(r"(?s), `is_open`, `is_hashed`, `span_digits`(.*?;\n)",
                  lambda rows: re.sub(r"(?:,\d+){3}(?=\)[,;]\n)", "", rows[1]), dump)


def insert_as_1_0(database, *entries):
    """Writes (kind, prefix, first, last) into only the columns that release 1.0 knows."""
    values = ", ".join(f"('{kind}', '{prefix}', {first}, {last}, '', '', '{TIME}')"
                       for kind, prefix, first, last in entries)
    database.sql("INSERT INTO micro_seq_ledger (kind, prefix, first_number, last_number,"
                 f" first_code, last_code, made_at) VALUES {values}")


def account(database, password="plain"):
    """A new account with no more than the four rights on rows, as backend options."""
    user = f"user_{database.name}"
    rights = "GRANT SELECT, INSERT, UPDATE, DELETE ON"
    if database.driver == "pgsql":
        database.sql(f"CREATE ROLE {user} LOGIN PASSWORD %s", [password])
        database.sql("REVOKE CREATE ON SCHEMA public FROM PUBLIC")
        database.sql(f"{rights} ALL TABLES IN SCHEMA public TO {user}")
    else:
        database.sql(f"CREATE USER {user} IDENTIFIED BY %s", [password])
        database.sql(f"{rights} {database.name}.* TO {user}")
    return {"user": user, "password": password}
