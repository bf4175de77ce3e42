"""The operations as subcommands, and `micro-seq health`."""

import json
import os
import pty
import re
import subprocess

import pytest

from backups import command, is_wiped
from faults import LONG, SHORT, as_lines, codes, insist, sequence
from harness import Sqlite, binary, cli, free_port, in_parallel, wait_until, write_config
from harness.docs import run_page

CONNECTION_COMMANDS = {"auth", "ping", "ready", "help", "quit"}
INVOICE = {"name": "invoice", "pattern": "INV-{branch}-{yyyy}-{n:3}", "ledger": True,
           "vars": {"branch": "*"}}


@pytest.fixture
def shell(sqlite, tmp_path):
    """shell(word, ..., status=0) runs a subcommand with no server, and returns the process."""
    path = write_config(tmp_path / "c.yaml", {"backends": [sqlite.backend()], "series": [INVOICE]})

    def run(*words, status=0, **options):
        done = cli(*words, env={"MICRO_SEQ_CONFIG": str(path)}, **options)
        assert done.returncode == status, done.stdout + done.stderr
        return done
    return run


@pytest.mark.parametrize("rules", [[], [{"match": "*", "cache": 10}]], ids=["plain", "cache"])
def test_a_hundred_at_once(sqlite, tmp_path, rules):
    path = write_config(tmp_path / "c.yaml",
                        {"backends": [sqlite.backend(timeout=LONG)], "rules": rules})
    runs = in_parallel(100, lambda _: cli("next", "ORD", "-c", path))
    assert [done.stderr for done in runs if done.returncode != 0] == []
    drawn = sorted(done.stdout.strip() for done in runs)
    assert len(set(drawn)) == 100
    assert rules or drawn == codes("ORD", 1, 100)
    notice, = "".join(done.stderr for done in runs).splitlines()
    assert "creat" in notice
    last = cli("next", "ORD", "-c", path)
    assert last.stdout.strip() not in drawn and last.stderr == ""


@pytest.mark.parametrize("database", ["pgsql", "mysql"], indirect=True)
def test_many_at_once_beside_a_server(serve, database):
    server = serve(database.backend(timeout=LONG))
    assert server.ask("NEXT ORD") == "OK ORD0001"
    drawn = in_parallel(24, lambda number: command(server, "next", "ORD").strip() if number % 2
                        else insist(server, "ORD"))
    assert sorted(drawn) == codes("ORD", 2, 25)
    assert "went back" not in server.log


def test_codes_are_printed_one_a_line_and_as_they_are(shell):
    assert shell("next", "ORD", "size=2").stdout == "ORD0001\nORD0002\n"
    done = shell("peek", "ORD")
    assert (done.stdout, done.stderr) == ("ORD0003\n", "")
    assert shell("next", "ORD", "size=0").stdout == ""
    assert shell("next", 'A "B" \\ %s 订').stdout == 'A "B" \\ %s 订0001\n'
    assert shell("next", "prefix=x=y").stdout == "x=y0001\n"
    assert shell("next", "--", "-X").stdout == "-X0001\n"
    assert shell("next", "ORD", "tenant=acme").stdout == "ORD0001\n"
    assert [shell("next", "ORD", "key=a b").stdout for _ in range(2)] == ["ORD0003\n"] * 2


def test_records_and_tables_are_readable(shell):
    shell("create", "ORD", "sequence=41", "remark=web orders")
    shell("create", "PO")
    assert re.search(r"(?m)^sequence\W+41$", shell("show", "ORD").stdout)
    table = shell("list").stdout.splitlines()
    column = table[0].index("prefix")
    assert {"ORD", "PO"} == {line[column:].split()[0] for line in table[1:3]}


