"""What the suites about replaced databases share."""

import shutil

import pytest

from harness import Server, cli
from harness.server import write_config


class Site:
    """A configuration of SQLite backends, used through the shell."""

    def __init__(self, path, witness):
        self.path, self.witness, self.config = path, witness, None

    def use(self, rules=(), **files):
        backends = [{"name": name, "driver": "sqlite", "path": str(self.path.with_name(file))}
                    for name, file in files.items()]
        self.config = {"backends": backends, "rules": list(rules), "witness": self.witness}
        write_config(self.path, self.config)
        return self

    def serve(self):
        """A server that keeps the configuration as it is now."""
        return Server(self.config, self.path.parent)

    def __call__(self, *words, **options):
        done = cli(*words, "-c", self.path, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def refusal(self, *words):
        done = cli(*words, "-c", self.path)
        assert done.returncode != 0, done.stdout
        return done.stderr


@pytest.fixture(name="site")
def site_fixture(tmp_path):
    """site(name, witness) makes a Site. Without a witness it has the common one."""
    return lambda name, witness="common.witness": Site(
        tmp_path / f"{name}.yaml", witness if witness == "off" else str(tmp_path / witness))


def remove(folder, name):
    """Removes a database or a witness, with the files beside it."""
    for file in folder.glob(f"{name}*"):
        file.unlink()


def put_over(folder, source, target):
    remove(folder, target)
    shutil.copy(folder / source, folder / target)


def to(backend):
    return [{"match": "Q*", "backend": backend}]


TWO = {"rules": to("billing"), "main": "main.db", "billing": "billing.db"}
