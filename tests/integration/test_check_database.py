"""`micro-seq check --database` changes nothing, finds what would fail, and its advice works."""

import contextlib
import re
import shlex

import pytest
from harness import Mysql, Postgres, cli, write_config
from harness.templates import from_template
from slots import account, load_release, script
from test_original_table import INT_MAX, TABLE, insert
from unwritable import read_only

networked = pytest.mark.parametrize("database", ["pgsql", "mysql"], indirect=True)


class Site:
    def __init__(self, folder, database, backend=None, **config):
        self.database = database
        self.config = write_config(folder / "seq.yaml", {
            "backends": [database.backend(**backend or {})], **config})

    def run(self, *words):
        return cli(*words, "-c", self.config)

    def do(self, *words):
        done = self.run(*words)
        assert done.returncode == 0, done
        return done.stdout.strip()

    def check(self):
        """The problems, one to a line."""
        before = everything(self.database)
        done = self.run("check", "--database")
        assert everything(self.database) == before
        first, *lines = done.stdout.splitlines()
        assert first.endswith("seq.yaml: ok") and lines, done
        problems = [line for line in lines if not line.endswith(": ok")]
        assert done.returncode == (1 if problems else 0), done
        return problems

    def follow(self, problems):
        for problem in problems:
            if sql := re.search(r"administrator run: (.*)", problem):
                self.database.sql(sql[1])
            elif "administrator apply" in problem:
                self.database.script(script(self.database))
            else:
                self.do(*shlex.split(re.search(r": micro-seq (.*)", problem)[1]))


def everything(database):
    if database.driver == "sqlite" and not database.path.exists():
        return None
    names = database.sql({
        "sqlite": "SELECT name FROM sqlite_master WHERE type = 'table'", "mysql": "SHOW TABLES",
        "pgsql": "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"}[database.driver])
    return {name: database.sql(f"SELECT * FROM {name}") for name, in names}


@pytest.fixture
def original(new_database):
    database = new_database("mysql")
    database.sql(TABLE.format(deleted="varchar(24)"))
    return database


@pytest.mark.parametrize("release", [None, "1.0.0", "1.1.0"])
def test_a_sound_database_is_ok_before_and_after_the_first_draw(tmp_path, database, release):
    if release:
        load_release(database, release)
    site = Site(tmp_path, database)
    assert site.check() == []
    assert not list(tmp_path.glob("*witness*"))
    assert site.do("next", "NEW") == "NEW0001"
    assert site.check() == []


def test_two_live_rows_are_found_as_the_collation_has_it(tmp_path, original):
    ids = [insert(original, prefix=prefix, sequence=counter)
           for prefix, counter in (("ORD", 5), ("ord", 70), ("INV", 3), ("INV", 3), ("PO", 1))]
    insert(original, prefix="PO", deleted="1")
    insert(original, seq_name="without a prefix")
    site = Site(tmp_path, original)
    problems = site.check()
    assert [re.findall(r"id[ =](\d+)", problem) for problem in problems] == [
        [str(ids[keep]), str(ids[drop]), str(ids[drop])] for keep, drop in ((1, 0), (2, 3))]
    assert "internal" in site.run("next", "INV").stderr
    site.follow(problems)
    assert site.check() == []
    assert [site.do("next", prefix) for prefix in ("ORD", "INV")] == ["ORD0071", "INV0004"]


@pytest.mark.parametrize("counter, refused, code", [(9999, "WH1", "WH110001"),
                                                    (15000, "wh11", "wh110013")])
def test_prefixes_that_will_meet(tmp_path, original, counter, refused, code):
    for prefix, last in (("WH1", counter), ("wh11", 12), ("WH2", 5), ("WH1-1", 5), ("SO", 9),
                         ("SO20260101", 9)):
        insert(original, prefix=prefix, sequence=last)
    site = Site(tmp_path, original)
    (problem,) = site.check()
    assert problem.startswith(f"backend main: {refused} is at") and code in problem
    assert "overlap" in site.run("next", refused, "size=5").stderr
    site.follow([problem])
    assert site.check() == []
    for prefix in ("WH1", "wh11"):
        site.do("next", prefix, "size=5000")


def test_prefixes_meet_only_within_a_tenant_and_where_the_rules_let_them(tmp_path, sqlite):
    site = Site(tmp_path, sqlite, rules=[{"match": "A*", "overflow": "refuse"}])
    for prefix, tenant in (("A", "x"), ("A1", "x"), ("B", "x"), ("B1", "y"), ("C", "y"),
                           ("C1", "y")):
        site.do("next", prefix, f"tenant={tenant}")
    (problem,) = site.check()
    assert "[y]" in problem and "C10001" in problem
    site.follow([problem])
    assert site.check() == []