def test_json_is_the_data_of_the_http_reply(serve, sqlite):
    server = serve(sqlite, series=[INVOICE], rules=[{"match": "*", "ledger": True}])
    server.call("generate", prefix="ORD", size=2, key="k").data
    server.call("next", prefix="订\"", key="k").data
    for words, route in [
            ("peek ORD", "sequence/preview?prefix=ORD"), ("show ORD", "sequence/info?prefix=ORD"),
            ("list", "sequence/page"), ("ledger ORD", "ledger/page?prefix=ORD"),
            ("audit ORD", "ledger/audit?prefix=ORD"), ("tenants", "tenant/page"),
            ("series", "series/page"), ("describe invoice", "series/info?name=invoice")]:
        assert json.loads(command(server, *words.split(), "--json")) \
            == server.http().get(f"/micro-seq/{route}").data, words
    assert json.loads(command(server, "next", "ORD", "size=2", "key=k", "--json")) == [
        "ORD0001", "ORD0002"]
    assert json.loads(command(server, "--json", "next", "ORD")) == "ORD0003"


def test_every_command_of_the_line_protocol_is_listed_and_has_its_own_help(serve, sqlite, tmp_path):
    client = serve(sqlite).line()
    client.ok("HELP")
    names = {row.split()[1].lower() for row in client.rows} - CONNECTION_COMMANDS
    assert {"next", "audit", "define"} <= names
    listed = set(re.findall(r"\w+", cli("--help").stdout))
    for name in names | {"serve", "check", "schema", "export", "import", "recover", "health",
                         "init", "move"}:
        assert name in listed
        done = cli(name, "--help", cwd=tmp_path)
        assert (done.returncode, done.stderr) == (0, "")
        assert f"micro-seq {name}" in done.stdout.replace("[", "")
    assert all(word in cli("next", "--help").stdout for word in ("size", "key", "series", "tenant"))


@pytest.mark.parametrize("words, status, named", [
    ("show NOTHING", 1, "not_found"), ("create ORD", 1, "duplicate"),
    ("delete id=1", 1, "would_repeat"), ("next series=nothing", 1, "not_found"),
    ("next ORD size=many", 1, "size"), ("next ORD size=many --json", 1, "size"),
    ("next ORD 2", 2, "2"), ("next ORD --size 2", 2, "--size"), ("next ORD sise=2", 2, "sise"),
    ("next ORD --margin 2", 2, "--margin"), ("nxet ORD", 2, "nxet"),
    ("next ORD -c absent.yaml", 2, "absent.yaml")])
def test_an_error_goes_to_standard_error_and_spends_nothing(shell, sqlite, words, status, named):
    shell("next", "ORD")
    done = shell(*words.split(), status=status)
    assert done.stdout == "" and named in done.stderr
    assert sqlite.counter("ORD") == 1


def test_a_code_that_cannot_be_printed_is_a_failure(shell):
    done = shell("-c", '"$0" next ORD >/dev/full', binary(), program="sh", status=1)
    assert "write" in done.stderr


def test_the_option_comes_before_the_variable(shell, tmp_path):
    shell("next", "ORD")
    other = write_config(tmp_path / "other.yaml", {"backends": [Sqlite(tmp_path / "b").backend()]})
    assert shell("next", "ORD", "-c", other).stdout == "ORD0001\n"
    assert shell("check").stdout == f"{tmp_path / 'c.yaml'}: ok\n"
    assert json.loads(shell("export").stdout)["prefix"] == "ORD"


def test_the_wrong_folder_does_not_start_again(tmp_path):
    for words in ("next ORD", "create ORD", "list", "export"):
        done = cli(*words.split(), cwd=tmp_path)
        assert (done.returncode, done.stdout) == (1, "") and "micro-seq.db" in done.stderr
        assert os.listdir(tmp_path) == []
    assert cli("import", input=as_lines([sequence("ORD", 7)]), cwd=tmp_path).returncode == 0
    assert cli("next", "ORD", cwd=tmp_path).stdout == "ORD0008\n"
    assert (tmp_path / "micro-seq.db.witness").exists()


def test_a_command_that_reads_creates_no_database(database, tmp_path):
    path = write_config(tmp_path / "c.yaml", {"backends": [database.backend()]})
    for words in ("export", "list", "show ORD", "peek ORD", "audit ORD", "series"):
        done = cli(*words.split(), "-c", path)
        assert (done.returncode, done.stdout) == (1, ""), words
        assert (str(database.path) if database.driver == "sqlite" else "tables") in done.stderr
        assert is_wiped(database)


