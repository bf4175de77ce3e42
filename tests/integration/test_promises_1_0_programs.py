"""Modules and programs that were compiled for release 1.0 work with this core and library."""

import re
from pathlib import Path

import pytest

from harness import Line, build_dir, cli, write_config
from harness.compiler import compile_c
from harness.release_1_0 import release_1_0
from harness.resp import Resp

LEDGER = [{"match": "L", "ledger": True}]


def old_modules(folder, *names):
    """A folder with just these modules of release 1.0, and the private library of its drivers."""
    folder.mkdir()
    for name in (*names, "libmicroseq-dbi"):
        (folder / f"{name}.so").symlink_to(release_1_0().modules / f"{name}.so")
    return folder


def loaded_from_1_0(server):
    maps = Path(f"/proc/{server.pid}/maps").read_text()
    return set(re.findall(re.escape(f"{release_1_0().modules}/") + r"(\S+)\.so", maps))


def test_its_driver(serve, database, tmp_path):
    name = f"driver-{database.driver}"
    server = serve(database, rules=LEDGER, module_dirs=[old_modules(tmp_path / "old", name)])
    assert server.ask("NEXT L key=k") == server.ask("NEXT L key=k") == "OK L0001"
    assert loaded_from_1_0(server) == {name, "libmicroseq-dbi"}
    server.restart()
    assert server.ask("NEXT L") == "OK L0002"
    assert server.call("ledger/page", prefix="L").data["total"] == 2


@pytest.mark.parametrize("order", [1, -1], ids=["old first", "new first"])
def test_its_driver_beside_one_of_this_release(serve, new_database, tmp_path, order):
    backends = [new_database("sqlite").backend("old"), new_database("pgsql").backend("new")]
    server = serve(*backends[::order], module_dirs=[old_modules(tmp_path / "old", "driver-sqlite")],
                   rules=[{"match": "O", "backend": "old"}, {"match": "N", "backend": "new"}])
    assert [server.ask(f"NEXT {prefix} key=k") for prefix in "ON"] == ["OK O0001", "OK N0001"]
    assert {backend["name"]: backend["schemaVersion"]
            for backend in server.call("backend/list").data} == {"old": 1, "new": 2}


def test_its_plugins_serve_old_and_new_operations(serve, sqlite, tmp_path):
    kinds = ("http", "line", "resp")
    plugins = [f"plugin-{kind}" for kind in kinds]
    server = serve(sqlite, rules=LEDGER, module_dirs=[old_modules(tmp_path / "old", *plugins)],
                   frontends=[{"plugin": kind, "listen": "127.0.0.1:0"} for kind in kinds])
    assert loaded_from_1_0(server) == set(plugins)
    assert server.call("next", prefix="L", key="k").data == "L0001"
    assert server.ask("NEXT L size=2") == "OK L0002 L0003"
    with Resp(server.address("resp")) as client:
        assert client.ask("INCRBY", "counter", 5) == 5
    assert server.call("page").data["total"] == 2
    assert "L0003" in server.call("ledger/export", prefix="L").text
    with server.http() as client:
        for path in ("/", "/readyz", "/metrics", "/openapi.json"):
            assert client.get(path).status == 200, path

    assert server.ask("NEXT L tenant=t") == "OK L0001"
    assert server.ask("VOID L L0001").startswith("OK ")
    assert server.ask("CONFIRM L L0001").startswith("ERR withdrawn ")
    reply = server.call("next", prefix="L", key="k")
    assert (reply.status, reply.error) == (409, "withdrawn")
    assert server.call("ledger/audit", prefix="L").data["voided"] == 1


def test_its_example_plugin(serve, sqlite, tmp_path):
    source = release_1_0().source
    compile_c(source / "examples/plugin-peek.c", tmp_path / "plugin-peek.so", "-shared", "-fPIC",
              "-levent", headers=source / "include")
    server = serve(sqlite, module_dirs=[tmp_path], frontends=[
        {"plugin": "line", "listen": "127.0.0.1:0"},
        {"plugin": "peek", "listen": "127.0.0.1:0", "prefix": "ORD"}])
    assert server.ask("NEXT ORD") == "OK ORD0001"
    with Line(server.address("peek")) as visitor:
        assert visitor.rest() == b"ORD0002\n"


def test_its_example_program_runs_on_either_library(database, tmp_path):
    old = release_1_0()
    program = compile_c(old.source / "examples/draw.c", tmp_path / "draw", old.library,
                        headers=old.source / "include")
    config = write_config(tmp_path / "c.yaml", {"backends": [database.backend()]})
    (new_library,) = build_dir().glob("lib*/**/libmicroseq.so")

    for folder, code, schema in ((old.libraries, "A0001", 1), (new_library.parent, "A0002", 2)):
        done = cli(config, "A", program=program, env={"LD_LIBRARY_PATH": str(folder)})
        assert (done.returncode, done.stdout) == (0, f"{code}\n"), done.stderr
        assert database.sql("SELECT version FROM micro_seq_schema") == [(schema,)]
