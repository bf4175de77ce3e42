"""Has releases 1.0 and 1.1 use one database in turn, and keeps all that they leave, in history/:

    PYTHONPATH=tests python3 tests/install/write_history.py PROGRAM_1_0 PROGRAM_1_1

The programs are builds of the commits 6d71854 and 1427ac7. The tests need only the files.

    1.0.0/DRIVER.sql           the database as 1.0 left it
    1.1.0/DRIVER-backup.sql    a backup of it, in the middle of 1.1's use
    1.1.0/DRIVER.sql           the database as 1.1 left it
    1.1.0/DRIVER.witness       and the witness
    1.1.0/DRIVER-heads.json    audit heads from the time of the backup, as people file them
    RELEASE/export.jsonl       an export of sqlite.sql
"""

import json
import re
import socket
import sys
import tempfile
from pathlib import Path

from install.write_fixtures import DUMPERS, write_dump

from harness import Mysql, Postgres, Server, Sqlite, cli

HISTORY = Path(__file__).with_name("history")
DAY = "2027-03-04"
CONFIG = {
    "key_ttl": "36500d",
    "rules": [{"match": "L*", "ledger": True}],
    "series": [{"name": "yearly", "pattern": "RE{yy}{MM}-{n:3}", "restart": "yearly"},
               {"name": "till", "pattern": "RCPT-{till}{n:3}/{yy}", "vars": {"till": ["1", "11"]}},
               {"name": "invoice", "pattern": "DOC-{n:3}"},
               {"name": "credit", "pattern": "DOC-{n:3}"}],
}
RECEIPT = {"tenant": "acme", "series": "receipt", "date": DAY}
AUDITED = {"L": {"prefix": "L"}, "receipt": RECEIPT}


def keyed(server, header, **params):
    """Draws with this Idempotency-Key header."""
    with server.http() as client:
        return client.call("next", {"Idempotency-Key": header}, **params).data


def use_1_0(server):
    def call(operation, **params):
        return server.call(operation, **params).data

    call("next", series="yearly", date=DAY)
    call("next", series="till", date=DAY, vars={"till": "11"})
    call("next", series="invoice", key="order-17")
    call("next", prefix="Cafe\u0301")

    for header in ('"k1"', r'"a\"b"', '"both"', "both"):
        keyed(server, header, prefix="Q")
    keyed(server, '"k1"', series="yearly", date=DAY)
    keyed(server, '"k1"', prefix="LQ")

    call("generate", prefix="L", size=3, key="batch")
    call("next", prefix="L", key="withdrawn")
    for code in ("L0002", "L0004"):
        call("ledger/void", prefix="L", code=code, reason="misprint")
    call("advance", prefix="L", sequence=10, reason="paper forms")


def use_1_1(server):
    """Returns the audit heads."""
    def call(operation, **params):
        return server.call(operation, **params).data

    call("generate", prefix="L", size=2)
    call("ledger/confirm", prefix="L", code="L0001", ref="doc-1")
    call("series/define", tenant="acme", name="receipt", pattern="{n:3}/{yy}", ledger=True)
    call("generate", **RECEIPT, size=2, key="receipt-1")
    call("limit", **RECEIPT, max=5)
    call("limit", prefix="Q", max=100)
    return {name: call("ledger/audit", **row)["head"] for name, row in AUDITED.items()}


def use_1_1_after_the_backup(server):
    def call(operation, **params):
        return server.call(operation, **params).data

    call("next", prefix="L")
    call("next", **RECEIPT)
    call("next", series="yearly", date=DAY)
    call("generate", prefix="W1", size=2)
    call("update", id=call("info", prefix="W1")["id"], codeLength=6)


def write(database, scratch, programs):
    def keep(release, name):
        path = HISTORY / release / name.replace("DRIVER", database.driver)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def dump(release, name):
        # The database lists the witness by its machine and path.
        text = re.sub(re.escape(socket.gethostname()) + r":/[^\"\\]*", "shop:/srv/shop.witness",
                      DUMPERS[database.driver](database))
        write_dump(keep(release, name), text)

    def export(release, server):
        if database.driver == "sqlite":
            done = cli("export", "-c", server.config_path, program=programs[release], check=True)
            keep(release, "export.jsonl").write_text(done.stdout, "utf-8")

    config = {**CONFIG, "backends": [database.backend()]}
    with Server(config, scratch, program=programs["1.0.0"]) as server:
        use_1_0(server)
    dump("1.0.0", "DRIVER.sql")
    export("1.0.0", server)

    with Server(config, scratch, program=programs["1.1.0"]) as server:
        keep("1.1.0", "DRIVER-heads.json").write_text(json.dumps(use_1_1(server), indent=1) + "\n")
        server.stop()
        dump("1.1.0", "DRIVER-backup.sql")
        server.start()
        use_1_1_after_the_backup(server)
    dump("1.1.0", "DRIVER.sql")
    export("1.1.0", server)
    witness = server.config_path.with_suffix(".witness")
    keep("1.1.0", "DRIVER.witness").write_bytes(witness.read_bytes())


def main():
    programs = dict(zip(("1.0.0", "1.1.0"), sys.argv[1:], strict=True))
    with tempfile.TemporaryDirectory() as scratch, Postgres() as pgsql, Mysql() as mysql:
        for database in (Sqlite(Path(scratch) / "seq.db"), pgsql.database(), mysql.database()):
            write(database, scratch, programs)


if __name__ == "__main__":
    main()
