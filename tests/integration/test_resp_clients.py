"""Stock Redis clients against the RESP front end."""

import subprocess

import pytest
import redis

from harness import in_parallel
from harness.callers import ALL_FRONTENDS
from harness.process import PATIENCE, find_program

SECRET = "secret-of-the-shop"
TOKENS = [{"name": "shop", "secret": SECRET, "role": "admin"}]


def run(program, server, *args, **options):
    host, port = server.address("resp")
    done = subprocess.run([find_program(program), "-h", host, "-p", str(port), *args],
                          capture_output=True, encoding="utf-8", timeout=PATIENCE, **options)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


def client(server, **options):
    return redis.Redis(*server.address("resp"), decode_responses=True, socket_timeout=PATIENCE,
                       **options)


@pytest.mark.parametrize("protocol", ["-2", "-3"])
def test_redis_cli(serve, sqlite, protocol):
    server = serve(sqlite, frontends=ALL_FRONTENDS, tokens=TOKENS)
    output = run("redis-cli", server, protocol, "--no-raw", "--no-auth-warning", "-a", SECRET,
                 input='GET A\nINCR A\nNEXT A\nNEXT A size=2\nGET A\nNEXT ""\nSHOW A\n')
    assert output.splitlines()[:7] == [
        "(nil)", "(integer) 1", '"A0002"', '1) "A0003"', '2) "A0004"', '"4"',
        "(error) ERR invalid prefix must not be empty"]
    assert ('"prefix" => "A"' in output) == (protocol == "-3")


def test_redis_cli_in_pipe_mode(serve, sqlite):
    server = serve(sqlite, frontends=ALL_FRONTENDS)
    assert "errors: 0, replies: 500" in run("redis-cli", server, "--pipe", input="INCR A\r\n" * 500)
    assert sqlite.counter("A") == 500


@pytest.mark.parametrize("args, prefix", [
    (["-t", "ping,incr"], "counter:__rand_int__"), (["-3", "-P", "16", "NEXT", "A"], "A")])
def test_redis_benchmark(serve, sqlite, args, prefix):
    server = serve(sqlite, frontends=ALL_FRONTENDS)
    assert "requests per second" in run("redis-benchmark", server, "-q", "-c", "8", "-n", "640",
                                        *args)
    # It may send a last request on each connection whose reply it does not wait for.
    assert 640 <= sqlite.counter(prefix) <= 640 + 8 * 16


def test_redis_py(serve, database):
    server = serve(database, frontends=ALL_FRONTENDS, tokens=TOKENS)
    with client(server, password=SECRET, client_name="shop", health_check_interval=1) as shop:
        assert shop.ping() and shop.info()["loading"] == 0
        assert [shop.get("A"), shop.incr("A"), shop.incrby("A", 5), shop.get("A")] \
            == [None, 1, 6, "6"]
        assert shop.execute_command("NEXT", "A", "size=2", "key=k") == ["A0007", "A0008"]
        assert shop.pipeline(transaction=False).incr("A").incr("B").execute() == [9, 1]
        with pytest.raises(redis.ResponseError, match="no transactions"):
            shop.pipeline().incr("A").execute()
        with pytest.raises(redis.ResponseError, match="^no_route "):
            shop.set("A", 0)
        assert [shop.setnx("C", 7), shop.setnx("C", 0), shop.set("C", 0, nx=True),
                shop.set("D", 0, nx=True), shop.incr("C")] == [True, False, None, True, 8]
        assert sorted(in_parallel(20, lambda _: shop.incr("A"))) == list(range(10, 30))


@pytest.mark.parametrize("password", [None, "wrong"])
def test_redis_py_recognises_a_failed_sign_in(serve, sqlite, password):
    server = serve(sqlite, frontends=ALL_FRONTENDS, tokens=TOKENS)
    with client(server, password=password) as stranger, pytest.raises(redis.AuthenticationError):
        stranger.incr("A")
