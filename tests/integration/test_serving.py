"""A server's life: many clients, restarts, signals and the addresses it listens on."""

import contextlib
import os
import signal
import threading

import pytest

from harness import cli, free_port, in_parallel, wait_until, write_config
from wires import WIRES

pytestmark = pytest.mark.threads


def test_64_clients_share_one_unbroken_run(server, database):
    wires = list(WIRES.values())
    together = threading.Barrier(64)

    def draw(index):
        api = wires[index % 2](server)
        together.wait()
        numbers = []
        for turn in range(12):
            codes = api.ok("generate", prefix="ORD", size=1 + turn % 3)
            run = [int(code[3:]) for code in codes]
            assert run == list(range(run[0], run[0] + 1 + turn % 3))
            numbers += run
            api.refused("duplicate", "create", prefix="ORD")  # must not fail its neighbours
            assert api.ok("next", prefix=f"own{index}-") == f"own{index}-{turn + 1:04}"
        assert numbers == sorted(numbers)
        return numbers

    assert sorted(sum(in_parallel(64, draw), [])) == list(range(1, 64 * 24 + 1))
    assert database.counter("ORD") == 64 * 24


def test_counting_goes_on_after_a_stop_or_a_kill(server):
    assert server.ask("NEXT A length=5") == "OK A00001"
    server.restart()
    assert server.ask("NEXT A") == "OK A00002"
    server.kill()
    server.start()
    assert server.ask("NEXT A") == "OK A00003"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=["TERM", "INT"])
def test_a_stop_under_load_loses_no_number(server, database, number):
    wires = [wire(server) for wire in WIRES.values() for _ in range(8)]
    idle = server.line()
    codes = []

    def work(index):
        if index == len(wires):
            wait_until(lambda: len(codes) > 300, "some draws")
            return server.stop(number)
        with contextlib.suppress(OSError):
            for _ in range(100_000):
                error, code = wires[index].run("next", {"prefix": "A"})
                if error:
                    assert error == "unavailable"
                    break
                codes.append(code)

    in_parallel(len(wires) + 1, work)
    assert sorted(int(code[1:]) for code in codes) == list(range(1, database.counter("A") + 1))
    assert idle.rest() == b""


def test_a_waiting_draw_blocks_neither_the_loop_nor_its_answer_at_a_stop(serve, sqlite):
    server = serve(sqlite.backend(timeout="60s"))
    client = server.line()
    client.ok("NEXT A")
    with contextlib.closing(sqlite.connect()) as holder:
        holder.execute("BEGIN IMMEDIATE")
        client.send("NEXT A\nNEXT A\n")
        assert server.ask("PING") == "OK PONG"
        assert server.call("page").data["total"] == 1
        server.signal(signal.SIGTERM)
    assert client.rest() == b"OK A0002\nOK A0003\n"
    client.close()
    assert server.process.wait(60) == 0


def test_any_number_of_front_ends_share_the_counters(serve, sqlite, tmp_path):
    places = ["127.0.0.1:0", "localhost:0", f"unix:{tmp_path}/PLUGIN", "unix:PLUGIN.sock"]
    server = serve(sqlite, frontends=[
        {"plugin": plugin, "listen": place.replace("PLUGIN", plugin)}
        for plugin in WIRES for place in places])
    for kill in (False, True):  # a killed server leaves its socket files behind
        if kill:
            server.kill()
            server.start()
        for index in range(len(places)):
            prefix = f"{kill}{index}-"
            assert server.http(index).call("next", prefix=prefix).data == f"{prefix}0001"
            assert server.line(index).ask(f"NEXT {prefix}") == f"OK {prefix}0002"
    assert (server.folder / "line.sock").is_socket()
    server.stop()
    assert not os.path.exists(tmp_path / "line")


@pytest.mark.parametrize("kind", ["port", "socket", "file"])
def test_an_address_in_use_stops_the_start(serve, sqlite, tmp_path, kind):
    listen = f"127.0.0.1:{free_port()}" if kind == "port" else f"unix:{tmp_path}/s"
    frontends = [{"plugin": "line", "listen": listen}]
    if kind == "file":
        (tmp_path / "s").write_text("precious")
    else:
        first = serve(sqlite, frontends=frontends)
    done = cli("-c", write_config(tmp_path / "second.yaml",
                                  {"backends": [sqlite.backend()], "frontends": frontends}))
    assert done.returncode == 1 and listen in done.stderr
    if kind == "file":
        assert (tmp_path / "s").read_text() == "precious"
    else:
        assert first.ask("NEXT A") == "OK A0001"
        first.line().ok("PING")
        first.restart()  # the port is reusable although a connection has just closed
        assert first.ask("NEXT A") == "OK A0002"


def test_sighup_applies_a_good_file_and_refuses_a_bad_one(serve, sqlite):
    server = serve(sqlite)
    good = {**server.config, "series": [{"name": "s", "pattern": "S-{n:2}"}]}
    assert "reloaded" in server.reload(good)
    assert server.ask("NEXT series=s") == "OK S-01"
    assert "reload refused" in server.reload("backends: [")
    assert server.ask("NEXT series=s") == "OK S-02"
    server.reload({**good, "series": [], "rules": [{"match": "*", "auto_create": False}]})
    server.wait_log("restart")
    assert server.ask("NEXT series=s") == "OK S-03"
    assert server.ask("NEXT NEW") == "OK NEW0001"
