"""Large tables, and how many of their rows a database has read."""

import re
from pathlib import Path

from harness import cli, wait_until

TABLES = ("mdm_sequence", "micro_seq_key", "micro_seq_ledger", "micro_seq_meta")
ROWS = 20000
NUMBERS = f"""
CREATE TABLE digit (d INTEGER);
INSERT INTO digit VALUES {", ".join(f"({digit})" for digit in range(10))};
CREATE TABLE numbers AS SELECT 1 + a.d + 10 * b.d + 100 * c.d + 1000 * e.d + 10000 * f.d AS n
    FROM digit a, digit b, digit c, digit e, digit f WHERE f.d < {ROWS // 10000};
"""


def rows_read(process, database, ending=True):
    """By the database's own count, so far. `ending` cuts PostgreSQL's sessions to get theirs."""
    if database.driver == "sqlite":  # it has none, but a page of the file holds some 50 rows
        io = Path(f"/proc/{process.pid}/io").read_text()
        return int(re.search(r"rchar: (\d+)", io)[1]) * 50 // 4096
    if database.driver == "mysql":
        return sum(int(count) for _, count in database.sql(
            "SHOW GLOBAL STATUS WHERE variable_name RLIKE '^Handler_(read|icp_attempts)'"))
    # A session reports its counts as it ends.
    ours = "FROM pg_stat_activity WHERE usename = 'seq'"
    if ending:
        ended = [pid for pid, _ in database.sql(f"SELECT pid, pg_terminate_backend(pid) {ours}")]
        wait_until(lambda: not database.sql(f"SELECT 1 {ours} AND pid = ANY(%s)", [ended]),
                   "the sessions to end")
    return database.sql("SELECT (SELECT SUM(seq_tup_read) FROM pg_stat_user_tables"
                        " WHERE relname NOT IN ('digit', 'numbers'))"
                        " + (SELECT SUM(idx_tup_read) FROM pg_stat_user_indexes)")[0][0]


def analyze(database):
    database.sql(f"ANALYZE TABLE {', '.join(TABLES)}" if database.driver == "mysql" else "ANALYZE")


def create_tables(database):
    database.script(cli("schema", database.driver).stdout)
    if database.driver == "pgsql":  # so that the statistics stay as the test leaves them
        for table in TABLES:
            database.sql(f"ALTER TABLE {table} SET (autovacuum_enabled = off)")
