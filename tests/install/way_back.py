"""Follows the changelog's way back to 1.1, with a real 1.1 and on every database.

    SEQ_TEST_1_1=/path/to/bin/micro-seq /usr/bin/python3 -m pytest tests/install/way_back.py

The program is a build of the commit 1427ac7, which is why CTest does not run this.
"""

import json
import os
import re
import subprocess
from pathlib import Path

from write_fixtures import DUMPERS, load_dump

from harness import ROOT, cli, write_config
from harness.database import USER
from harness.server import binary

OLD = Path(os.environ["SEQ_TEST_1_1"])
INVOICE = {"name": "invoice", "pattern": "INV-{yyyy}-{n:5}", "ledger": True}
EDITED = {**INVOICE, "pattern": "RE-{yyyy}-{n:5}"}
LABEL = {"name": "label", "pattern": "P-{n:AA###}"}
SECTION = (ROOT / "CHANGELOG.md").read_text("utf-8").split("#### The way back to 1.1")[1]
SAVE, IMPORT = re.findall(r"(?s)```sh\n(.*?)```", SECTION.split("\n### ")[0])


def empty(database):
    if database.driver == "sqlite":
        for suffix in ("", "-wal", "-shm"):
            Path(database.backend()["path"] + suffix).unlink(missing_ok=True)
    elif database.driver == "pgsql":
        database.script(f"DROP SCHEMA public CASCADE; CREATE SCHEMA public AUTHORIZATION {USER}")
    else:
        database.script(f"DROP DATABASE {database.name}; CREATE DATABASE {database.name}")


def test_the_way_back(database, tmp_path):
    folder = tmp_path / "site"
    folder.mkdir()

    def configure(*series):
        write_config(folder / "micro-seq.yaml",
                     {"backends": [database.backend()], "series": list(series)})

    def ask(program, words):
        done = cli(*words.split(), "-c", "micro-seq.yaml", program=program, cwd=folder)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def follow(program, commands):
        subprocess.run(["bash", "-ec", commands], cwd=folder, check=True,
                       env={**os.environ, "PATH": f"{program.parent}:{os.environ['PATH']}"})

    configure(INVOICE)
    assert ask(OLD, "next series=invoice date=2026-03-04 key=a") == "INV-2026-00001"
    assert ask(OLD, "next ORD") == "ORD0001"
    head = json.loads(ask(OLD, "audit INV-2026- --json"))["head"]
    (folder / "backup.sql").write_text(DUMPERS[database.driver](database), "utf-8")

    assert ask(binary(), "next series=invoice date=2026-03-04 key=b") == "INV-2026-00002"
    configure({**EDITED, "ordered_dates": True}, LABEL)
    for words in ("next series=invoice date=2026-03-04", "next series=label", "next ORD size=5",
                  "next ORD tenant=acme", "limit series=invoice date=2025-01-01 closed=true"):
        ask(binary(), words)

    follow(binary(), SAVE)
    assert {"use", "closures"} <= {
        json.loads(line)["type"] for line in (folder / "all.jsonl").read_text().splitlines()}
    empty(database)
    load_dump(database, folder / "backup.sql")
    for suffix in ("", "-wal", "-shm", "-lock"):
        (folder / f"micro-seq.witness{suffix}").unlink(missing_ok=True)
    (folder / "micro-seq.witness.1.1").rename(folder / "micro-seq.witness")
    configure(EDITED)
    follow(OLD, IMPORT)

    assert ask(OLD, "next series=invoice date=2026-03-04") == "RE-2026-00004"
    assert ask(OLD, "next series=invoice date=2026-03-04 key=a") == "INV-2026-00001"
    assert ask(OLD, "next ORD") == "ORD0007"
    assert ask(OLD, "next ORD tenant=acme") == "ORD0002"
    audit = json.loads(ask(OLD, f"audit INV-2026- head={head} --json"))
    assert [audit[name] for name in ("sequence", "skipped", "intact")] == [2, 1, True]
