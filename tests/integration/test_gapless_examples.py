"""examples/SeqApi.java, and the programs of the page on gapless numbering."""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from faults import LONG, networked
from harness import ROOT, Proxy, Server, binary, free_port
from harness.database import PASSWORD, USER
from harness.docs import blocks, run_console
from harness.process import find_program
from harness.server import FRONTENDS
from tickets import RULES, SERIES, ready, wait_states

PAGE = "docs/gapless.md"
PROGRAM = re.compile(r"(?ms)Save this as `([\w.]+)`.*?^```\w+\n(.*?)^```$")
JDBC = {"pgsql": ("postgresql", "/usr/share/java/postgresql.jar"),
        "mysql": ("mariadb", "/usr/share/java/mariadb-java-client.jar")}
TOKEN = "token-of-the-java-tests"
BRIEF_RUN = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]  # a JVM that is quick to start


def jdbc(database):
    """The URL and the driver's jar."""
    scheme, jar = JDBC[database.driver]
    return (f"jdbc:{scheme}://127.0.0.1:{database.server.port}/{database.name}"
            f"?user={USER}&password={PASSWORD}"), jar


@networked
def test_the_page(database, tmp_path):
    (_, settings), = blocks(PAGE, "yaml")
    url, jar = jdbc(database)
    env = {"JDBC_URL": url, "JDBC_JAR": jar, "PGHOST": "127.0.0.1", "PGDATABASE": database.name,
           "PGPORT": str(database.server.port), "PGUSER": USER, "PGPASSWORD": PASSWORD,
           "PATH": os.pathsep.join(map(str, [binary().parent, Path(sys.executable).parent,
                                             os.environ["PATH"]]))}
    with Server(f"backends: {json.dumps([database.backend(timeout=LONG)])}\n"
                f"frontends: {json.dumps(FRONTENDS)}\n{settings}", tmp_path) as server:
        shutil.copy(ROOT / "examples/SeqApi.java", server.folder)
        for name, program in PROGRAM.findall((ROOT / PAGE).read_text(encoding="utf-8")):
            (ready(server).folder / name).write_text(program, encoding="utf-8")
        for _, text in blocks(PAGE, "console"):
            if database.driver == "pgsql" or "invoices.py" not in text:
                run_console(text, server, env)
        wait_states(server, "ORD", confirmed=1, released=1)


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    subprocess.run([find_program("javac"), *(f"-J{flag}" for flag in BRIEF_RUN),
                    "--release", "11", "-Xlint:all,-options", "-Werror",
                    "-encoding", "UTF-8", "-d", folder, ROOT / "examples/SeqApi.java",
                    Path(__file__).with_name("SeqApiUser.java")], check=True)
    return folder


@pytest.fixture
def server(serve, database):
    server = serve(database.backend(timeout=LONG), rules=RULES, series=SERIES,
                   tokens=[{"name": "shop", "secret": TOKEN, "role": "admin"}])
    server.call = functools.partial(server.call, token=TOKEN)
    return ready(server)


@pytest.fixture
def network(server):
    """Between the Java program and the server."""
    with Proxy(server.address("http")[1]) as proxy:
        yield proxy


@pytest.fixture
def java(classes, database, network):
    """java(step) runs one step of SeqApiUser.java, and returns what it printed."""
    url, jar = jdbc(database)
    with subprocess.Popen([find_program("java"), *BRIEF_RUN, "-cp", f"{classes}:{jar}",
                           "SeqApiUser", f"http://127.0.0.1:{network.port}/", TOKEN, url],
                          encoding="utf-8", stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as process:
        def step(text):
            print(text, file=process.stdin, flush=True)
            return process.stdout.readline().strip()
        yield step
    assert process.returncode == 0


@pytest.mark.parametrize("database", ["mysql"], indirect=True)
def test_java_has_the_five_calls_and_repeats_a_draw_with_its_key(java, database, network):
    assert java("five") == "A0001 B&=0001 C000001 [D0001, D0002] [E00001, E00002] [] [订0001]"
    assert {("B&=", "订单 +"), ("C", "Six"), ("D", "Two"), ("E", "E"), ("F", "F")} \
        < set(database.sql("SELECT prefix, seq_name FROM mdm_sequence"))
    cut = network.cut("after", b"prefix=A")
    assert java("draw prefix A") == "[A0002]"
    assert cut.is_set() and database.counter("A") == 2
    assert java("draw series credit").startswith("invalid: CN- is gapless")


@networked
def test_java_joins_a_transaction(java, server, network):
    assert java("join S").startswith("invalid: a gapless draw needs autocommit")
    assert [java(step) for step in ("begin", "join S", "join S", "rollback")] \
        == ["ok", "S0001", "S0002", "ok"]
    cut = network.cut("after", b"ticket=")
    assert java("join S") == "S0001"
    assert cut.is_set()
    assert java("join A").startswith("invalid: ticket is for a gapless sequence")
    assert java("commit") == "ok"
    wait_states(server, "S", confirmed=1, released=1)


@networked
def test_java_never_commits_a_number_that_it_did_not_get(java, server, network):
    assert [java(step) for step in ("begin", "join S")] == ["ok", "S0001"]
    cut = network.cut("after", b"ticket=")
    network.target = free_port()  # so the retries find no server
    assert java("join S").startswith("uncertain: no answer")
    assert cut.is_set() and java("commit") == "ok"
    wait_states(server, "S", confirmed=1, released=1)
