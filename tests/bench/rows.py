"""The comparisons and their targets."""

from dataclasses import dataclass
from functools import partial
from typing import Callable

from .sides import micro_seq, nextval, original, redis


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


def beside_original(driver, database):
    return Row(f"original-{driver}", database, "the original's transaction",
               partial(micro_seq, driver=driver), partial(original, driver=driver), 20, 30)


def beside_plain(driver, database):
    plain = partial(micro_seq, driver=driver)
    return [Row(f"{name}-{driver}", f"{database}, {detail}", "one prefix, no key",
                partial(plain, load=load), plain, 0.3, 0.5)
            for name, detail, load in (("prefixes", "1,000 prefixes", "--prefixes 1000"),
                                       ("keys", "a key on every draw", "--keys"))]


def beside_empty(driver, database, by_default):
    return [Row(f"{name}-{driver}", f"{database}, filled{detail}", f"the same, new{detail}",
                partial(micro_seq, driver=driver, load=load, filled=True),
                partial(micro_seq, driver=driver, load=load), 0.8, None, by_default)
            for name, detail, load in (("stored", "", ""), ("stored-keys", ", keyed", "--keys"))]


ROWS = {row.name: row for row in (
    beside_redis("sqlite", "", "", 1.0, 1.25),
    beside_redis("pipelined", ", 16 pipelined", "--pipeline 16", 1.5, 2),
    beside_redis("single", ", 1 connection", "--connections 1", 0.6, 0.9),
    Row("nextval", "PostgreSQL", "SELECT nextval()", partial(micro_seq, driver="pgsql"), nextval,
        1.1, 1.5),
    beside_original("pgsql", "PostgreSQL"),
    beside_original("mysql", "MariaDB"),
    Row("cache", "SQLite, cache: 10000", "Redis, no persistence", partial(micro_seq, cache=10000),
        partial(redis, durable=False), 1.1, 1.3),
    Row("http", "SQLite, HTTP", "the line protocol", partial(micro_seq, protocol="http"),
        micro_seq, 0.5, 0.7),
    *beside_plain("sqlite", "SQLite"),
    *beside_plain("pgsql", "PostgreSQL"),
    *beside_empty("sqlite", "SQLite", by_default=True),
    *beside_empty("pgsql", "PostgreSQL", by_default=False),
)}
