"""libmicroseq, through the example program and the cases of seqapi_user.c."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import ROOT, cli, free_port, write_config
from harness.compiler import link_seqapi


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    return link_seqapi(ROOT / "examples/draw.c", tmp_path_factory.mktemp("example") / "draw")


@pytest.fixture(scope="module")
def run_case(tmp_path_factory):
    """run_case(name, database) runs one case of the C program, and returns its output."""
    folder = tmp_path_factory.mktemp("user")
    program = link_seqapi(Path(__file__).with_name("seqapi_user.c"), folder / "user",
                          "-lcmocka", "-pthread")

    def run(name, database):
        config = write_config(tmp_path_factory.mktemp("case") / "c.yaml",
                              {"backends": [database.backend(timeout="60s")]})
        done = cli(config, name, program=program)
        assert done.returncode == 0 and f"OK ] {name}" in done.stdout, done.stdout + done.stderr
        return done.stdout
    return run


def test_the_five_calls(run_case, database):
    run_case("five_calls", database)
    rows = database.sql("SELECT prefix, seq_name, sequence, code_length FROM mdm_sequence")
    assert sorted(rows) == [("A", "A", 1, 4), ("B", "订单", 1, 4), ("C", "Six", 2, 6),
                            ("D", "Two", 3, 4), ("E", "Five", 0, 5), ("F", "F", 1, 4)]


@pytest.mark.parametrize("case, counter", [("any_operation", 42), ("bad_input", 1)])
def test_other_calls(run_case, sqlite, case, counter):
    run_case(case, sqlite)
    assert sqlite.counter("A") == counter


def test_a_forked_child_draws_only_if_no_handle_was_open(run_case, database):
    run_case("forked_child", database)
    assert database.counter("A") == 3


@pytest.mark.threads
def test_many_threads_and_a_server_share_one_unbroken_run(run_case, serve, database):
    client = serve(database.backend(timeout="60s")).line()
    codes = []
    with ThreadPoolExecutor() as pool:
        program = pool.submit(run_case, "many_threads", database)
        while not program.done():
            codes += client.ok("NEXT A")
    drawn = re.findall(r"drew (.*)", program.result())
    assert len(drawn) == 16 * 40
    assert sorted(int(code[1:]) for code in codes + drawn) \
        == list(range(1, database.counter("A") + 1))


def test_the_example_on_a_servers_file_is_named_in_the_ledger(example, serve, sqlite):
    server = serve(sqlite, rules=[{"match": "INV", "ledger": True}], env={"ONLY_HERE": "secret"},
                   tokens=[{"name": "shop", "secret": "${ONLY_HERE}", "role": "admin"}])
    assert server.ask("NEXT INV", token="secret") == "OK INV0001"
    done = cli(server.config_path, "INV", program=example, cwd="/")
    assert (done.returncode, done.stdout, done.stderr) == (0, "INV0002\n", "")
    entries = server.call("ledger/page", token="secret", prefix="INV").data["records"]
    assert [(entry["firstCode"], entry["by"]) for entry in entries] \
        == [("INV0002", "draw"), ("INV0001", "shop")]


def test_the_example_reports_a_database_that_is_down(example, tmp_path):
    backend = {"name": "far", "driver": "pgsql", "host": "127.0.0.1", "port": free_port(),
               "database": "none"}
    done = cli(write_config(tmp_path / "c.yaml", {"backends": [backend]}), "A", program=example)
    assert (done.returncode, done.stdout) == (1, "")
    assert re.search(r"(?m)^unavailable: .*far", done.stderr)
