"""`cmake --install`, and what can be built and run from the installed files alone."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from harness import ROOT, Line, build_dir, cli, write_config

SANITIZE = os.environ.get("SEQ_SANITIZE")
CFLAGS = ["-Wall", "-Wextra", "-Werror", *([f"-fsanitize={SANITIZE}"] if SANITIZE else [])]
UNIT = "lib/systemd/system/micro-seq.service"


def run(*command, cwd=None, **env):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True,
                          env={**os.environ, **{name: str(text) for name, text in env.items()}})
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout + done.stderr


def install(prefix, destdir="", cwd=None):
    run("cmake", "--install", build_dir(), "--prefix", prefix, cwd=cwd, DESTDIR=destdir)


def find(folder, name):
    (path,) = folder.rglob(name)
    return path


def pkg_config(prefix, *arguments):
    return shlex.split(run("pkg-config", *arguments,
                           PKG_CONFIG_PATH=find(prefix, "microseq.pc").parent))


def compile_c(*arguments):
    run(os.environ.get("CC", "cc"), *CFLAGS, *arguments)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that was moved afterwards, so that no recorded path can help it."""
    folder = tmp_path_factory.mktemp("install")
    install(folder / "first")
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture
def config(tmp_path, sqlite):
    return write_config(tmp_path / "library.yaml", {"backends": [sqlite.backend()]})


def test_the_server_loads_only_installed_modules(prefix, serve, sqlite):
    frontends = [{"plugin": name, "listen": "127.0.0.1:0"} for name in ("http", "line", "resp")]
    server = serve(sqlite, program=prefix / "bin/micro-seq", frontends=frontends)
    assert server.ask("NEXT ORD") == "OK ORD0001"
    maps = Path(f"/proc/{server.pid}/maps").read_text()
    ours = {Path(path) for path in re.findall(r"(?m) (/.*/micro-seq/[^/]+\.so)$", maps)}
    assert ours == {find(prefix, f"{name}.so") for name in (
        "plugin-http", "plugin-line", "plugin-resp", "driver-sqlite", "libmicroseq-dbi-2.0")}


@pytest.mark.parametrize("driver", ["mysql", "pgsql"])
def test_a_link_to_the_program_finds_the_drivers(prefix, tmp_path, driver):
    (tmp_path / "link").symlink_to(prefix / "bin/micro-seq")
    assert "CREATE TABLE" in cli("schema", driver, program=tmp_path / "link").stdout


def test_nothing_points_back_to_the_sources_or_the_build(prefix):
    for path in filter(Path.is_file, prefix.rglob("*")):
        content = path.read_bytes()
        if content.startswith(b"\x7fELF"):
            assert set(re.findall(r"R(?:UN)?PATH +(.*)", run("objdump", "-p", path))) <= {"$ORIGIN"}
        elif "share" not in path.relative_to(prefix).parts:
            assert f"{ROOT}/".encode() not in content, path
            assert f"{build_dir()}/".encode() not in content, path


def test_the_example_builds_with_pkg_config(prefix, tmp_path, config):
    compile_c(find(prefix, "draw.c"), "-o", tmp_path / "draw",
              *pkg_config(prefix, "--cflags", "--libs", "microseq"))
    env = {"LD_LIBRARY_PATH": str(find(prefix, "libmicroseq.so.1").parent)}
    assert cli(config, "ORD", program=tmp_path / "draw", env=env).stdout == "ORD0001\n"


def test_the_example_builds_with_the_cmake_package(prefix, tmp_path, config):
    run("cmake", "-S", Path(__file__).with_name("consumer"), "-B", tmp_path,
        f"-DCMAKE_PREFIX_PATH={prefix}", f"-DEXAMPLES={find(prefix, 'examples')}",
        f"-DCMAKE_C_FLAGS={' '.join(CFLAGS)}")
    run("cmake", "--build", tmp_path)
    assert cli(config, "ORD", program=tmp_path / "draw").stdout == "ORD0001\n"


