"""Dumps databases as this build writes them, into fixtures/VERSION. Run it once for a release:

    PYTHONPATH=tests python3 tests/install/write_fixtures.py

The fixtures of earlier releases are never rewritten.
"""

import contextlib
import re
import socket
import tempfile
from pathlib import Path

from harness import Mysql, Postgres, Server, Sqlite, cli
from harness.database import USER
from harness.process import find_program

FIXTURES = Path(__file__).with_name("fixtures")
CONFIG = {
    "key_ttl": "36500d",
    "rules": [{"match": "INV*", "ledger": True}],
    "series": [{"name": "invoice", "pattern": "INV-{branch}-{yyyy}{MM}-{n:5}",
                "vars": {"branch": ["BER"]}, "restart": "yearly"},
               {"name": "daily", "pattern": "D{yy}{MM}{dd}-{n:3}"}],
}
INVOICE = {"series": "invoice", "vars": {"branch": "BER"}, "date": "2026-03-31"}
RECEIPT = {"tenant": "租户 1", "series": "receipt", "vars": {"till": "A"}, "date": "2026-03-31"}


def fill(server):
    def call(operation, **params):
        return server.call(operation, **params).data

    call("generate", prefix="ORD", size=2, key="order-1")
    call("create", prefix="订单", seqName="Orders", sequence=5000000000, codeLength=12, sort=7,
         remark="it's past 32 bits")
    call("delete", id=call("create", prefix="GONE", sequence=9)["id"], force=True)
    call("next", series="daily", date="2026-03-31", key="day-1")
    call("generate", **INVOICE, size=2, key="invoice-1")
    call("ledger/void", **INVOICE, code="INV-BER-202603-00002", reason="misprint")
    call("advance", **INVOICE, sequence=10, reason="paper forms")


def fill_since_1_1(server):
    """The rows are a tenant's, so that those above stay as every release has them."""
    def call(operation, **params):
        return server.call(operation, **params).data

    tenant = RECEIPT["tenant"]
    call("series/define", name="shared", pattern="S{wyy}W{ww}-{n:2}{check:luhn}", start=50)
    call("series/define", tenant=tenant, name="receipt", pattern="R{till}{yyyy}Q{Q}-{n:3}",
         vars={"till": "A,B"}, timezone="Asia/Shanghai", ledger=True)
    call("generate", **RECEIPT, size=5, key="receipt-1")
    call("ledger/confirm", **RECEIPT, code="RA2026Q1-001", ref="单据 1")
    call("ledger/void", **RECEIPT, code="RA2026Q1-002", lastCode="RA2026Q1-003", reason="jam")
    call("advance", **RECEIPT, sequence=900, reason="typo")
    call("ledger/rewind", **RECEIPT, sequence=6, reason="undo")
    call("limit", **RECEIPT, max=8, validUntil="2999-12-31")
    call("next", tenant=tenant, prefix="ORD")
    call("create", tenant=tenant, prefix="SHUT")
    call("limit", tenant=tenant, prefix="SHUT", closed=True)
    call("generate", tenant=tenant, prefix="W1", size=2)
    call("update", tenant=tenant, id=call("info", tenant=tenant, prefix="W1")["id"], codeLength=6)


def load_dump(database, path):
    """On PostgreSQL only their owner may change the tables, so the server's account makes them."""
    dump = path.read_text("utf-8")
    database.script((f"SET ROLE {USER};" if database.driver == "pgsql" else "") + dump)


def dump_sqlite(database):
    with contextlib.closing(database.connect()) as connection:
        return "\n".join(connection.iterdump())


def dump_pgsql(database):
    server = database.server
    text = server.run(server.program("pg_dump"), "--inserts", "--no-owner", "--no-privileges",
                      "-h", server.socket, "-p", server.port, "-U", "postgres", database.name)
    return re.sub(r"(?m)^(--|\\|SET ).*\n", "", text)


def dump_mysql(database):
    text = database.server.run(find_program("mariadb-dump"), "--no-defaults", "--compact", "-uroot",
                               "-S", database.server.socket, database.name)
    # --compact leaves this out, and a strict mode refuses the values of generated columns.
    return "SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO';\n" + re.sub(r"(?m)^/\*.*\n", "", text)


DUMPERS = {"sqlite": dump_sqlite, "pgsql": dump_pgsql, "mysql": dump_mysql}


def write_dump(path, text):
    path.write_text(re.sub(r"\n{2,}", "\n", text).strip() + "\n", encoding="utf-8")


def dump_witness(folder):
    """A witness's file that has seen the same requests, with a neutral machine and paths in it."""
    folder.mkdir()
    witness = Sqlite(folder / "seq.witness")
    config = {**CONFIG, "witness": str(witness.path),
              "backends": [Sqlite(folder / "seq.db").backend()]}
    with Server(config, folder) as server:
        fill(server)
        fill_since_1_1(server)
    return dump_sqlite(witness).replace(f"{socket.gethostname()}:{folder}", "shop:/srv").replace(
        str(folder), "/srv")


def main():
    folder = FIXTURES / cli("--version").stdout.split()[1]
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch, Postgres() as pgsql, Mysql() as mysql:
        for database in (Sqlite(Path(scratch) / "seq.db"), pgsql.database(), mysql.database()):
            # The database would list a witness by this machine's name.
            config = {**CONFIG, "witness": "off", "backends": [database.backend()]}
            with Server(config, scratch) as server:
                fill(server)
                fill_since_1_1(server)
            write_dump(folder / f"{database.driver}.sql", DUMPERS[database.driver](database))
        write_dump(folder / "witness.sql", dump_witness(Path(scratch) / "witnessed"))


if __name__ == "__main__":
    main()