def test_the_audit_of_a_series_covers_its_rows_of_that_period(shell, sqlite):
    for branch, year in [("BER", 2026), ("MUC", 2026), ("HAM", 2025)]:
        shell("next", "series=invoice", f"vars.branch={branch}", f"date={year}-06-01")
    report = shell("audit", "series=invoice", "date=2026-01-01").stdout
    assert set(re.findall(r"INV-\w+-\d+-", report)) == {"INV-BER-2026-", "INV-MUC-2026-"}

    sqlite.sql("UPDATE mdm_sequence SET sequence = 9 WHERE prefix = 'INV-MUC-2026-'")
    assert "INV-MUC-2026-" in shell("audit", "series=invoice", "date=2026-01-01", status=1).stdout
    shell("audit", "series=invoice", "date=2026-01-01", "vars.branch=BER")
    shell("audit", "series=invoice", "date=2025-01-01")
    sqlite.sql("UPDATE micro_seq_ledger SET reason = 'changed' WHERE prefix = 'INV-HAM-2025-'")
    shell("audit", "series=invoice", "date=2025-01-01", status=1)


def test_a_long_command_shows_progress_on_a_terminal_only(shell, tmp_path):
    lines = as_lines(sequence(f"P{number}-", 1) for number in range(2000)).encode()
    screen, terminal = pty.openpty()
    os.set_blocking(screen, False)
    with open(screen, "rb", 0) as shown, open(terminal, "wb") as stderr, subprocess.Popen(
            [binary(), "import", "-c", tmp_path / "c.yaml"], stdin=subprocess.PIPE,
            stderr=stderr) as process:
        def feed():
            process.stdin.write(lines)
            return re.search(rb"\r(?!\n)", shown.read() or b"")
        wait_until(feed, "a line of progress")
        process.kill()
    assert "\r" not in shell("import", input=lines.decode()).stderr


@pytest.mark.parametrize("plugin, unix, tls", [
    ("http", False, False), ("line", False, False), ("resp", False, False), ("http", True, False),
    ("http", False, True)])
def test_health_follows_the_server(serve, tmp_path, authority, plugin, unix, tls):
    frontend = {"plugin": plugin, "listen": "unix:socket" if unix else f"127.0.0.1:{free_port()}"}
    if tls:
        frontend["tls"] = authority.issue()
    server = serve(Sqlite(tmp_path / "late" / "seq.db").backend(timeout=SHORT),
                   frontends=[frontend],
                   tokens=[{"name": "ops", "secret": "secret", "role": "admin"}])
    assert "not ready" in command(server, "health", status=1)
    (tmp_path / "late").mkdir()
    wait_until(lambda: cli("health", "-c", server.config_path).returncode == 0, "health")
    server.stop()
    assert frontend["listen"].removeprefix("unix:") in command(server, "health", status=1)


def test_health_says_held_while_a_witness_is_awaited(serve, sqlite, tmp_path):
    with serve(sqlite) as other:
        other.line().ok("NEXT A")
    frontends = [{"plugin": plugin, "listen": f"127.0.0.1:{free_port()}"}
                 for plugin in ("http", "line", "resp")]
    server = serve(sqlite, frontends=frontends)
    configs = [write_config(tmp_path / f"{each['plugin']}.yaml",
                            {**server.config, "frontends": [each]}) for each in frontends]

    def health():
        """What the command says through each front end."""
        return [done.stdout + done.stderr
                for done in (cli("health", "-c", config) for config in configs)]

    wait_until(lambda: health() == ["ready\n"] * 3, "health")
    command(server, "recover", status=1)
    wait_until(lambda: all("held" in said for said in health()), "health to show the hold")
    assert server.http().get("/readyz").data == "held"
    command(server, "recover", "--margin", 0)
    wait_until(lambda: health() == ["ready\n"] * 3, "the hold to end")


def test_health_gives_up_on_a_frozen_server(serve, sqlite):
    server = serve(sqlite, frontends=[{"plugin": "http", "listen": f"127.0.0.1:{free_port()}"}])
    server.freeze()
    command(server, "health", status=1)


def test_the_examples_of_the_manual(serve, sqlite):
    server = serve(sqlite)
    server.call("page").data
    run_page("docs/shell.md", server, {"MICRO_SEQ_CONFIG": str(server.config_path)})
