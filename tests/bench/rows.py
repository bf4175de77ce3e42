"""The comparisons and their targets."""

from dataclasses import dataclass
from functools import partial
from typing import Callable

from . import stock
from .peers import counter_row, nextval, original, pgsql_invoice, redis, redis_invoice
from .sides import (PLAIN_SERIES, SCRAMBLED_SERIES, gapless, invoice, keyed, lone_invoice,
                    micro_seq, order, previous_release, shared_witness, two_servers)

DATABASES = {"sqlite": "SQLite", "pgsql": "PostgreSQL", "mysql": "MariaDB"}


@dataclass(frozen=True)
class Row:
    name: str
    ours_label: str
    peer_label: str
    ours: Callable
    peer: Callable
    floor: float | None = None
    aim: float | None = None


def beside_redis(name, detail, load, floor, aim):
    return Row(name, f"SQLite{detail}", f"Redis, fsync always{detail}",
               partial(micro_seq, load=load), partial(redis, load=load), floor, aim)


def beside_original(driver, floor):
    return Row(f"original-{driver}", DATABASES[driver], "the original's transaction",
               partial(micro_seq, driver=driver), partial(original, driver=driver), floor, 30)


def beside_plain(driver, prefixes_floor, keys_floor):
    plain = partial(micro_seq, driver=driver)
    return [Row(f"{name}-{driver}", f"{DATABASES[driver]}, {detail}", "one prefix, no key",
                side, plain, floor, 0.5)
            for name, detail, side, floor in (
                ("prefixes", "1,000 prefixes", partial(plain, load="--prefixes 1000"),
                 prefixes_floor),
                ("keys", "a key on every draw", partial(keyed, driver=driver), keys_floor))]


def beside_empty(driver, sequences_floor, keys_floor):
    return [Row(f"{name}-{driver}", f"{DATABASES[driver]}, many {filler.__name__} stored",
                "the same, new", partial(side, driver=driver, filled=filler),
                partial(side, driver=driver), floor)
            for name, side, filler, floor in (
                ("stored", micro_seq, stock.sequences, sequences_floor),
                ("stored-keys", keyed, stock.keys, keys_floor))]


def beside_no_witness(driver):
    return Row(f"witness-{driver}", DATABASES[driver], "the same, witness: off",
               partial(micro_seq, driver=driver), partial(micro_seq, driver=driver, witness="off"),
               0.8)


def beside_counter_row(driver):
    return [Row(f"{mode}-{driver}", f"gapless: {mode}, {DATABASES[driver]}", "a counter row",
                partial(gapless, driver=driver, mode=mode), partial(counter_row, driver=driver),
                floor, aim)
            for mode, floor, aim in (("serial", 0.8, 0.95), ("parallel", 20, 30))]


def beside_no_delay(driver):
    return Row(f"delay-{driver}", f"a lone invoice, {DATABASES[driver]} 1 ms away",
               "the same, no delay", partial(lone_invoice, driver=driver, delay=0.001),
               partial(lone_invoice, driver=driver, delay=0))


ROWS = {row.name: row for row in (
    Row("invoice", "invoice, SQLite", "a Redis script, fsync always", invoice, redis_invoice,
        0.55, 1.2),
    Row("invoice-rising", "invoice, SQLite, rising keys", "a Redis script, fsync always",
        partial(invoice, load="--rising"), partial(redis_invoice, load="--rising"), 0.85, 1.2),
    Row("invoice-pgsql", "invoice, PostgreSQL", "a PostgreSQL function",
        partial(invoice, driver="pgsql"), pgsql_invoice, 12, 20),
    Row("invoice-stored", "invoice, SQLite, many stored", "the same, new",
        partial(invoice, filled=stock.invoices), invoice, 0.8, 0.9),
    *beside_counter_row("pgsql"),
    *beside_counter_row("mysql"),
    beside_redis("sqlite", "", "", 0.85, 1.25),
    beside_redis("pipelined", ", 16 pipelined", "--pipeline 16", 1.0, 2),
    beside_redis("single", ", 1 connection", "--connections 1", 0.58, 1.0),
    Row("cache", "SQLite, cache: 10000", "Redis, no persistence",
        partial(micro_seq, rules=[{"match": "*", "cache": 10000}]), partial(redis, durable=False),
        1.0, 1.3),
    *map(beside_no_witness, DATABASES),
    Row("witness-single", "SQLite, 1 connection", "the same, witness: off",
        partial(micro_seq, load="--connections 1"),
        partial(micro_seq, load="--connections 1", witness="off"), 0.72),
    Row("witness-shared", "PostgreSQL, a shared witness", "the same, witness: off",
        partial(shared_witness, driver="pgsql"), partial(micro_seq, driver="pgsql", witness="off")),
    Row("scrambled", "SQLite, a scrambled counter", "a plain counter",
        partial(order, series=SCRAMBLED_SERIES), partial(order, series=PLAIN_SERIES), 0.5),
    beside_no_delay("pgsql"),
    beside_no_delay("mysql"),
    Row("two-servers", "PostgreSQL, two servers", "one server",
        partial(two_servers, driver="pgsql"), partial(micro_seq, driver="pgsql")),
    Row("nextval", "PostgreSQL", "SELECT nextval()", partial(micro_seq, driver="pgsql"), nextval,
        1.21, 1.5),
    beside_original("pgsql", 17.5),
    beside_original("mysql", 17),
    Row("http", "SQLite, HTTP", "the line protocol", partial(micro_seq, protocol="http"),
        micro_seq, 0.51, 0.8),
    *beside_plain("sqlite", 0.35, 0.22),
    *beside_plain("pgsql", 0.3, 0.3),
    *beside_empty("sqlite", 0.86, 0.66),
    *beside_empty("pgsql", 0.8, 0.8),
    Row("shapes", "SQLite, one of 100,000 {n} rows", "a plain draw, new",
        partial(micro_seq, filled=stock.shapes,
                load=f"--command '{stock.shaped_draw(stock.SHAPES // 2, 0)}'"), micro_seq, 0.65),
    Row("tenants", "SQLite, 1,000 of 10,000 tenants", "1,000 plain prefixes",
        partial(micro_seq, filled=stock.tenants, load=f"{stock.TENANT_LOAD} --prefixes 1000"),
        partial(micro_seq, load="--prefixes 1000"), 0.72),
    Row("previous", "SQLite", "an earlier release", micro_seq, previous_release, 0.85),
)}
