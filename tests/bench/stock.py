"""The large databases. Each is filled once a run, through micro-seq itself, and then shared.

A filler takes the rig, an empty database and its configuration, to which it may add.
"""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

from harness import cli

from .rig import Failure, expect, number

PATIENCE = 1800  # seconds
SHAPES, ROWS_OF_A_SHAPE = 500, 200
TENANTS = 10_000

SEQUENCES = "SELECT COUNT(*) FROM mdm_sequence"
KEYS = "SELECT COUNT(*) FROM micro_seq_key"
KEYED_ENTRIES = "SELECT COUNT(idem_key) FROM micro_seq_ledger"

INVOICE_CONFIG = {"series": [{"name": "invoice", "pattern": "INV-{yyyy}-{n:5}"}],
                  "rules": [{"match": "INV*", "ledger": True}]}
INVOICE_LOAD = "--command 'NEXT series=invoice key={key}'"
TENANT_LOAD = "--command 'NEXT series=invoice tenant=t{number}'"


def filled(rig, filler, driver="sqlite"):
    """The database and its configuration, which names the witness that saw it filled."""
    if (filler, driver) not in rig.filled:
        start = time.monotonic()
        database, config = rig.database(driver), {"witness": rig.new_path()}
        filler(rig, database, config)
        os.sync()  # or the disk would still be busy with it during the first round
        print(f"Stored the {filler.__name__} in {driver} in {time.monotonic() - start:.0f} s",
              flush=True)
        rig.filled[filler, driver] = database, config
    return rig.filled[filler, driver]


def pipeline(server, commands):
    """Sends all the commands on one connection without waiting, and returns the error replies."""
    with server.line() as client, ThreadPoolExecutor(1) as sender:
        sender.submit(client.send, "".join(f"{command}\n" for command in commands))
        return [reply for _ in commands if not (reply := client.reply()).startswith("OK")]


def draw(rig, server, load, count):
    """As fast as it goes: deep pipelines make large commits."""
    rig.generator(server.address("line")[1], "line",
                  f"{load} --connections 32 --pipeline 256 --requests {count}")(PATIENCE)


def _serve_patiently(rig, database, config, program=None):
    """A commit of 8,192 draws can take seconds."""
    return rig.serve(database, program, backends=[database.backend(timeout="60s")], **config)


def _store(rig, database, config, load, query, program=None):
    with _serve_patiently(rig, database, config, program) as server:
        draw(rig, server, load, rig.options.stored)
    expect(query, number(database, query), rig.options.stored)


def sequences(rig, database, config):
    _store(rig, database, config, f"--prefixes {rig.options.stored} --in-turn", SEQUENCES)


def keys(rig, database, config):
    _store(rig, database, config, "--keys", KEYS)


def invoices(rig, database, config, program=None):
    config.update(INVOICE_CONFIG)
    _store(rig, database, config, INVOICE_LOAD, KEYED_ENTRIES, program)


def shaped_draw(shape, row):
    """The lengths of the text before and after the counter make the shape."""
    before, after = divmod(shape, 20)
    return (f"NEXT series=shaped vars.head={'H' * before}{row:03} "
            f"vars.tail={'T' * after}1")


def shapes(rig, database, config):
    config["series"] = [{"name": "shaped", "pattern": "S{head}-{n:4}/{tail}",
                         "vars": {"head": "*", "tail": "*"}}]
    with _serve_patiently(rig, database, config) as server:
        errors = pipeline(server, [shaped_draw(shape, row) for shape in range(SHAPES)
                                   for row in range(ROWS_OF_A_SHAPE)])
    expect("errors", errors[:1], [])
    expect(SEQUENCES, number(database, SEQUENCES), SHAPES * ROWS_OF_A_SHAPE)


def _command(server, *words, **options):
    done = cli(*words, "-c", server.config_path, timeout=PATIENCE, **options)
    if done.returncode != 0:
        raise Failure(f"micro-seq {words[0]} failed:\n{done.stderr}")
    return done.stdout


def define_tenants(server, count):
    """Gives each tenant a stored series. Every `define` is a commit of its own, so one is defined,
    and copies of its export line are imported."""
    server.call("series/define", tenant="t0000000", name="invoice", pattern="INV-{yyyy}-{n:5}").data
    [line] = map(json.loads, _command(server, "export").splitlines())
    _command(server, "import", input="".join(
        json.dumps({**line, "tenant": f"t{index:07}"}) + "\n" for index in range(1, count)))


def tenants(rig, database, config):
    with _serve_patiently(rig, database, config) as server:
        define_tenants(server, TENANTS)
        draw(rig, server, f"{TENANT_LOAD} --prefixes {TENANTS} --in-turn", TENANTS)
    expect(SEQUENCES, number(database, SEQUENCES), TENANTS)
