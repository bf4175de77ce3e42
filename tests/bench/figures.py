"""The measurements that are not a ratio of rates. Each returns (what, measured, target)."""

import contextlib
import select
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median

from harness import fields, in_parallel, wait_until

from . import stock
from .rig import Failure, expect, memory_mb, number
from .rows import DATABASES
from .sides import SCRAMBLED_SERIES, micro_seq

LARGEST_DRAW = {"prefix": "\N{PACKAGE}" * 63, "length": 32, "size": 100_000}
SOAK_INTERVALS = 20
SCHEMA = "SELECT version FROM micro_seq_schema"
UPGRADE_PATIENCE = 600  # seconds


def timed(work, *arguments):
    """The seconds that it took, and its result."""
    start = time.monotonic()
    result = work(*arguments)
    return time.monotonic() - start, result


def succeed(server, command):
    """Returns the reply's last line, and the rows before it."""
    with server.line() as client:
        reply = client.ask(command)
    if not reply.startswith("OK"):
        raise Failure(f"{command}: {reply}")
    return reply, client.rows


def with_bystander(server, command, work):
    """Repeats the command while `work` runs. Returns its longest wait, and timed(work)."""
    with ThreadPoolExecutor(1) as pool:
        task = pool.submit(timed, work)
        waits = [timed(succeed, server, command)[0]]
        while not task.done():
            waits.append(timed(succeed, server, command)[0])
            time.sleep(0.005)  # a bystander, not a second load
    return max(waits), *task.result()


def idle(rig):
    with rig.serve(rig.database("sqlite")) as server:
        succeed(server, "NEXT ORD")
        return "Memory when idle", f"{memory_mb(server.pid, 'VmRSS'):.1f} MB", "under 20 MB"


def start(rig):
    database, config = stock.filled(rig, stock.sequences)

    def first_draw(witness):
        began = time.monotonic()
        with rig.serve(database, witness=witness) as server:
            succeed(server, "NEXT ORD")
            return time.monotonic() - began

    on, off = (median(first_draw(witness) for _ in range(3))
               for witness in (config["witness"], "off"))
    return (f"From the start to the first draw, with {rig.options.stored:,} sequences",
            f"{on:.2f} s; with `witness: off`, {off:.2f} s", "at most 1 s more")


def upgrade(driver, rig):
    database = rig.database(driver)
    stock.invoices(rig, database, {}, rig.options.previous)
    before = number(database, SCHEMA)
    began = time.monotonic()
    with rig.serve(database, **stock.INVOICE_CONFIG) as server:
        while not (reply := server.ask("NEXT series=invoice")).startswith("OK"):
            if time.monotonic() > began + UPGRADE_PATIENCE:
                raise Failure(f"no draw after the upgrade: {reply}")
            time.sleep(0.05)
        seconds = time.monotonic() - began
    if number(database, SCHEMA) <= before:
        raise Failure(f"--previous already has schema {before}, so nothing was upgraded")
    return (f"From the start to the first draw, on {DATABASES[driver]} with schema {before} and "
            f"{rig.options.stored:,} ledger entries", f"{seconds:.1f} s", "–")


def scrambled_batch(rig):
    with rig.serve(rig.database("sqlite"), series=SCRAMBLED_SERIES) as server:
        seconds, (reply, _) = timed(succeed, server, "NEXT series=order size=100000")
    expect("different codes", len(set(reply.split()[1:])), 100_000)
    return "One draw of 100,000 scrambled codes", f"{seconds:.2f} s", "under 2 s"


def new_prefixes(rig):
    def create(ending):
        batches = [[f"NEXT C{client * 10_000 + index + 1:06}{ending}" for index in range(10_000)]
                   for client in range(8)]
        with rig.serve(rig.database("sqlite")) as server:
            seconds, errors = timed(in_parallel, 8,
                                    lambda client: stock.pipeline(server, batches[client]))
        errors = [reply for replies in errors for reply in replies]
        if errors:
            print(f"The first error: {errors[0]}", flush=True)
        return seconds, len(errors)

    (bare, bare_errors), (dashed, dashed_errors) = create(""), create("-")
    return ("8 connections each pipeline 10,000 new prefixes, `C000001` and on",
            f"{bare:.1f} s; with a dash after each, {dashed:.1f} s; "
            f"{bare_errors + dashed_errors:,} errors", "at most twice as long; no error")


def many_tenants(rig):
    count, database = rig.options.stored // 10, rig.database("sqlite")
    with rig.serve(database) as server:
        stock.define_tenants(server, count)
        load = f"{stock.TENANT_LOAD} --prefixes {count} --in-turn"
        rig.generator(server.address("line")[1], "line",
                      f"{load} --requests {count}")(stock.PATIENCE)
        peak = memory_mb(server.pid)
        stock.draw(rig, server, load, count)
        burst = memory_mb(server.pid)
    expect("the tenants' rows", number(database, stock.SEQUENCES), count)
    return (f"Peak memory once {count:,} tenants have drawn from their stored series",
            f"{peak:.1f} MB; {burst:.1f} MB once 8,192 such draws have been in flight together",
            "under 40 MB")