def test_a_counter_near_its_columns_ceiling(tmp_path, original):
    insert(original, prefix="FULL", sequence=INT_MAX - 1)
    insert(original, prefix="HALF", sequence=INT_MAX // 2)
    site = Site(tmp_path, original)
    (problem,) = site.check()
    assert f"FULL is at {INT_MAX - 1}, and its column ends at {INT_MAX}" in problem
    assert "sequence a BIGINT" in problem
    original.sql("ALTER TABLE mdm_sequence MODIFY sequence BIGINT")
    assert site.check() == []
    assert site.do("next", "FULL", "size=2").endswith(f"FULL{INT_MAX + 1}")


def test_impossible_rows_and_a_table_without_transactions(tmp_path, original):
    insert(original, prefix="LOW", sequence=-5)
    insert(original, prefix="WIDE", code_length=999)
    original.sql("ALTER TABLE mdm_sequence ENGINE = MyISAM")
    site = Site(tmp_path, original)
    problems = site.check()
    assert len(problems) == 3
    site.follow(problems)
    assert site.check() == []
    assert [site.do("next", prefix) for prefix in ("LOW", "WIDE")] == ["LOW0001", f"WIDE{1:032}"]


@networked
@pytest.mark.parametrize("tables", ["none", "1.0.0", "1.1.0", "current"])
def test_missing_rights(tmp_path, database, tables):
    if tables == "current":
        database.script(script(database))
    elif tables != "none":
        load_release(database, tables)
    limited = account(database)
    where = "ALL TABLES IN SCHEMA public" if database.driver == "pgsql" else f"{database.name}.*"
    database.sql(f"REVOKE INSERT, UPDATE, DELETE ON {where} FROM {limited['user']}")
    site = Site(tmp_path, database, limited, rules=[{"match": "*", "ledger": True}])
    problems = site.check()
    assert problems and not any("GRANT SELECT" in problem for problem in problems
                                if database.driver == "mysql")
    site.follow(problems)
    if any("check again" in problem for problem in problems):
        site.follow(site.check())
    assert site.check() == []
    assert site.do("next", "NEW", "key=k") == "NEW0001"


def test_the_java_modules_own_account_is_told_what_it_needs(tmp_path, original):
    limited = account(original)
    original.sql(f"REVOKE ALL ON {original.name}.* FROM {limited['user']}")
    original.sql(f"GRANT SELECT, INSERT, UPDATE ON mdm_sequence TO {limited['user']}")
    insert(original, prefix="ORD", sequence=7)
    site = Site(tmp_path, original, limited)
    site.follow(site.check())
    assert site.check() == []
    assert site.do("next", "ORD") == "ORD0008"


@pytest.mark.parametrize("kind, options, setting", [
    (Postgres, {"fsync": "off"}, "fsync"),
    (Mysql, {"innodb-flush-log-at-trx-commit": 2}, "innodb_flush_log_at_trx_commit")])
def test_weak_durability_of_a_backend_and_of_a_shared_witness(tmp_path, sqlite, kind, options,
                                                              setting):
    with from_template(kind, options) as server:
        weak = server.database()
        (problem,) = Site(tmp_path, weak).check()
        assert setting in problem and "weak_durability: allow" in problem
        witness = {name: value for name, value in weak.backend().items() if name != "name"}
        (problem,) = Site(tmp_path, sqlite, witness=witness).check()
        assert problem.startswith("the witness: ") and setting in problem
        site = Site(tmp_path, weak, {"weak_durability": "allow"})
        assert site.check() == []
        assert site.do("next", "A") == "A0001"


@networked
def test_a_database_that_cannot_be_used_at_all(tmp_path, database):
    for backend, words in (({"password": "wrong"}, "password"),
                           ({"database": "x"}, "create it|Access denied")):
        (problem,) = Site(tmp_path, database, backend).check()
        assert re.search(words, problem)
    with read_only(database):
        (problem,) = Site(tmp_path, database).check()
    assert "read-only" in problem


def test_a_database_that_is_missing_or_has_gone_back(tmp_path, sqlite):
    site = Site(tmp_path, sqlite, {"create": False})
    (problem,) = site.check()
    assert "micro-seq init" in problem
    site.do("init")
    site.do("next", "A")
    backup = tmp_path / "backup.db"
    with contextlib.closing(sqlite.connect()) as connection:
        connection.execute("VACUUM INTO ?", [str(backup)])
    site.do("next", "A")
    sqlite.drop()
    (problem,) = site.check()
    assert "micro-seq recover" in problem
    backup.rename(sqlite.path)
    (problem,) = site.check()
    assert "micro-seq recover" in problem
    site.do("recover")
    assert site.check() == []
