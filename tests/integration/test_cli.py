"""The command line: usage, exit statuses, and serving without a file."""

import re
import subprocess

import pytest

from harness import Http, Line, binary, cli, write_config


def test_help_and_version():
    for flag in ("--help", "-h"):
        done = cli(flag)
        assert (done.returncode, done.stderr) == (0, "")
        assert all(word in done.stdout for word in
                   ("serve", "check", "schema", "export", "import", "--config"))
    assert "--backend" in cli("export", "--help").stdout
    done = cli("--version")
    assert done.returncode == 0 and re.fullmatch(r"micro-seq \d+\.\d+\.\d+\n", done.stdout)


@pytest.mark.parametrize("arguments, word", [
    ("frobnicate", "frobnicate"), ("--frobnicate", "frobnicate"), ("-c", "argument"),
    ("c.yaml", "c.yaml"), ("serve c.yaml", "c.yaml"), ("serve --backend main", "--backend"),
    ("schema", "DRIVER"), ("schema sqlite mysql", "mysql"), ("schema sqlite -c c.yaml", "-c"),
    ("import -c c.yaml one two", "two"), ("export -c c.yaml --backend other", "other"),
    ("-c absent.yaml", "absent.yaml"), ("check -c .", "."),
])
def test_wrong_usage_is_status_2_and_touches_nothing(tmp_path, sqlite, arguments, word):
    path = write_config(tmp_path / "c.yaml", {"backends": [sqlite.backend()]})
    done = cli(*arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert word in done.stderr
    assert list(tmp_path.iterdir()) == [path]


def test_a_failure_is_status_1(tmp_path, sqlite):
    path = write_config(tmp_path / "c.yaml", {"backends": [sqlite.backend()]})
    done = cli("import", "-c", path, tmp_path / "absent.jsonl")
    assert done.returncode == 1 and "absent.jsonl" in done.stderr
    for command in ("schema sqlite", "schema mysql", "schema pgsql"):
        assert cli("-c", f'"$0" {command} >/dev/full', binary(), program="sh").returncode == 1


def test_a_merge_key_is_named_as_the_cause(tmp_path):
    path = write_config(tmp_path / "c.yaml", """backends:
      - &common {name: a, driver: sqlite, path: a.db}
      - <<: *common
        name: b
    """)
    done = cli("check", "-c", path)
    assert done.returncode == 2
    assert re.search(r"c\.yaml:3: .*<<.*merge", done.stderr), done.stderr


@pytest.mark.parametrize("env, expected", [
    ({}, "default.db"), ({"FILE": ""}, "default.db"), ({"FILE": "given.db"}, "given.db")])
def test_a_variable_may_have_a_default(tmp_path, env, expected):
    path = write_config(tmp_path / "c.yaml", {"backends": [{
        "name": "main", "driver": "sqlite", "path": "${FILE:-default.db}", "host": "${ABSENT:-}"}]})
    assert cli("next", "A", "-c", path, env=env).stdout == "A0001\n"
    assert [file.name for file in tmp_path.glob("*.db")] == [expected]


def test_check_opens_no_port_and_no_database(serve, sqlite, tmp_path):
    host, port = serve(sqlite).address("line")
    path = write_config(tmp_path / "c.yaml", {
        "backends": [{"name": "main", "driver": "sqlite", "path": "new.db"}],
        "frontends": [{"plugin": "line", "listen": f"{host}:{port}"}]})
    done = cli("--config", path, "check")
    assert (done.returncode, done.stdout, done.stderr) == (0, f"{path}: ok\n", "")
    assert not (tmp_path / "new.db").exists()


def test_modules_are_found_through_a_link_with_no_environment(tmp_path):
    (tmp_path / "link").symlink_to(binary())
    done = cli("-i", "./link", "schema", "pgsql", program="env", cwd=tmp_path)
    assert done.returncode == 0 and "mdm_sequence" in done.stdout


def test_serving_without_a_file(tmp_path):
    with subprocess.Popen([binary()], cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            log = ""
            while not log.endswith(" ready\n") and (line := process.stderr.readline()):
                log += line
            if not log.endswith(" ready\n"):  # something else on this machine has a default port
                assert process.wait() == 1
                assert re.search(r"127\.0\.0\.1:(8080|7070).*in use", log), log
                return
            with Http(("127.0.0.1", 8080)) as http, Line(("127.0.0.1", 7070)) as line:
                assert http.call("next", prefix="ORD").data == "ORD0001"
                assert line.ask("NEXT ORD size=2") == "OK ORD0002 ORD0003"
        finally:
            process.terminate()
        assert process.wait() == 0
    assert (tmp_path / "micro-seq.db").exists()