def audit(rig):
    database, config = stock.filled(rig, stock.invoices)
    with rig.serve(database, **config) as server:
        wait, seconds, (reply, _) = with_bystander(
            server, "NEXT series=invoice", lambda: succeed(server, "AUDIT series=invoice"))
        record = fields(reply)
        expect("complete and intact", (record["complete"], record["intact"]), ("true", "true"))
        return (f"`audit` of {int(record['sequence']):,} entries, beside draws",
                f"{seconds:.1f} s, in {memory_mb(server.pid):.1f} MB; "
                f"the slowest draw took {wait:.2f} s", "under 15 s")


def look_ups(rig):
    database, config = stock.filled(rig, stock.invoices)
    middle = rig.options.stored // 2
    with rig.serve(database, **config) as server:
        code = fields(succeed(server, f"LEDGER series=invoice number={middle}")[1][0])["firstCode"]
        succeed(server, f"VOID series=invoice code={code}")
        times = []
        for name, value, rows in (("number", middle, 2), ("code", code, 2), ("kind", "void", 1),
                                  ("open", "true", 10)):
            seconds, (_, found) = timed(succeed, server, f"LEDGER series=invoice {name}={value}")
            expect(f"entries with {name}={value}", len(found), rows)
            times.append(f"`{name}` {seconds * 1000:,.0f} ms")
    return (f"A page of a ledger of {rig.options.stored:,} entries, nearly all of them open",
            ", ".join(times), "at once")


def bystander(rig):
    main, other = rig.database("sqlite"), rig.database("sqlite")
    with rig.serve(main, backends=[main.backend(), other.backend("other")],
                   rules=[{"match": "BIG*", "backend": "other"}]) as server:
        succeed(server, "NEXT BIG")
        wait, seconds, served = with_bystander(server, "NEXT ORD", lambda: sum(in_parallel(
            200, lambda _: server.ask("NEXT BIG size=100000").startswith("OK"))))
    expect("the large draws' counter", other.counter("BIG"), 1 + served * 100_000)
    return ("The slowest draw from one backend, while 200 clients each draw 100,000 codes from "
            "another", f"{wait:.2f} s; {served} of them were served, in {seconds:.1f} s",
            "under 0.25 s")


def _ask_by_line(server):
    client = server.line()
    client.send("NEXT {prefix} length={length} size={size}\n".format(**LARGEST_DRAW))
    return client, client.socket


def _ask_by_http(server):
    client = server.http()
    client.request("POST", "/micro-seq/sequence/generate",
                   "prefix={prefix}&length={length}&size={size}".format(**LARGEST_DRAW).encode())
    return client, client.sock


def _unread_peak(rig, ask):
    database = rig.database("sqlite")
    with rig.serve(database) as server, contextlib.ExitStack() as clients:
        sockets = []
        for _ in range(60):
            client, socket = ask(server)
            clients.enter_context(client)
            sockets.append(socket)
        wait_until(lambda: len(select.select(sockets, [], [], 0)[0]) == 60, "each reply to begin")
        time.sleep(1)  # for the server to fill every buffer that it is going to
        served = database.counter(LARGEST_DRAW["prefix"]) // LARGEST_DRAW["size"]
        return f"{memory_mb(server.pid):.1f} MB with {served} served"


def unread(rig):
    return ("Peak memory while 60 of the largest replies go unread",
            f"line protocol {_unread_peak(rig, _ask_by_line)}; "
            f"HTTP {_unread_peak(rig, _ask_by_http)}", "under 200 MB")


def searches(rig):
    database, config = stock.filled(rig, stock.sequences)
    with rig.serve(database, **config) as server:
        wait, seconds, _ = with_bystander(server, "PEEK ORD", lambda: in_parallel(
            8, lambda client: succeed(server, f"LIST seqName=77{client}")))
    return (f"8 name searches at once in {rig.options.stored:,} sequences",
            f"all answered in {seconds:.1f} s; the slowest `PEEK` took {wait:.2f} s",
            "all answered; no `PEEK` held up")


def soak(rig):
    """Holds PostgreSQL under load, to see whether its dead rows slow the draws."""
    interval = rig.options.soak / SOAK_INTERVALS
    rates = []
    print(" seconds    draws/s   p99 ms  memory MB  dead rows  table kB")
    with micro_seq(rig, "pgsql") as side:
        for step in range(1, SOAK_INTERVALS + 1):
            sample = side.run(interval)
            rates.append(sample.rate)
            [(dead, size)] = side.database.sql(
                "SELECT n_dead_tup, pg_total_relation_size(relid) FROM pg_stat_user_tables "
                "WHERE relname = 'mdm_sequence'")
            print(f"{step * interval:8.1f} {sample.rate:10,.0f} {sample.p99_ms:8.2f} "
                  f"{side.peak_mb:10.1f} {dead:10,} {size / 1000:9,.0f}", flush=True)
    quarter = SOAK_INTERVALS // 4
    first, last = median(rates[:quarter]), median(rates[-quarter:])
    return (f"PostgreSQL under {rig.options.soak:g} s of steady load",
            f"{first:,.0f}/s in the first quarter, {last:,.0f}/s in the last", "no decay")


UPGRADES = {f"upgrade-{driver}": partial(upgrade, driver) for driver in DATABASES}
FIGURES = {each.__name__.replace("_", "-"): each for each in (
    scrambled_batch, idle, bystander, unread, new_prefixes, many_tenants, audit, look_ups, searches,
    start, soak)}
FIGURES.update(UPGRADES)
