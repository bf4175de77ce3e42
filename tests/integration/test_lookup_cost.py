"""Overlap, keys, series and the ledger read a few index entries, however large the tables are."""

import pytest
from costs import NUMBERS, ROWS, analyze, create_tables, rows_read
from faults import LONG

# A sequence's newest entry always has a hash, since the upgrade seals those of release 1.0.
FILL = f"""{NUMBERS}
INSERT INTO mdm_sequence (prefix) SELECT REPLACE('WEB#', '#', CAST(500000 + n AS CHAR(6)))
    FROM numbers;
INSERT INTO mdm_sequence (prefix, sequence) VALUES ('INV', {ROWS});
INSERT INTO micro_seq_key SELECT 'INV', CAST(500000 + n AS CHAR(6)), 'INV', 'INV', '', n, 1, 4,
    NULL, 4000000000 FROM numbers;
INSERT INTO micro_seq_ledger
    (kind, prefix, first_number, last_number, first_code, last_code, idem_key, made_at)
    SELECT 'draw', 'INV', n, n, 'INV', 'INV', CAST(500000 + n AS CHAR(6)), '2026-01-01T00:00:00Z'
    FROM numbers WHERE n < {ROWS} ORDER BY n;
INSERT INTO micro_seq_ledger
    (kind, prefix, first_number, last_number, first_code, last_code, made_at, hash)
    VALUES ('draw', 'INV', {ROWS}, {ROWS}, 'INV', 'INV', '2026-01-01T00:00:00Z', '{"0" * 64}');
"""
# A new witness would read every row once.
CONFIG = {"rules": [{"match": "INV", "ledger": True}], "witness": "off"}
LOOKUPS = ["NEXT WEB", "NEXT WEB size=500", "NEXT WEB12 size=20", "NEXT INV key=510000",
           "NEXT INV key=new", "LEDGER INV code=INV10000", "LEDGER INV key=510000",
           f"LEDGER INV after={ROWS - 5}", "VOID INV INV10000 reason=torn",
           "\n".join(f"NEXT INV key={number}-of-a-group" for number in range(40))]


def run(line, commands):
    line.send(commands + "\n")
    for command in commands.splitlines():
        assert line.reply().startswith("OK"), command


@pytest.mark.parametrize("statistics", ["fresh", "none"])
def test_no_look_up_scans_a_table(serve, database, statistics):
    create_tables(database)
    database.script(FILL)
    if statistics == "fresh":
        analyze(database)
    server = serve(database.backend(timeout=LONG), **CONFIG)
    server.line().ok("PEEK WEB")

    def cost(command):
        before = rows_read(server, database)
        run(server.line(), command)
        return rows_read(server, database) - before

    costs = {command: cost(command) for command in LOOKUPS}
    assert max(costs.values()) < ROWS / 5, costs
    assert cost("LIST prefix=nowhere") > ROWS / 5, "a real scan must show in the count"


def test_plans_made_for_tiny_tables_scan_no_grown_ones(serve, new_database):
    pgsql = new_database("pgsql")
    create_tables(pgsql)
    server = serve(pgsql.backend(timeout=LONG), **CONFIG)
    line = server.line()
    line.ok("NEXT TINY key=first")
    analyze(pgsql)
    for size in [1, 50] * 6:
        line.ok(f"NEXT TINY size={size} key=at-{line.ok('PEEK TINY')[0]}")

    pgsql.script(FILL)
    for command in LOOKUPS:
        run(line, command)
    assert rows_read(server, pgsql) < ROWS / 5


TENANTS = ROWS
INVOICE = {"name": "invoice", "pattern": "{b}-{yyyy}-{n:4}", "vars": {"b": "*"}, "ledger": True}
YEAR = "series=invoice date=2026-05-05"
SERIES_LOOKUPS = [f"{command} {whose}" for whose in ("tenant=model", "") for command in (
    f"AUDIT {YEAR}", f"LIST {YEAR}", "LIST series=invoice", "LEDGER series=invoice open=true",
    f"NEXT {YEAR} vars.b=NEW#", "NEXT PLAIN#-")] + [f"NEXT {YEAR} vars.b=A tenant=new#"]


def copy_model_tenant(database, first, last):
    """Gives each of the tenants with these numbers all that the tenant "model" has."""
    for table, name, columns in [
            ("mdm_sequence", "prefix", "sequence, code_length"),
            ("micro_seq_meta", "name", "kind, value, revision"),
            ("micro_seq_ledger", "prefix", "kind, first_number, last_number, first_code, last_code,"
                                           " made_at, hash, open_count")]:
        if first == 1:
            database.sql(f"CREATE TABLE model_{table} AS SELECT {name}, {columns} FROM {table}"
                         f" WHERE {name} LIKE '_model%'")
        database.sql(f"INSERT INTO {table} ({name}, {columns})"
                     f" SELECT REPLACE({name}, 'model', CAST(500000 + n AS CHAR(6))),"
                     f" {columns} FROM model_{table}, numbers"
                     f" WHERE n BETWEEN {first} AND {last} ORDER BY 1")


def test_a_series_costs_the_same_with_20_000_tenants_as_with_ten(serve, database):
    create_tables(database)
    database.script(NUMBERS)
    server = serve(database.backend(timeout=LONG), series=[INVOICE], witness="off")
    run(server.line(), f"NEXT {YEAR} vars.b=A\nNEXT {YEAR} vars.b=A tenant=model")

    def cost(command):
        before = rows_read(server, database)
        run(server.line(), command)
        return rows_read(server, database) - before

    def costs_with(first, last):
        server.stop()
        copy_model_tenant(database, first, last)
        analyze(database)
        server.start()
        assert server.line().ok(f"PEEK {YEAR} vars.b=A tenant={500000 + last}") == ["A-2026-0002"]
        return {command: cost(command.replace("#", str(last))) for command in SERIES_LOOKUPS}

    few, many = costs_with(1, 10), costs_with(11, TENANTS)
    # SQLite's count is of whole pages, and its trees have grown deeper.
    allowance = 2500 if database.driver == "sqlite" else 100
    assert not {command: (few[command], many[command]) for command in SERIES_LOOKUPS
                if many[command] > few[command] + allowance}
    assert cost("TENANTS name=nowhere") > TENANTS / 5, "a real scan must show in the count"
