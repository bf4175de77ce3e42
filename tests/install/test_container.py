"""The image's configuration under the variables of the manual and the examples. Builds no image."""

import re
from pathlib import PurePath

import pytest
import yaml

from harness import ROOT, Server, Sqlite, cli, wait_until, write_config
from harness.database import PASSWORD, USER

FOLDER = ROOT / "packaging/container"
CONFIG = (FOLDER / "micro-seq.yaml").read_text()
IMAGE_ENV = dict(re.findall(r"(?m)^ENV (SEQ_\w+)=(.*)", (FOLDER / "Containerfile").read_text()))
VOLUME = "/var/lib/micro-seq"
VARIABLES = set(re.findall(r"\$\{(\w+)", CONFIG))


def start(tmp_path, **env):
    """Serves with tmp_path as the volume, on loopback."""
    def local(text):
        text = text.replace(VOLUME, str(tmp_path))
        return re.sub(r"0\.0\.0\.0:\d+", "127.0.0.1:0", text)
    return Server(local(CONFIG), tmp_path,
                  {name: local(str(value)) for name, value in {**IMAGE_ENV, **env}.items()})


def initialise(server):
    done = cli("init", "-c", server.config_path, env=server.env)
    assert done.returncode == 0, done.stderr
    wait_until(lambda: server.http().get("/readyz").status == 200, "the server to find its tables")


@pytest.fixture
def check(tmp_path):
    """Runs `check` with tmp_path as the volume, since it tries the witness's folder."""
    def run(**env):
        path = write_config(tmp_path / "micro-seq.yaml", CONFIG.replace(VOLUME, str(tmp_path)))
        return cli("check", "-c", path, env={name: value.replace(VOLUME, str(tmp_path))
                                             for name, value in {**IMAGE_ENV, **env}.items()})
    return run


def test_the_manual_lists_the_variables():
    assert set(re.findall(r"`(SEQ_\w+)`", (ROOT / "docs/install.md").read_text())) == VARIABLES


def test_it_is_open_to_everyone_only_on_request(check):
    for env in ({}, {"SEQ_ADMIN_TOKEN": ""}):
        done = check(**env)
        assert done.returncode == 2 and "no tokens" in done.stderr
    assert check(SEQ_ALLOW_ANONYMOUS="true").returncode == 0


def test_a_host_without_its_driver_does_not_fall_back_to_sqlite(check):
    done = check(SEQ_ADMIN_TOKEN="secret", SEQ_DB_HOST="postgres")
    assert done.returncode == 2 and "host" in done.stderr


def test_each_token_has_its_role(tmp_path):
    secrets = {role: f"#{role}: x" for role in ("admin", "generate", "read")}
    env = {f"SEQ_{role.upper()}_TOKEN": secret for role, secret in secrets.items()}
    with start(tmp_path, **env) as server:
        for role, secret in secrets.items():
            assert server.call("token/info", secret).data["role"] == role
        assert server.call("next", prefix="ORD").error == "unauthorized"


def test_variables_choose_the_database(database, tmp_path):
    env = {} if database.driver == "sqlite" else {
        "SEQ_DB_DRIVER": database.driver, "SEQ_DB_PATH": "", "SEQ_DB_HOST": "127.0.0.1",
        "SEQ_DB_PORT": database.server.port, "SEQ_DB_NAME": database.name, "SEQ_DB_USER": USER,
        "SEQ_DB_PASSWORD": PASSWORD}
    with start(tmp_path, SEQ_GENERATE_TOKEN="secret", **env) as server:
        reply = server.call("next", "secret", prefix="ORD")
        assert reply.error == "unavailable" and re.search("volume.*init", reply.msg)
        assert not (tmp_path / "micro-seq.db").exists()
        initialise(server)
        assert server.call("next", "secret", prefix="ORD").data == "ORD0001"
    assert (tmp_path / "micro-seq.witness").exists()
    assert (tmp_path / "micro-seq.db").exists() == (database.driver == "sqlite")


def test_init_refuses_where_the_witness_knows_tables(tmp_path):
    with start(tmp_path, SEQ_ADMIN_TOKEN="secret") as server:
        initialise(server)
        server.call("next", "secret", prefix="ORD").data
    Sqlite(tmp_path / "micro-seq.db").drop()
    done = cli("init", "-c", server.config_path, env=server.env)
    assert done.returncode == 1 and "recover" in done.stderr
    assert not (tmp_path / "micro-seq.db").exists()


def kubernetes_container():
    _, stateful_set = yaml.safe_load_all((FOLDER / "kubernetes.yaml").read_text())
    container, = stateful_set["spec"]["template"]["spec"]["containers"]
    return container


def kubernetes_env():
    return {each["name"]: each.get("value", "secret") for each in kubernetes_container()["env"]}


def compose_env():
    service = yaml.safe_load((FOLDER / "compose.yaml").read_text())["services"]["micro-seq"]
    return dict.fromkeys(service["environment"], "secret")


@pytest.mark.parametrize("example", [compose_env, kubernetes_env])
def test_the_variables_of_an_example_are_accepted(check, example):
    assert set(example()) <= VARIABLES
    done = check(**example())
    assert done.returncode == 0, done.stderr


def test_the_probes_of_the_example_need_no_token(tmp_path):
    with start(tmp_path, SEQ_ADMIN_TOKEN="secret") as server:
        initialise(server)
        for probe in ("livenessProbe", "readinessProbe"):
            request = kubernetes_container()[probe]["httpGet"]
            assert f"0.0.0.0:{request['port']}\n" in CONFIG
            assert server.http().get(request["path"], {"Host": "10.1.2.3:8080"}).status == 200


def test_the_example_names_this_version():
    assert kubernetes_container()["image"].endswith(f":{cli('--version').stdout.split()[1]}")


@pytest.mark.parametrize("private", ["packaging/container/.env", "etc/micro-seq.db",
                                     "etc/micro-seq.witness", "micro-seq.db"])
def test_secrets_and_data_stay_out_of_the_build(private):
    """Neither sent to the builder nor, by one that has no ignore file, copied into a layer."""
    def covers(pattern):
        return any(PurePath("/", path).match(f"/{pattern}")
                   for path in (private, *PurePath(private).parents))

    copies = re.findall(r"(?m)^COPY (?!--from)(.*) \S+$", (FOLDER / "Containerfile").read_text())
    sources = " ".join(copies).split()
    assert "core" in sources and all(list(ROOT.glob(source)) for source in sources)
    assert not any(map(covers, sources))
    assert any(map(covers, re.findall(r"(?m)^[^#\n]+", (ROOT / ".dockerignore").read_text())))