def test_each_header_stands_alone(prefix):
    headers = sorted((prefix / "include/micro-seq").iterdir())
    assert {path.name for path in headers} == set(os.listdir(ROOT / "include/micro-seq"))
    compile_c("-std=c11", "-fsyntax-only", *pkg_config(prefix, "--cflags", "microseq"), *headers)


def test_an_outside_plugin_builds_and_serves(prefix, tmp_path, serve, sqlite):
    compile_c("-shared", "-fPIC", find(prefix, "plugin-peek.c"), "-o", tmp_path / "plugin-peek.so",
              *pkg_config(prefix, "--cflags", "microseq", "libevent"),
              *pkg_config(prefix, "--libs", "libevent"))
    server = serve(sqlite, program=prefix / "bin/micro-seq", module_dirs=[tmp_path], frontends=[
        {"plugin": "line", "listen": "127.0.0.1:0"},
        {"plugin": "peek", "listen": "127.0.0.1:0", "prefix": "ORD"}])
    for code in ("ORD0001", "ORD0002"):
        with Line(server.address("peek")) as visitor:
            assert visitor.rest().decode() == f"{code}\n"
        assert server.ask("NEXT ORD") == f"OK {code}"


def test_pkg_config_names_the_module_folder(prefix):
    (folder,) = pkg_config(prefix, "--variable=moduledir", "microseq")
    assert Path(folder).samefile(find(prefix, "plugin-http.so").parent)


@pytest.mark.parametrize("given, config_dir", [
    ("/usr", "/etc/micro-seq"),
    ("/usr/local", "/usr/local/etc/micro-seq"),
    ("/opt/seq", "/etc/opt/seq/micro-seq"),
])
def test_destdir_holds_every_file_and_appears_in_none(tmp_path, given, config_dir):
    install(given, tmp_path)
    manifest = (build_dir() / "install_manifest.txt").read_text().splitlines()
    assert set(manifest) == {f"/{path.relative_to(tmp_path)}" for path in tmp_path.rglob("*")
                             if path.is_file()}
    assert f"{config_dir}/micro-seq.yaml" in manifest
    unit = Path(f"{tmp_path}{given}/{UNIT}").read_text()
    assert f'ExecStart="{given}/bin/micro-seq" serve -c "{config_dir}/micro-seq.yaml"\n' in unit


def test_the_configuration_is_private_and_valid(prefix, tmp_path):
    path = prefix / "etc/micro-seq/micro-seq.yaml"
    assert path.stat().st_mode & 0o777 == 0o640
    assert "path: /var/lib/micro-seq/micro-seq.db\n" in path.read_text()
    assert "\nwitness: /var/lib/micro-seq/micro-seq.witness\n" in path.read_text()
    # `check` tries the witness's folder, which only a real installation has.
    local = tmp_path / path.name
    local.write_text(path.read_text().replace("/var/lib/micro-seq", str(tmp_path)))
    assert cli("check", "-c", local, program=prefix / "bin/micro-seq").returncode == 0


def test_installing_again_keeps_the_configuration(tmp_path):
    install(tmp_path)
    path = write_config(tmp_path / "etc/micro-seq/micro-seq.yaml", "# edited\n")
    install(tmp_path)
    assert path.read_text() == "# edited\n"


def test_systemd_accepts_the_unit_and_finds_it_confined(tmp_path):
    install("relative prefix", cwd=tmp_path)
    unit = tmp_path / "relative prefix" / UNIT
    assert unit.name not in run("systemd-analyze", "verify", "--man=no", unit)
    run("systemd-analyze", "security", "--offline=yes", "--threshold=15", unit)


@pytest.mark.parametrize("path, pattern", [
    ("packaging/debian/changelog", r"\Amicro-seq \((.*)\)"),
    ("packaging/rpm/micro-seq.spec", r"(?m)^Version: +(.*)"),
])
def test_the_packages_have_the_version_of_the_program(path, pattern):
    version = re.search(pattern, (ROOT / path).read_text())[1]
    assert cli("--version").stdout == f"micro-seq {version}\n"
