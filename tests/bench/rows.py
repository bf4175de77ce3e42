"""The comparisons and their targets."""

from dataclasses import dataclass
from functools import partial
from typing import Callable

from . import stock
from .peers import nextval, original, pgsql_invoice, redis, redis_invoice
from .sides import invoice, keyed, micro_seq, previous_release

DATABASES = {"sqlite": "SQLite", "pgsql": "PostgreSQL", "mysql": "MariaDB"}


@dataclass(frozen=True)
class Row:
    name: str
    ours_label: str
    peer_label: str
    ours: Callable
    peer: Callable
    floor: float
    aim: float | None = None
    by_default: bool = True


def beside_redis(name, detail, load, floor, aim):
    return Row(name, f"SQLite{detail}", f"Redis, fsync always{detail}",
               partial(micro_seq, load=load), partial(redis, load=load), floor, aim)


def beside_original(driver):
    return Row(f"original-{driver}", DATABASES[driver], "the original's transaction",
               partial(micro_seq, driver=driver), partial(original, driver=driver), 20, 30)


def beside_plain(driver):
    plain = partial(micro_seq, driver=driver)
    return [Row(f"{name}-{driver}", f"{DATABASES[driver]}, {detail}", "one prefix, no key",
                side, plain, 0.3, 0.5)
            for name, detail, side in (
                ("prefixes", "1,000 prefixes", partial(plain, load="--prefixes 1000")),
                ("keys", "a key on every draw", partial(keyed, driver=driver)))]


def beside_empty(driver, by_default):
    return [Row(f"{name}-{driver}", f"{DATABASES[driver]}, many {filler.__name__} stored",
                "the same, new", partial(side, driver=driver, filled=filler),
                partial(side, driver=driver), 0.8, None, by_default)
            for name, side, filler in (("stored", micro_seq, stock.sequences),
                                       ("stored-keys", keyed, stock.keys))]


def beside_no_witness(driver, floor):
    return Row(f"witness-{driver}", DATABASES[driver], "the same, witness: off",
               partial(micro_seq, driver=driver), partial(micro_seq, driver=driver, witness="off"),
               floor)


ROWS = {row.name: row for row in (
    Row("invoice", "invoice, SQLite", "a Redis script, fsync always", invoice, redis_invoice,
        0.5, 1.2),
    Row("invoice-pgsql", "invoice, PostgreSQL", "a PostgreSQL function",
        partial(invoice, driver="pgsql"), pgsql_invoice, 10, 20),
    Row("invoice-stored", "invoice, SQLite, many stored", "the same, new",
        partial(invoice, filled=stock.invoices), invoice, 0.8, 0.9),
    beside_redis("sqlite", "", "", 1.0, 1.25),
    beside_redis("pipelined", ", 16 pipelined", "--pipeline 16", 1.5, 2),
    beside_redis("single", ", 1 connection", "--connections 1", 0.7, 1.0),
    Row("nextval", "PostgreSQL", "SELECT nextval()", partial(micro_seq, driver="pgsql"), nextval,
        1.1, 1.5),
    beside_original("pgsql"),
    beside_original("mysql"),
    Row("cache", "SQLite, cache: 10000", "Redis, no persistence",
        partial(micro_seq, rules=[{"match": "*", "cache": 10000}]), partial(redis, durable=False),
        1.1, 1.3),
    Row("http", "SQLite, HTTP", "the line protocol", partial(micro_seq, protocol="http"),
        micro_seq, 0.55, 0.8),
    *beside_plain("sqlite"),
    *beside_plain("pgsql"),
    *beside_empty("sqlite", by_default=True),
    *beside_empty("pgsql", by_default=False),
    Row("shapes", "SQLite, one of 100,000 {n} rows", "a plain draw, new",
        partial(micro_seq, filled=stock.shapes,
                load=f"--command '{stock.shaped_draw(stock.SHAPES // 2, 0)}'"), micro_seq, 0.6),
    Row("tenants", "SQLite, 1,000 of 10,000 tenants", "1,000 plain prefixes",
        partial(micro_seq, filled=stock.tenants, load=f"{stock.TENANT_LOAD} --prefixes 1000"),
        partial(micro_seq, load="--prefixes 1000"), 0.7),
    beside_no_witness("sqlite", 0.95),
    Row("witness-single", "SQLite, 1 connection", "the same, witness: off",
        partial(micro_seq, load="--connections 1"),
        partial(micro_seq, load="--connections 1", witness="off"), 0.95),
    beside_no_witness("pgsql", 0.9),
    beside_no_witness("mysql", 0.9),
    Row("previous", "SQLite", "release 1.0", micro_seq, previous_release, 0.95),
)}
